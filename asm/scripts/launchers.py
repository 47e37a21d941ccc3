"""What starts other commands: DOSBox, QEMU, shells, make and the tasks of VS Code."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from asm.scripts import batch
from asm.scripts.files import stem
from asm.scripts.model import UNKNOWN, Command, Made, Missing, Place
from asm.scripts.texts import operands

if TYPE_CHECKING:
    from asm.scripts.reading import Reading, Tool

_DOS_LINE = re.compile(r"(?i)^\s*(?:if\s+(?:not\s+)?exist|for\s+%)")
_JSON_STRING = r'("(?:[^"\\]|\\.)*"?)'
_TASK_VARIABLE = re.compile(r"\$\{([\w:.]+)\}")


def run_line(reading: Reading, text: str, folder: str, place: Place) -> Made:
    """A line that could be for a Unix shell or for DOS."""
    unquoted = re.sub(r""""[^"]*"|'[^']*'""", "", text)
    if _DOS_LINE.match(text) or re.search(r"\\[\w./]", unquoted):
        batch.Batch(reading, folder, place).command(text.replace("\\\n", " "), place)
        return b""
    from asm.scripts import shell

    return shell.Shell(reading, folder, place).output_of(text, place.line)


def dosbox(reading: Reading, command: Command) -> None:
    files, words = reading.files, iter(command.words[1:])
    prompt = batch.Batch(reading, command.folder, command.place)
    lines: list[tuple[str, Place]] = []
    for word in words:
        if word.lstrip("-") == "conf":
            lines[:0] = _autoexec(reading, files.path(command.folder, next(words, "")))
        elif word == "-c":
            lines.append((next(words, ""), command.place))
        elif not word.startswith("-") and files.exists(path := files.path(command.folder, word)):
            folder, name = (path, "") if files.is_folder(path) else posixpath.split(path)
            files.drives["c"] = folder
            lines = [("c:", command.place), *lines, (name, command.place)]
    for text, place in lines:
        prompt.command(text, place)
    files.drives = {}


def _autoexec(reading: Reading, path: str) -> list[tuple[str, Place]]:
    section, found, script = "", [], reading.files.on_host(path)
    for number, line in enumerate(reading.lines(path), 1):
        if line.strip().startswith("["):
            section = line.strip().lower()
        elif section == "[autoexec]":
            found.append((line, Place(script, number)))
    return found


def _boot(reading: Reading, command: Command) -> None:
    """Of QEMU's words, or those of DOSBox's BOOT, the first that names a file is the disk."""
    for word in command.words[1:]:
        name = match[1] if (match := re.search(r"\bfile=([^,]+)", word)) else word
        if re.search(r"\.\w+$", name) and "=" not in name:
            reading.note_run(name, [], command)
            return


def _wrapper(reading: Reading, command: Command) -> Made:
    words = command.words[1:]
    while words and re.fullmatch(r"|-.*|/[A-Za-z]{1,4}|\w+=.*", words[0]):
        del words[0]
    is_shell = stem(command.words[0]).lower() in ("cmd", "sh", "bash")
    if is_shell and len(words) == 1 and " " in words[0]:
        return run_line(reading, words[0], command.folder, command.place)
    return reading.run(command._replace(words=words))


def _make(reading: Reading, command: Command) -> None:
    files = reading.files
    words = [re.sub(r"(?i)^/([a-z]+)$", r"-\1", word) for word in command.words]
    words = [re.sub("^--directory=?", "-C", word) for word in words]
    options, names = operands(command._replace(words=words), "CfF")
    folder = files.path(command.folder, options.get("C", "."))
    given = options.get("f") or options.get("F")
    for name in [given] if given else ["GNUmakefile", "makefile", "make.bat"]:
        if files.get(path := files.path(folder, name)) is not None:
            if name == "make.bat":
                reading.read(path, folder, command.words[1:])
            else:
                from asm.scripts import makefile

                makefile.read(reading, path, folder, Place(files.on_host(path), 0), names)
            return


def read_tasks(reading: Reading, path: str, place: Place) -> None:
    import json

    text = "\n".join(reading.lines(path))
    for extra in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[]}])"):  # that JSON itself forbids
        text = re.sub(f"(?s){_JSON_STRING}|{extra}", lambda match: match[1] or "", text)
    try:
        tasks = _typed(_typed(json.loads(text, strict=False), dict).get("tasks"), list)
    except (ValueError, RecursionError):
        reading.results["", Missing("it is not JSON")] = 0
        return
    workspace = posixpath.dirname(posixpath.dirname(path))
    waiting = {str(each.get("label", id(each))): each for each in tasks if isinstance(each, dict)}
    for label in [*waiting]:
        if "clean" not in label.lower():
            _task(reading, label, waiting, workspace, place)
            reading.keep_results()


def _typed(value: object, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()


def _task(
    reading: Reading, label: str, waiting: dict[str, Any], workspace: str, place: Place
) -> None:
    task = waiting.pop(label, {})
    if "command" not in task:
        task = task | _typed(task.get("linux") or task.get("windows"), dict)
    needs = task.get("dependsOn")
    with reading.deeper():
        for each in needs if isinstance(needs, list) else [needs] if needs else []:
            _task(reading, str(each), waiting, workspace, place)
    values = _task_variables(reading, workspace)

    def filled(value: object) -> str:
        text = _typed(value.get("value") if isinstance(value, dict) else value, str)
        return reading.substitute(_TASK_VARIABLE, lambda use: values.get(use[1], UNKNOWN), text)

    folder = reading.files.path(workspace, filled(_typed(task.get("options"), dict).get("cwd")))
    name, arguments = filled(task.get("command")), [*map(filled, _typed(task.get("args"), list))]
    is_one_word = " " not in name or name.lower().endswith(".exe")
    if arguments and is_one_word and {"&&", ";", ">", "|"}.isdisjoint(arguments):
        reading.run(Command([name, *(each.strip("\"'") for each in arguments)], folder, place))
        return
    quoted = (shlex.quote(each) if " " in each else each for each in arguments)
    run_line(reading, " ".join([name, *quoted]), folder, place)


def _task_variables(reading: Reading, workspace: str) -> Mapping[str, str]:
    values = {"workspaceFolder": workspace, "workspaceRoot": workspace, "pathSeparator": "/"}
    if not reading.subject:
        return values
    file = reading.files.path_of(reading.subject)
    return values | {
        "file": file,
        "relativeFile": file,
        "fileDirname": posixpath.dirname(file),
        "fileBasename": reading.subject.name,
        "fileBasenameNoExtension": reading.subject.stem,
    }


_WRAPPERS = "sudo doas env exec time nohup wine msdos emu2 call start lh loadfix wsl cmd sh bash"
TOOLS: dict[str, Tool] = {
    "dosbox": dosbox,
    **dict.fromkeys(("qemu", "kvm", "boot"), _boot),
    **dict.fromkeys(_WRAPPERS.split(), _wrapper),
    **dict.fromkeys(("make", "gmake", "nmake", "nmaker", "wmake", "mingw32-make"), _make),
}
