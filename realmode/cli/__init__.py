"""The `realmode` command. Each subcommand is a module with `add_arguments` and `execute`."""

from __future__ import annotations

import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from realmode.cli import terminal
from realmode.errors import (
    LIMIT_STATUS,
    LOAD_STATUS,
    USAGE_STATUS,
    LimitReached,
    LoadError,
    RealmodeError,
)
from realmode.siblings import import_siblings

_INTERRUPTED_STATUS, _CLOSED_PIPE_STATUS = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    from realmode.cli.parsing import parse

    terminal.prepare()
    try:
        import_siblings()
        name, options = parse(list(sys.argv[1:] if arguments is None else arguments))
        status: int = import_module(f"realmode.cli.{name}").execute(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED_STATUS
    except LoadError as error:
        terminal.say(str(error))
        return LOAD_STATUS
    except LimitReached as error:
        terminal.say(f"realmode: {error}")
        return LIMIT_STATUS
    except (RealmodeError, ImportError) as error:
        terminal.say(f"realmode: error: {error}")
        return LOAD_STATUS if isinstance(error, ImportError) else USAGE_STATUS
    except MemoryError:
        terminal.say("realmode: error: out of memory")
        return USAGE_STATUS
    except OSError as error:
        terminal.abandon_stdout()
        if terminal.is_closed_pipe(error):
            return _CLOSED_PIPE_STATUS
        place = f"{error.filename}: " if error.filename else ""
        terminal.say(f"realmode: error: {place}{error.strerror or error}")
        return USAGE_STATUS
    return status


def command() -> int:
    """`main` in a process of its own, which is spared some work as it starts and ends."""
    gc.set_threshold(100_000)  # before the large imports, which leave no garbage
    import argparse
    import typing

    vars(argparse)["_"] = str  # it would search the disk for a translation of each of its phrases
    # It would compile each field of each NamedTuple, for an `eval` that takes the text as well.
    vars(typing)["compile"] = lambda annotation, *_: annotation
    try:
        return main()
    finally:
        gc.freeze()
