// What lies below the layer. The layer links no loader, since a program may bring its own: within
// it, each OpenCL function goes straight to the table that the program's loader gave.
#ifndef KWHET_RUNTIME_LAYER_FOLLOW_DRIVER_H
#define KWHET_RUNTIME_LAYER_FOLLOW_DRIVER_H

#include <CL/cl_layer.h>
#include <stdbool.h>

// Set once, before any other function of the layer runs.
extern cl_icd_dispatch below;

// The last parameters of a command, and the arguments that pass them on.
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS wait_count, wait_list, event

// The arguments of clEnqueueNDRangeKernel.
typedef struct {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint rank;
  const size_t *offset, *items, *group;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *event;
} launch_call;

cl_int launch_as_given(const launch_call *call);
// CL_COMPLETE, a greater status before that, or a negative one after a failure.
cl_int event_status(cl_event event);
// NULL if the queue is not valid.
cl_device_id device_of_queue(cl_command_queue queue);
// Where the program's own memory starts that a buffer or an image uses, or 0.
size_t host_address_of(cl_mem object);
bool queue_has(cl_command_queue queue, cl_command_queue_properties property);

#endif
