"""The assemblers and the linkers: what their command lines say."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from asm.program import AssemblyError
from asm.scripts.files import ROOT, is_in_project, stem, with_suffix
from asm.scripts.model import UNKNOWN, Build, Command, Image, Made, Missing
from asm.sources import Sources
from asm.tools import DIALECT_OF

if TYPE_CHECKING:
    from asm.scripts.reading import Reading, Tool

_INCLUDED = re.compile(
    r"""(?i)[^;]{0,80}?\b(?:incbin|include|file(?=\s+["']))\s+["']?([^"'\s;,]+)"""
)


def _assembled(
    reading: Reading, command: Command, name: str, options: Sequence[tuple[str, str]]
) -> Build | Missing:
    """An object. Each option is a letter in lower case and its value."""
    files, tool = reading.files, stem(command.words[0]).lower()
    path = files.path(command.folder, name)
    source = files.need(path)
    generated: list[tuple[Path, Made]] = []
    if files.get(path) is None and path.lower() not in files.made:
        reading.lacks_source = True
        if reading.searches:
            source = reading.sources.anywhere(path.split("/"), reading.root) or source
    if isinstance(source, Missing):
        return source
    if not isinstance(source, Path):
        contents = [part.content for part in source.parts] if isinstance(source, Image) else []
        parts = [each for each in contents if isinstance(each, Path)]
        if not parts or parts != contents:
            return Missing(f"{posixpath.basename(path)} is written by the script")
        # Including the parts, in place of a copy of them, keeps each line in its own file.
        form = '%include "{}"\n' if DIALECT_OF.get(tool) == "nasm" else "include {}\n"
        text = "".join(form.format(each.relative_to(reading.root)) for each in parts)
        source = reading.root / posixpath.basename(path)
        generated.append((source, text.encode(errors="replace")))
    else:
        generated += _generated_for(reading, command, source)
    folders, defines = [command.folder], {}
    for letter, value in options:
        if letter == "i":
            folders += [files.path(command.folder, each) for each in value.split(";")]
        elif letter == "d" and value:
            symbol, _, text = value.partition("=")
            if UNKNOWN in value:
                reading.skip(f"the value of {symbol}", command.place)
                reading.lacks_number = True
            if UNKNOWN not in value or text.startswith(("'", '"')):  # such as a date, to show
                defines[symbol] = text.replace(UNKNOWN, "?")
    found = (files.shipped(each) for each in folders if is_in_project(each))
    include_dirs = tuple(dict.fromkeys(each for each in found if each and each != source.parent))
    return Build((source,), tool, include_dirs, (*defines.items(),), (*generated,), is_object=True)


def _generated_for(reading: Reading, command: Command, source: Path) -> Iterator[tuple[Path, Made]]:
    """The files that a source takes in, and that the script has made before it."""
    files, lines = reading.files, reading.sources.peek(source)
    reading.spend(len(lines))
    for line in lines if files.made else ():
        if ("inc" in line.lower() or "file" in line.lower()) and (match := _INCLUDED.match(line)):
            made = files.get(path := files.path(command.folder, match[1]))
            if path.lower() in files.made and made is not None and not isinstance(made, Path):
                yield files.shipped(path) or source.parent / posixpath.basename(path), made


def assembled_size(build: Build, sources: Sources) -> int | None:
    """Only of NASM's flat files, for which the assembler need not read the scripts in its turn."""
    from asm.assembler import assemble

    if DIALECT_OF.get(build.tool) != "nasm" or build.is_object or build.sources[1:]:
        return None
    confine_to, withheld, unsaved, project = sources.reach
    try:
        assembly = assemble(
            build.sources,
            dialect="nasm",
            include_dirs=build.include_dirs,
            defines=dict(build.defines),
            confine_to=confine_to,
            withheld=withheld,
            unsaved=unsaved,
            project=project,
            near_jumps=build.near_jumps,
            flat=True,
        )
    except AssemblyError:
        return None
    return None if build.generated else len(assembly.image)


def _as_program(made: Made) -> Made:
    return made._replace(is_object=False) if isinstance(made, Build) else made


def _nasm(reading: Reading, command: Command) -> None:
    options, names, words = [], [], iter(command.words[1:])
    for word in words:
        if re.match("-[fodDiIlpPuUZ]", word):
            options.append((word[1].lower(), word[2:].lstrip("=") or next(words, "")))
        elif word in ("-MD", "-MF", "-MT", "-F", "--prefix"):
            next(words, "")
        elif not word.startswith("-"):
            names.append(word)
    given = dict(options)
    if not names or "-E" in command.words or "-M" in command.words:
        return
    if "p" in given:
        reading.skip(f"-p {given['p']}", command.place)
    kind = given.get("f", "obj" if "16" in stem(command.words[0]) else "bin").lower()
    made = _assembled(reading, command, with_suffix(names[0], ".asm"), options)
    if isinstance(made, Build) and {"-O0", "-O1"} & {*command.words}:
        made = made._replace(near_jumps=True)
    if kind not in ("bin", "obj"):
        made = Missing(f"NASM's {kind} format, at line {command.place.line}, is not for DOS")
    output = given.get("o") or posixpath.splitext(names[0])[0] + (".obj" if kind != "bin" else "")
    path = reading.files.path(command.folder, output)
    reading.write(path, _as_program(made) if kind == "bin" else made)


def _fasm(reading: Reading, command: Command) -> None:
    """Where no output is named, the source's format gives its suffix."""
    if not (names := [word for word in command.words[1:] if "." in word]):
        return
    files = reading.files
    symbols = [("d", each) for each in re.findall(r" -d ?(\S+)", " ".join(command.words))]
    made = _as_program(_assembled(reading, command, names[0], symbols))
    suffix = "bin"
    if isinstance(made, Build) and not names[1:]:
        from asm.fasm.parser import output_suffix

        confine_to, withheld, unsaved, project = reading.sources.reach
        sources = Sources(made.include_dirs, confine_to, unsaved, withheld, project)
        suffix = output_suffix(made.sources[0], sources)
        reading.spend(sum(map(len, sources.texts.values())))
    output = [*names, f"{posixpath.splitext(names[0])[0]}.{suffix}"][1]
    reading.write(files.path(command.folder, output), made)


def _switches(reading: Reading, command: Command) -> tuple[list[str], str]:
    """A DOS tool's switches, and the rest with its response files read and a tab for a blank."""
    words = []
    for word in command.words[1:]:
        before, at, name = word.partition("@")
        if at and before[-1:] in ("", ",", "+"):
            lines = reading.lines(reading.files.path(command.folder, name.rstrip(";")))
            text = ",".join(line.strip() for line in lines if not line.startswith("#"))
            words += (before + text.replace("+,", "+")).split()
        else:
            words.append(word)
    switches, others = [], []
    for word in words:
        name, slash, rest = word.partition("/")
        is_path = word.startswith(ROOT) or bool(
            name
            and reading.files.is_folder(reading.files.path(command.folder, name.split(",")[-1]))
        )
        if word.startswith("-"):
            switches.append(word[1:])
        elif slash and not is_path:
            parts = re.fullmatch(r"([^,;]*)(.*)", rest, re.S)
            assert parts
            switches += parts[1].split("/")
            others.append(name + parts[2])
        else:
            others.append(word)
    return switches, "\t".join(others)


def _fields(text: str) -> list[list[str]]:
    """The names in "a+b c,d", by the commas between them. There are at least two fields."""
    return [re.findall(r"[^\t+()]+", field) for field in f"{text},".split(",")]


def _masm(reading: Reading, command: Command) -> None:
    """MASM and TASM take: sources, object, listing; and TASM more of those after a semicolon."""
    files, (switches, text) = reading.files, _switches(reading, command)
    options = [(each[:1].lower(), each[1:]) for each in switches]
    for group in text.split(";"):
        names, objects, *_ = _fields(group)
        objects += [each for each in names if each.lower().endswith(".obj")]  # with no commas
        names = [each for each in names if not each.lower().endswith((".obj", ".lst"))]
        patterns = (with_suffix(each, ".asm") for each in names)
        for name in (each for one in patterns for each in files.expanded(command.folder, one)):
            output = files.path(command.folder, "".join(objects[:1]).replace("*", stem(name)))
            if not objects or files.is_folder(output) or objects[0].endswith("\\"):
                output = f"{output}/{stem(name)}"
            files.put(with_suffix(output, ".obj"), _assembled(reading, command, name, options))


def _ml(reading: Reading, command: Command) -> None:
    """ML, which links too, and the assemblers that copy its options."""
    files, words = reading.files, iter(command.words[1:])
    options: list[tuple[str, str]] = []
    names: list[str] = []
    for word in words:
        if word.lower() in ("/link", "-link"):
            break
        if word[:1] not in "-/" or word.startswith(ROOT):
            names += files.expanded(command.folder, word.rstrip(";"))
        elif match := re.fullmatch(r"(?s)([DI]|[Ff][oe]|[di](?=.))=?(.*)", word[1:]):
            options.append((match[1].lower(), match[2] or next(words, "")))
        else:
            options.append((word[1:].lower(), ""))
    given, objects = dict(options), []
    is_whole = "bin" in given or "mz" in given
    for name in names:
        if name.lower().endswith((".obj", ".lib")):
            objects.append(name)
            continue
        made = _assembled(reading, command, with_suffix(name, ".asm"), options)
        if not given.keys().isdisjoint(("coff", "elf", "elf64", "win64", "pe")):
            made = Missing(f"line {command.place.line} does not build for DOS")
        output = given.get("fo", "")
        output += stem(name) if output[-1:] in "/\\" else ""
        objects.append(
            with_suffix(output, ".bin" if "bin" in given else ".exe" if is_whole else ".obj")
        )
        files.put(files.path(command.folder, objects[-1]), _as_program(made) if is_whole else made)
    if stem(command.words[0]).lower() == "ml" and "c" not in given:
        _link(reading, command, objects, given.get("fe", ""), is_com="at" in given)


def _link(
    reading: Reading, command: Command, objects: list[str], output: str, is_com: bool = False
) -> None:
    files, builds = reading.files, []
    patterns = [with_suffix(each, ".obj") for each in objects if not each.lower().endswith(".lib")]
    names = [each for pattern in patterns for each in files.expanded(command.folder, pattern)]
    if not names:
        return
    path = files.path(command.folder, with_suffix(output or stem(names[0]), _SUFFIXES[is_com]))
    for name in names:
        made = files.need(object_path := files.path(command.folder, name))
        if object_path.lower() not in files.made:  # Another script assembles it.
            steps = f"{posixpath.splitext(object_path)[0]}.asm".split("/")
            source = reading.sources.anywhere(steps, reading.root)
            made = Build((source,)) if source else Missing(f"there is no source of {name}")
        if not isinstance(made, Build):
            reason = made if isinstance(made, Missing) else Missing(f"{name} is not assembled")
            files.put(path, reason)
            return
        reading.spend(len(made.sources) + len(made.defines) + len(made.generated))
        builds.append(made)
    files.put(
        path,
        Build(
            tuple(dict.fromkeys(each for build in builds for each in build.sources)),
            builds[0].tool,
            tuple(dict.fromkeys(each for build in builds for each in build.include_dirs)),
            tuple(dict(each for build in reversed(builds) for each in build.defines).items()),
            tuple(dict(each for build in builds for each in build.generated).items()),
            near_jumps=builds[0].near_jumps,
        ),
    )


_SUFFIXES = {False: ".exe", True: ".com"}


def _tlink(reading: Reading, command: Command) -> None:
    """LINK and TLINK take: objects, program, map, libraries."""
    switches, text = _switches(reading, command)
    objects, output, *_ = _fields(text.partition(";")[0])
    is_com = any(each.lower() in ("t", "tdc", "tiny") for each in switches)
    _link(reading, command, objects, "".join(output[:1]), is_com)


def _wlink(reading: Reading, command: Command) -> None:
    text = re.sub(r"[\t,]*,[\t,]*", ",", _switches(reading, command)[1])
    lists = re.findall(
        r"(?i)(?:^|[\t,])(?:file|fil|f)\t(\{[^}]*|[^\t]+)", text.replace(",file", "\tfile")
    )
    objects = [each for found in lists for each in re.findall(r"[^\t,{]+", found)]
    name = re.search(r"(?i)(?:^|[\t,])(?:name|n)\t([^\t,]+)", text)
    objects = [each for each in objects if each.lower() not in ("name", "option", "format")]
    is_com = "com" in re.split(r"[\t,]", text.lower())
    _link(reading, command, objects, name[1] if name else "", is_com)


def _alink(reading: Reading, command: Command) -> None:
    words = command.words
    output = dict(pairwise(words)).get("-o", "")
    objects = [each for each in words[1:] if not each.startswith("-") and each != output]
    _link(reading, command, objects, output, is_com="-oCOM" in words)


def _exe2bin(reading: Reading, command: Command) -> None:
    if names := _fields(_switches(reading, command)[1].strip(";"))[0]:
        files, suffix = reading.files, "." + stem(command.words[0])[-3:].lower()
        output = with_suffix(names[1] if names[1:] else posixpath.splitext(names[0])[0], suffix)
        made = files.need(files.path(command.folder, with_suffix(names[0], ".exe")))
        files.put(files.path(command.folder, output), made)


_READERS = {"nasm": _nasm, "fasm": _fasm, "tasm": _masm}
TOOLS: dict[str, Tool] = {
    **{name: _READERS.get(dialect, _ml) for name, dialect in DIALECT_OF.items()},
    "masm": _masm,
    **dict.fromkeys(("link", "link16", "tlink", "val", "optlink", "freelink"), _tlink),
    **dict.fromkeys(("wlink", "jwlink", "jwlinkd"), _wlink),
    "alink": _alink,
    **dict.fromkeys(("exe2bin", "exe2com"), _exe2bin),
}
