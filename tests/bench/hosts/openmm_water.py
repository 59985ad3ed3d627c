"""A box of water in OpenMM. The positions after a few steps go into the .npz file that is named."""

import sys

import numpy as np
import openmm
from openmm import app, unit

field = app.ForceField("tip3p.xml")
model = app.Modeller(app.Topology(), [])
model.addSolvent(field, boxSize=openmm.Vec3(3, 3, 3))
system = field.createSystem(model.topology, nonbondedMethod=app.PME, constraints=app.HBonds)
integrator = openmm.VerletIntegrator(0.001)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
context.setPositions(model.positions)
integrator.step(50)
positions = context.getState(getPositions=True).getPositions(asNumpy=True).value_in_unit(unit.nanometer)
np.savez(sys.argv[1], positions=positions.astype("float32"))
