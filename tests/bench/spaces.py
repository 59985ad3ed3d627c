"""The time and memory that large constrained spaces take to get ready, and a search of each."""

import os
import subprocess
import time

from rig import print_table

TEMPLATE = """
local function up_to(count)
  local values = {}
  for i = 1, count do values[i] = i end
  return values
end
local params = {}
for i, count in ipairs { %s } do params[i] = param(string.char(96 + i), up_to(count)) end
return {
  name = "large", shape = { dim("n") }, typical = { "n=1024" }, params = params, constraints = { %s },
  args = function(s) return { output("y", "u32", { s.n }) } end,
  source = "kernel void k(global uint *y, uint n) { if (get_global_id(0) < n) y[get_global_id(0)] = n; }",
  launch = function(p, s)
    local idle = 0
    for _, value in pairs(p) do idle = (idle * 37 + value) %% 100003 end
    return { { kernel = "k", args = { "y", u32(s.n) }, items = { round_up(s.n + idle, 64) }, group = { 64 } } }
  end,
}
"""

FEW = """function(p) return p.a * p.b >= 32 and p.a * p.b <= 256 end, function(p) return p.e % p.f == 0 end,
  function(p) return (p.a * p.c + 2 * p.e) * (p.b * p.d + 2 * p.e) * p.g <= 4096 end"""
ALL = "function(p) local sum = 0 for _, value in pairs(p) do sum = sum + value end return sum % 7 == 0 end"
SPACES = [
    ("20 million, three constraints on 2 to 6 parameters", "40, 25, 10, 10, 10, 10, 2", FEW),
    ("20 million, a constraint on all 7 parameters", "40, 25, 10, 10, 10, 10, 2", ALL),
    ("10^12, three constraints", ", ".join(["10"] * 12), FEW),
    ("10^12, a constraint on all 12 parameters", ", ".join(["10"] * 12), ALL),
]


def until_ready(rig, path, database):
    """Seconds and megabytes of the tuner when it starts its first worker, which is once the space is ready."""
    start = time.perf_counter()
    line = [rig.build / "kwhet", "tune", path, "--trials", "1", "--db", database, "--device", rig.index]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as tuner:
        while tuner.poll() is None and not children_of(tuner.pid):
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        with open(f"/proc/{tuner.pid}/status") as status:
            kilobytes = next(int(entry.split()[1]) for entry in status if entry.startswith("VmHWM"))
    return seconds, kilobytes / 1000


def children_of(pid):
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{entry}/stat") as stat:
                if int(stat.read().rsplit(")", 1)[1].split()[1]) == pid:
                    found.append(entry)
        except OSError:
            continue
    return found


def run(rig, options):
    rows = [["combinations", "valid", "ready in s", "MB", "40 trials in s"]]
    for i, (name, counts, constraints) in enumerate(SPACES):
        path, database = options.folder / f"large{i}.lua", options.folder / f"large{i}.db"
        path.write_text(TEMPLATE % (counts, constraints))
        seconds, megabytes = until_ready(rig, path, database)
        result = rig.tune(path, "n=1024", "--trials", 40, "--fresh", database=database)
        assert result["trials"] == 40 and result["config"]
        valid = f"{result['variants']:,}" if result["variants"] else "not counted"
        rows.append([name, valid, f"{seconds:.2f}", f"{megabytes:.0f}", f"{result['seconds']:.1f}"])
    print_table(rows)
