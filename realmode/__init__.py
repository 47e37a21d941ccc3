"""An x86 real-mode PC that runs DOS assembly straight from its source.

The names in `__all__` are the public interface, with the commands and the file formats. All other
modules, here and in the packages `asm`, `emu`, `video`, `bios` and `dos`, are internal.
"""

from __future__ import annotations

from realmode.errors import (
    CheckFailed,
    Fault,
    LimitReached,
    LoadError,
    RealmodeError,
    RunError,
    UsageError,
)

TYPE_CHECKING = False  # `typing` is left for `cli.command`, which imports it more quickly
if TYPE_CHECKING:
    from typing import Any

    from realmode.api.cable import Cable, join
    from realmode.api.pc import PC, load
    from realmode.api.solution import Solution
    from realmode.history.snapshot import Snapshot
    from realmode.lab.device import LabDevice
    from realmode.tracing.trace import Trace
    from video.panel import Panel

__version__ = "0.3.0"  # pyproject.toml and the VS Code extension read it from here
__all__ = [
    "PC",
    "Cable",
    "CheckFailed",
    "Fault",
    "LabDevice",
    "LimitReached",
    "LoadError",
    "Panel",
    "RealmodeError",
    "RunError",
    "Snapshot",
    "Solution",
    "Trace",
    "UsageError",
    "join",
    "load",
]

# Imported on first use: pytest imports this package for the plugin in every test run.
_MODULE_OF = {
    "PC": "realmode.api.pc",
    "load": "realmode.api.pc",
    "Cable": "realmode.api.cable",
    "join": "realmode.api.cable",
    "Solution": "realmode.api.solution",
    "LabDevice": "realmode.lab.device",
    "Panel": "video.panel",
    "Snapshot": "realmode.history.snapshot",
    "Trace": "realmode.tracing.trace",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'realmode' has no attribute {name!r}")
    from importlib import import_module

    from realmode.siblings import import_siblings

    import_siblings()
    return getattr(import_module(_MODULE_OF[name]), name)
