"""How fast a full trace is written and two are compared, and the memory that writing takes.

python -m benchmarks.tracing [INSTRUCTIONS [WORKLOAD...]]

EARLIER may name a checkout of another version, which is then run beside this one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import check

ROOT = Path(__file__).parent.parent
WORKLOADS = "alu", "sieve", "calls", "vars", "pixels", "putpixel", "print"
LENGTHS = {"print": 498_252}  # of those that end sooner
COMPARED_SHARE = 10  # the traces that are compared have a tenth of the length

# Each runs in a process of its own, so that its imports count and the peak of memory is its own.
_WRITE = """
import re, sys, time, realmode
program, trace, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
with realmode.load(program) as pc:
    start = time.process_time()
    with pc.trace(trace):
        pc.step(count)
    peak = re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]
    print(time.process_time() - start, int(peak) / 1024)
"""
_COMPARE = """
import sys, time, realmode
first, second = map(realmode.Trace, sys.argv[1:])
start = time.process_time()
report = first.diff(second, ignore="undefined,addresses")  # as a golden trace is compared
print(time.process_time() - start, int(bool(report)))
"""


def _run(script, checkout, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": str(checkout)}
    return [*map(float, subprocess.check_output(command, cwd=checkout, env=environment).split())]


def _with_a_late_fault(trace):
    """The last step that clears the carry sets it. `print` changes only the parity flag."""
    flag = b'"cf":' if b'"cf":1' in trace else b'"pf":'
    return (flag + b"1").join(trace.rsplit(flag + b"0", 1))


def _measure(name, checkout, folder, count):
    """CPU seconds by kind of work, and the peak of memory in writing."""
    program, seconds, peak = folder / f"{name}.asm", {}, 0
    source = (ROOT / "benchmarks" / "workloads" / program.name).read_text()
    program.write_text(source)
    for work, file in ("write", "run.jsonl"), ("write .gz", "run.jsonl.gz"):
        seconds[work], peak = _run(_WRITE, checkout, program, folder / file, count)
    with (folder / "run.jsonl").open() as lines:
        steps = sum(line.startswith('{"type":"step"') for line in lines)
    check(
        steps == min(count, LENGTHS.get(name, count)),
        f"the trace of {name} has {steps:,} instructions",
    )

    count //= COMPARED_SHARE
    first, second = folder / "first.jsonl", folder / "second.jsonl"

    def write(trace, padding):
        # Each has a JMP here, so the two run the same instructions whatever lies behind it.
        program.write_text(source.replace("100h", f"100h\njmp go\ntimes {padding} db 0\ngo:", 1))
        return _run(_WRITE, checkout, program, trace, count)[0]

    seconds["write 1/10"] = write(first, 1)
    for work in "equal", "late", "moved":
        if work == "moved":
            write(second, 4)
        else:
            text = first.read_bytes()
            second.write_bytes(_with_a_late_fault(text) if work == "late" else text)
        seconds[work], differ = _run(_COMPARE, checkout, first, second)
        check(differ == (work == "late"), f"the verdict of {checkout} on {name}, {work}")
    return seconds, peak


def main(count=1_000_000, names=WORKLOADS):
    earlier = os.environ.get("EARLIER")
    print(f"CPU seconds to write {count:,} instructions, and to compare a tenth as many")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / "benchmarks" / "workloads" / "report.inc", folder)
        for name in names:
            now, peak = _measure(name, ROOT, Path(folder), count)
            if name == names[0]:
                print(f"{'':14}" + "".join(f"{work:>11}" for work in [*now, "MiB"]))
            print(
                f"{name:14}" + "".join(f"{each:11.2f}" for each in now.values()) + f"{peak:11.0f}"
            )
            if earlier:
                then, peak = _measure(name, earlier, Path(folder), count)
                figures = "".join(f"{each:11.2f}" for each in then.values())
                ratios = "".join(f"{then[work] / now[work]:11.1f}" for work in now)
                print(f"{'  earlier':14}{figures}{peak:11.0f}\n{'  times faster':14}{ratios}")
            sys.stdout.flush()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), names=sys.argv[2:] or WORKLOADS)
