"""The tools that copy and join files, and that put them on a disk's image."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from asm.program import SECTOR
from asm.scripts.files import is_in_project, stem
from asm.scripts.model import UNKNOWN, Command, Image, LimitPassed, Made, Missing, Part
from asm.scripts.texts import number, operands

if TYPE_CHECKING:
    from asm.scripts.reading import Reading, Tool

MAX_PARTS = 1000
_MOST_ZEROS = 1 << 16
_UNITS = {"": 1, "c": 1, "w": 2, "b": 512, "k": 1 << 10, "kb": 1000, "m": 1 << 20, "mb": 10**6}
_LAYOUT = {"s": "cluster_sectors", "R": "reserved_sectors", "f": "fats", "r": "root_entries"}
_COUNT = "[1-9][0-9]{0,2}"
_DOS_SWITCH = re.compile(r"(?i)/-?[abfqsvyei]\b(?![./])")


def entered(reading: Reading, folder: str, name: str) -> str:
    """The folder after a `cd`, which stays if the project has no such folder."""
    path = reading.files.path(folder, name)
    if is_in_project(path):
        return path if reading.files.is_folder(path) else folder
    return path


def bytes_of(made: Made | None) -> bytes:
    """The text of a file that the script has written itself."""
    contents = [part.content for part in made.parts] if isinstance(made, Image) else [made]
    return b"".join(each for each in contents if isinstance(each, bytes))


def joined(reading: Reading, contents: Sequence[Made]) -> Made:
    first, *rest = [each for each in contents if each != b""] or [b""]
    for each in rest:
        if isinstance(first, bytes) and isinstance(each, bytes):
            reading.spend(len(each) + len(first) // 100)
            first += each
        else:
            image = first if isinstance(first, Image) else Image((Part(first, 0),))
            first = written(reading, image, each)
    return first


def written(reading: Reading, image: Image, content: Made, at: Part | None = None) -> Image:
    """The image with more in it: at its end, or as a part with no content of its own says."""
    part = (at or Part(b"", None if image.parts else 0))._replace(content=content)
    parts, files = [part], image.files
    if isinstance(content, Image):
        if part.start is None and any(each.start is not None for each in content.parts[1:]):
            end = size_of(reading, image)
            reading.lacks_number |= end is None
            part = part._replace(start=end and end + -end % part.align)
        parts, files = _unpacked(content, part), files + content.files
    reading.spend(len(image.parts) + 10 * len(parts) + len(files))
    if len(image.parts) + len(parts) + len(files) > MAX_PARTS:
        raise LimitPassed
    return image._replace(parts=(*image.parts, *parts), files=files)


def size_of(reading: Reading, image: Image) -> int | None:
    size = end = 0
    for part in image.parts:
        if (length := reading.size_of(part.content)) is None:
            return None
        start = end if part.start is None else part.start
        end = start + -start % part.align + len(range(part.skip, length)[: part.limit])
        size = max(size, end)
    return size


def _unpacked(inner: Image, outer: Part) -> list[Part]:
    """The parts of one image, as parts of another."""
    first, *rest = inner.parts or (Part(b"", 0),)
    if outer.skip or (outer.start is None and any(each.start is not None for each in rest)):
        return [Part(Missing("it takes a part of a file that was itself put together"))]
    if outer.limit is not None and outer.limit <= SECTOR and first.content != b"":
        return [outer._replace(content=first.content)]
    if outer.start is None:
        return [first._replace(start=None, align=outer.align), *rest]
    return [
        each if each.start is None else each._replace(start=each.start + outer.start)
        for each in (first._replace(start=first.start or 0), *rest)
    ]


def _size(text: str) -> int | None:
    match = re.fullmatch(r"([0-9]{1,9})(?:([km])ib|([a-z]*))", text.lower())
    unit = _UNITS.get(match[2] or match[3]) if match else None
    return int(match[1]) * unit if match and unit else number(text)


def _path(reading: Reading, command: Command, name: str) -> str:
    return reading.files.path(command.folder, name)


def _names(reading: Reading, command: Command, words: Sequence[str] | None = None) -> list[str]:
    """Its operands, less the switches of DOS and of Unix, and with wildcards filled in."""
    words = operands(command)[1] if words is None else words
    names = filter(None, (each if len(each) > 3 else _DOS_SWITCH.sub("", each) for each in words))
    return [each for name in names for each in reading.files.expanded(command.folder, name)]


def _content(reading: Reading, command: Command, name: str) -> Made:
    if name in ("-", "/dev/zero", "/dev/null") or name.lower() == "nul":
        return command.stdin if name == "-" else b""
    return reading.files.need(_path(reading, command, name))


def _cat(reading: Reading, command: Command) -> Made:
    names = _names(reading, command) or ["-"]
    return joined(reading, [_content(reading, command, each) for each in names])


def _copy(reading: Reading, command: Command) -> None:
    files, tool = reading.files, stem(command.words[0]).lower()
    words = operands(command)[1]
    if tool in ("copy", "xcopy", "move"):
        text = "\n".join(filter(None, (re.sub(r"(?i)/[aby]$", "", each) for each in words)))
        words = re.sub(r"\n?\+\n?", "+", text).split("\n")
        words = [each for each in words if not _DOS_SWITCH.fullmatch(each)]
        if words and "+" in words[0]:
            names = _names(reading, command, words[0].split("+"))
            whole = joined(reading, [_content(reading, command, each) for each in names])
            files.put(_path(reading, command, [*names[:1], *words[1:], ""][-2]), whole)
            return
        words += ["."] if len(words) == 1 else []
    for name in _names(reading, command, words[:-1]):
        source, target = _path(reading, command, name), _path(reading, command, words[-1])
        if tool in ("ren", "rename"):
            target = files.path(posixpath.dirname(source), words[-1].replace("*", stem(name)))
        elif files.is_folder(target) or words[-1].endswith(("/", "\\", ":")):
            target = f"{target}/{posixpath.basename(source)}"
        for each, content in _contents(reading, source):
            if tool in ("mv", "move", "ren", "rename"):
                files.put(source + each, None)
            files.put(target + each, content)


def _contents(reading: Reading, path: str) -> list[tuple[str, Made]]:
    """A file, or all that is in a folder, each with what its path adds to this one."""
    files = reading.files
    names = [f"/{each}" for each in files.below(path)] if files.is_folder(path) else [""]
    return [(each, files.need(path + each)) for each in names if "*" not in path]


def _delete(reading: Reading, command: Command) -> None:
    for name in _names(reading, command):
        if (path := _path(reading, command, name)).lower() not in reading.files.mounts:
            reading.files.put(path, None)


def _make_folder(reading: Reading, command: Command) -> None:
    for name in _names(reading, command):
        reading.files.make_folder(_path(reading, command, name))


def _dd(reading: Reading, command: Command) -> Made | None:
    given = {name: value for name, _, value in (word.partition("=") for word in command.words)}
    sizes = {name: _size(value) for name, value in given.items()}
    block = sizes.get("bs") or sizes.get("ibs") or SECTOR
    seek, skip, count = sizes.get("seek", 0), sizes.get("skip") or 0, sizes.get("count")
    content = _content(reading, command, given.get("if", "-"))
    limit = None if count is None else count * block
    if UNKNOWN in given.get("seek", "") + given.get("skip", "") + given.get("bs", ""):
        reading.skip("a number of dd's", command.place)
        reading.lacks_number = True
    reading.lacks_number |= count is None and "count" in given and "zero" in given.get("if", "")
    appends = "append" in given.get("oflag", "")
    start = None if seek is None or appends else seek * (sizes.get("obs") or block)
    path = _path(reading, command, given["of"]) if "of" in given else ""
    keeps = path and (seek != 0 or "notrunc" in given.get("conv", ""))
    image = reading.files.image_at(path) if keeps else Image()
    if given.get("if") in ("/dev/zero", "/dev/null"):
        image = _with_zeros(reading, image, start, limit or 0)
    else:
        align = block if seek is None else 1
        image = written(reading, image, content, Part(b"", start, align, skip * block, limit))
    if "sync" in given.get("conv", "").split(","):
        image = written(reading, image, b"", Part(b"", align=block))
    if not path:
        return image
    reading.files.put(path, image)
    return None


def _with_zeros(reading: Reading, image: Image, start: int | None, count: int) -> Image:
    if count <= _MOST_ZEROS:
        reading.spend(count // 10)
        return written(reading, image, bytes(count), Part(b"", start))
    end = Part(b"", None if start is None else start + count)  # A disk is blank anyway.
    return written(reading, Image() if start == 0 else image, b"", end)


def _head(reading: Reading, command: Command) -> Made:
    options, names = operands(command, "cn")
    if (count := _size(options.get("c", ""))) is None:
        return reading.unknown(command, is_harmless=True)
    if names == ["/dev/zero"]:
        return _with_zeros(reading, Image(), 0, count)
    content = _content(reading, command, [*names, "-"][0])
    return written(reading, Image(), content, Part(b"", 0, limit=count))


def _truncate(reading: Reading, command: Command) -> None:
    options, names = operands(command, "sl")
    text = options.get("s") or options.get("l") or options.get("size") or "".join(names[:1])
    if (size := _size(text.lstrip("%>"))) is None:
        reading.unknown(command)
        reading.lacks_number = True
    elif names:
        path = _path(reading, command, names[-1])
        end = Part(b"", align=size or 1) if text.startswith("%") else Part(b"", size)
        image = reading.files.image_at(path) if size else Image()
        reading.files.put(path, written(reading, image, b"", end))


def _measure(reading: Reading, command: Command) -> Made:
    """STAT and WC, when they are asked for a file's size alone."""
    options, names = operands(command, "cf" if stem(command.words[0]) == "stat" else "")
    if not {"%s", "%z"}.isdisjoint(options.values()) or (options, names) == ({"c": ""}, []):
        size = reading.size_of(_content(reading, command, [*names, "-"][0]))
        if size is not None:
            return b"%d\n" % size
    return reading.unknown(command, is_harmless=True)


def _fsutil(reading: Reading, command: Command) -> None:
    match command.words[1:]:
        case ["file", "createnew", name, size]:
            zeros = _with_zeros(reading, Image(), 0, number(size) or 0)
            reading.files.put(_path(reading, command, name), zeros)
        case _:
            reading.unknown(command)


def _partcopy(reading: Reading, command: Command) -> None:
    match command.words[1:]:
        case [source, skip, count, target, *start] if not target.startswith("-"):
            skipped, limit, at = (number(f"0x{each}") for each in (skip, count, [*start, "0"][0]))
            path, part = _path(reading, command, target), Part(b"", at, 1, skipped or 0, limit)
            content = _content(reading, command, source)
            reading.files.put(path, written(reading, reading.files.image_at(path), content, part))
        case _:
            reading.unknown(command)


def _format(reading: Reading, command: Command) -> None:
    is_mtools = stem(command.words[0]) == "mformat"
    options, names = operands(command, "ifBvthsnN" if is_mtools else "FnfRrsSiMDhgt")
    boot = (Part(_content(reading, command, options["B"]), 0),) if options.get("B") else ()
    if (bits := options.get("F", "12")) != "12":  # To mformat, a bare -F means 32.
        reading.skip(f"FAT{bits or 32}", command.place)
    asked = {} if is_mtools else {_LAYOUT[key]: options[key] for key in _LAYOUT if key in options}
    layout = tuple((key, int(text)) for key, text in asked.items() if re.fullmatch(_COUNT, text))
    if name := options.get("i") if is_mtools else "".join(names[:1]):
        label = options.get("v" if is_mtools else "n", "")
        reading.files.put(_path(reading, command, name), Image(boot, layout=layout, label=label))


def _mtools(reading: Reading, command: Command) -> None:
    files, (options, names) = reading.files, operands(command, "iD")
    if not (options.get("i") and names and names[-1].startswith("::")):
        reading.unknown(command)
        return
    image, inside = _path(reading, command, options["i"]), names[-1].strip(":/").upper()
    if stem(command.words[0]) == "mmd":
        for name in names:
            files.add_to_image(image, f"{name.strip(':/')}/", b"")
        return
    is_folder = names[-1][-1] in ":/." or f"{inside}/" in dict(files.image_at(image).files)
    for name in _names(reading, command, names[:-1]):
        source = _path(reading, command, name)
        target = f"{inside.strip('.')}/{posixpath.basename(source)}" if is_folder else inside
        for each, content in _contents(reading, source):
            files.add_to_image(image, target.lstrip("/") + each, content)


def _mount(reading: Reading, command: Command) -> None:
    files, tool = reading.files, stem(command.words[0]).lower()
    options, names = operands(command, "fms" if tool == "imdisk" else "ot")
    if tool == "imdisk":
        names = [options["f"], options.get("m", "")] if "f" in options else []
    if len(names) < 2:
        return
    if re.fullmatch("[A-Za-z]:?", names[0]):  # DOSBox's, whose path is the host's
        if tool == "mount":
            drives, files.drives = files.drives, {}
            files.drives = drives | {names[0][0].lower(): _path(reading, command, names[1])}
            return
        names[0] = f"{names[0][0]}:"
    image, place = (_path(reading, command, each) for each in names[:2])
    if tool in ("losetup", "imgmount"):
        image, place = place, image
    files.mounts[place.lower()] = files.mounts.get(image.lower(), image)
    if options.get("t") == "msdos" or place.endswith(":"):
        files.short_names.add(place.lower())


def _unmount(reading: Reading, command: Command) -> None:
    for name in operands(command)[1]:
        reading.files.mounts.pop(_path(reading, command, name).lower(), None)


TOOLS: dict[str, Tool] = {
    **dict.fromkeys(("cat", "type"), _cat),
    **dict.fromkeys(("cp", "copy", "xcopy", "ln", "mv", "move", "ren", "rename"), _copy),
    **dict.fromkeys(("rm", "del", "erase"), _delete),
    **dict.fromkeys(("mkdir", "md"), _make_folder),
    "dd": _dd,
    "head": _head,
    **dict.fromkeys(("truncate", "fallocate"), _truncate),
    **dict.fromkeys(("stat", "wc"), _measure),
    "fsutil": _fsutil,
    "partcopy": _partcopy,
    **dict.fromkeys(("mkfs.fat", "mkfs.vfat", "mkfs.msdos", "mkfs", "mkdosfs", "mformat"), _format),
    **dict.fromkeys(("mcopy", "mmd"), _mtools),
    **dict.fromkeys(("mount", "imgmount", "losetup", "imdisk"), _mount),
    "umount": _unmount,
}
