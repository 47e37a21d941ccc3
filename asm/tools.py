"""Which assembler a source was written for, by the files near it."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from asm import scripts
from asm.errors import FatalError
from asm.sources import Sources

DIALECT_OF = {
    **dict.fromkeys(("tasm", "tasmx", "tasm32"), "tasm"),
    # MASM 6 has a MASM.EXE too.
    **dict.fromkeys(("masm", "jwasm", "jwasmr", "jwasmd", "uasm", "asmc", "wasm"), "masm"),
    **dict.fromkeys(("nasm", "nasm16", "nasmw", "yasm"), "nasm"),
    "ml": "masm6",
    "fasm": "fasm",
}
_NAMES = {"tasm": "tasm|turbo assembler", "masm": "masm", "nasm": "nasm", "emu8086": "emu ?8086"}
_BORLANDS = rb"(?s).{,285}Turbo Assembler|MZ.{28}\xFB.jr"  # an object, or an EXE


def assembler_of(path: Path, sources: Sources) -> tuple[str, Path] | None:
    """The dialect of the tool that builds a source, and the file that tells.

    A script counts if it names the source, or if it lies beside it and takes any source.
    """
    naming: dict[str, Path] = {}
    general: dict[str, Path] = {}
    for recipe in scripts.recipes_for(path, sources):
        if dialect := DIALECT_OF.get(recipe.tool):
            (general if recipe.is_general else naming).setdefault(dialect, recipe.script)
    installed = _installed(path.parent, sources)
    found = naming or _leftovers(path, sources) or general or installed or _in_readme(path, sources)
    if found.keys() == {"masm"} and "masm" in installed and _is_masm_5(installed["masm"], sources):
        return "masm5", installed["masm"]
    return found.popitem() if len(found) == 1 else None


def ships_masm_5(path: Path, sources: Sources) -> bool:
    project = sources.project_of(path)
    program = sources.anywhere(["masm.exe"], project) if project else None
    return bool(program and _is_masm_5(program, sources))


def _is_masm_5(program: Path, sources: Sources) -> bool:
    with suppress(FatalError):
        return b"Macro Assembler Version 5." in sources.read_bytes(program)
    return False


def _leftovers(path: Path, sources: Sources) -> dict[str, Path]:
    """emu8086 leaves a copy of what it built. Of the others, only MASM does not sign its files."""
    stem, found = path.stem.lower(), {}
    for file in sources.files_in(path.parent, (f"{stem}.obj", f"{stem}.exe", ".~asm")):
        name = file.name.lower()
        if name in (f"{stem}.com.~asm", f"{stem}.exe.~asm", f"{stem}.bin.~asm"):
            found["emu8086"] = file
        elif name in (f"{stem}.obj", f"{stem}.exe"):
            with suppress(FatalError):
                if re.match(_BORLANDS, data := sources.read_bytes(file)):
                    found["tasm"] = file
                elif data.startswith(b"\x80") and b"Netwide" not in data[:300]:
                    found["masm"] = file
    return found


def _in_readme(path: Path, sources: Sources) -> dict[str, Path]:
    project = sources.project_of(path)
    return {
        dialect: file
        for file in (scripts.readmes_in(project, sources) if project else ())
        for dialect, name in _NAMES.items()
        if re.search(rf"(?i)\b({name})\b", "\n".join(sources.peek(file)))
    }


def _installed(folder: Path, sources: Sources) -> dict[str, Path]:
    tools = {file.stem.lower(): file for file in sources.files_in(folder, (".exe",))}
    return {DIALECT_OF[name]: file for name, file in tools.items() if name in DIALECT_OF}
