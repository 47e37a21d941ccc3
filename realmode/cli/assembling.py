"""The options for assembling. They stand apart so that `build` does not load the PC."""

from __future__ import annotations

import argparse
from pathlib import Path

from asm.program import DIALECTS
from realmode.computer.program import CPUS, BuildOptions


def add_build_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("assembling").add_argument
    add("--dialect", type=str.lower, choices=DIALECTS, help="in place of detection")
    add("--strict", action=argparse.BooleanOptionalAction,
        help="refuse what the source's own assembler would")  # fmt: skip
    add("--cpu", type=_processor, choices=CPUS, help="refuse the instructions of later processors")
    add("-I", dest="include", metavar="DIR", type=Path, action="append", default=[],
        help="look for includes here too")  # fmt: skip
    add("-D", dest="defines", metavar="NAME[=VALUE]", action="append", default=[],
        help="define a symbol")  # fmt: skip


def build_options(options: argparse.Namespace, modules: list[Path] | None = None) -> BuildOptions:
    defines = {name: value for name, _, value in (each.partition("=") for each in options.defines)}
    return BuildOptions(
        options.dialect,
        options.include,
        defines,
        modules or (),
        strict=options.strict,
        cpu=options.cpu,
    )


def _processor(text: str) -> str:
    """80286 is the 286."""
    return text.removeprefix("80") if len(text) == 5 else text
