"""`--check` and coverage: CPU seconds for a source, less its assembling, and the same unwatched.

EARLIER may name a checkout of another version, which is then run beside this one and must give the
same hints and the same counts. Sources that are named as arguments take the place of ours, and are
given the keys in KEYS.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import check
from tests.command import ROOT

SECONDS = {"--check": 300, "coverage": 2}  # emulated, at most
GAME_SECONDS = 10
PUZZLE_KEYS = "ijkl jilk " * 12
PUSHES = """org 100h / mov bp, 40
again: mov cx, 50000
next: push ax / push bx / push cx / call work / pop cx / pop bx / pop ax / loop next
dec bp / jnz again / ret
work: pusha / add ax, bx / popa / ret"""
# A ball that is drawn through the BIOS, with a look at the keys and a delay in each frame.
GAME = """org 100h / mov ax, 13h / int 10h
frame: mov al, 0 / call ball / mov ax, [speed] / add [x], ax / cmp word [x], 300 / jb show
neg word [speed]
show: mov al, 15 / call ball / mov ah, 1 / int 16h / jnz done
mov cx, 25000 / delay: nop / loop delay / jmp frame
done: ret
ball: mov dx, 90
row: mov cx, [x] / mov si, 16
dot: mov ah, 0Ch / xor bh, bh / int 10h / inc cx / dec si / jnz dot
inc dx / cmp dx, 106 / jb row / ret
x: dw 150 / speed: dw 4"""
_RUN = """
import contextlib, gc, io, json, sys, time
import realmode, realmode.cli
from realmode.testing.coverage import Coverage
tool, is_watched, program, seconds, keys = sys.argv[1:]

def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began

def load():
    return realmode.load(program, read_only=True)

def hints(seconds):
    gc.set_threshold(100_000)  # as the command does
    with contextlib.redirect_stderr(io.StringIO()) as said, contextlib.redirect_stdout(said):
        words = "--headless", "--read-only", "--screen", "--limit", seconds, "--keys", keys
        realmode.cli.main([program, "--check" if is_watched else "--no-hints", *words])
    return [line for line in said.getvalue().splitlines() if ": hint: " in line]

def counts(seconds):
    pc, coverage = load(), Coverage()
    collect = is_watched and coverage.follow(pc._computer) or coverage.collect
    pc.type(keys)
    pc.run(seconds=float(seconds))
    pc.close()
    collect()
    parts = (part for _, file in sorted(coverage.files.items()) for part in file)
    return repr([sorted(part.items()) for part in parts])

work = hints if tool == "--check" else counts
work("0.0001")  # for the imports
result, taken = timed(work, seconds)
print(json.dumps([result, taken - timed(load)[1]]))
"""


def measure(checkout, tool, program, seconds, keys, watched="yes"):
    command = [sys.executable, "-c", _RUN, tool, watched, program, str(seconds), keys]
    return json.loads(subprocess.check_output(command, cwd=checkout, input=b""))


def compare(tool, programs):
    earlier = os.environ.get("EARLIER")
    print(f"{tool:26}{'unwatched':>10}{'now':>8}" + f"{'earlier':>9}{'faster':>8}" * bool(earlier))
    for program, (seconds, keys) in programs.items():
        result, now = measure(ROOT, tool, program, seconds, keys)
        _, unwatched = measure(ROOT, tool, program, seconds, keys, watched="")
        line = f"  {program.stem:24}{unwatched:10.2f}{now:8.2f}"
        if earlier:
            expected, before = measure(earlier, tool, program, seconds, keys)
            check(result == expected, f"{program.name} gives {result}, not {expected}")
            line += f"{before:9.2f}{before / now:8.1f}"
        print(line, flush=True)


def main(sources=()):
    with tempfile.TemporaryDirectory() as folder:
        pushes, game = Path(folder, "pushes.asm"), Path(folder, "game.asm")
        for path, code in (pushes, PUSHES), (game, GAME):
            path.write_text(code.replace(" / ", "\n"), encoding="ascii")
        ending = [*sorted((ROOT / "benchmarks" / "workloads").glob("*.asm")), pushes]
        puzzle = ROOT / "realmode" / "programs" / "puzzle.asm"
        games = {game: (GAME_SECONDS, ""), puzzle: (GAME_SECONDS, PUZZLE_KEYS)}
        keys = os.environ.get("KEYS", "")
        named = {Path(each).resolve(): (GAME_SECONDS, keys) for each in sources}
        for tool, seconds in SECONDS.items():
            compare(tool, named or dict.fromkeys(ending, (seconds, "")) | games)


if __name__ == "__main__":
    main(sys.argv[1:])
