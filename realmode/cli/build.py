"""Assemble and link sources to a COM file, an EXE file, a boot sector or a floppy image."""

from __future__ import annotations

import argparse
from pathlib import Path

from realmode.cli import assembling, terminal
from realmode.computer import export
from realmode.computer import program as programs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help="sources, a folder or a bundled name"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", type=Path, help="by default, beside the first source"
    )
    parser.add_argument(
        "--listing", metavar="F", type=Path, help="also write addresses, bytes and symbols"
    )
    assembling.add_build_options(parser)


def execute(options: argparse.Namespace) -> int:
    named = [programs.find(name) for name in options.files]
    built = export.build(named, assembling.build_options(options))
    for warning in built.warnings:
        terminal.say(warning)
    for line in built.save(options.output or built.usual_path, options.listing):
        terminal.say(line)
    return 0
