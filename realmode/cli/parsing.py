"""Finds the subcommand among the words of a command line, and its options."""

from __future__ import annotations

import argparse
from importlib import import_module
from typing import NoReturn

from realmode import __version__
from realmode.errors import UsageError

COMMANDS = {
    "run": "assemble if need be, and run; the default",
    "build": "assemble and link to a COM, EXE or boot sector",
    "studio": "edit, run and step through time in one window",
    "debug": "debug in the terminal, forwards and backwards",
    "dap": "serve an editor's debugger on stdin and stdout",
    "lsp": "serve an editor's problems, help and names on stdin and stdout",
    "trace": "list what a program did, from a trace or by running it",
    "diff": "find where two traces or programs first differ",
    "grade": "run a list of cases over many submissions",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> NoReturn:
        from asm.x86 import keystone
        from emu.engine.cpu import engine_in_use

        stand_in = "Keystone's recorded answers, since Keystone itself does not load here"
        print(f"realmode {__version__}\nencoder: {'Keystone' if keystone.loads() else stand_in}")
        print(f"engine: {engine_in_use()}")
        parser.exit()


def parse(words: list[str]) -> tuple[str, argparse.Namespace]:
    named = bool(words) and words[0] in COMMANDS
    command = words.pop(0) if named else "run"
    others = "".join(f"\n  {name:7}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog=f"realmode {command}" if named else "realmode",
        description=import_module(f"realmode.cli.{command}").__doc__,
        epilog=None if named else f"commands, each with its own --help:{others}",
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 26, 100),
        allow_abbrev=False,  # or every new option would break somebody's abbreviation
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and engine")
    import_module(f"realmode.cli.{command}").add_arguments(parser)
    end = words.index("--") if "--" in words else len(words)
    if not {"-h", "--help"} & set(words):
        parser.usage = ""  # or argparse composes it, at a fiftieth of a short run's time
    options = parser.parse_intermixed_args(words[:end])
    options.guest_arguments = words[end + 1 :]
    return command, options
