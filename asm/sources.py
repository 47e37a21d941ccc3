"""Finding and reading source files, and keeping count of how far they expand."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from asm import limits, scanner
from asm.decoding import CODE_PAGE, decode, encoding_of
from asm.errors import FatalError, refusal
from asm.tokens import Line

if TYPE_CHECKING:
    from asm.scripts.recipes import Recipe

MAX_FOLDERS = 256  # that are searched in a project
_IGNORED_FOLDERS = ("__macosx", "node_modules")
_LEVELS_UP = 3
_LARGEST_PEEKED = 2 << 20
_HOST_FAILURES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)
EMU8086_LIBRARY = Path(__file__).with_name("masm") / "emu8086.inc"


class Sources:
    """The files of one build."""

    def __init__(
        self,
        include_dirs: Sequence[Path] = (),
        confine_to: Sequence[Path] = (),
        unsaved: Mapping[Path, bytes] | None = None,
        withheld: Container[str] = (),
        project: Path | None = None,
        recipes: Mapping[Path, Sequence[Recipe]] | None = None,
    ) -> None:
        """`project` is the folder that the user named, in all of which a file is looked for."""
        self.texts: dict[str, list[str]] = {}  # of the files that are assembled
        self.opened: dict[str, None] = {}  # every file that was read, for whatever reason
        self.in_code_pages: set[str] = set()  # those that are neither ASCII nor Unicode
        self.recipes = recipes or {}  # of the sources whose scripts have been read already
        self._peeked: dict[str, list[str]] = {}
        self._statements: dict[Path, list[str]] = {}
        self._unsaved = {canonical(path): data for path, data in (unsaved or {}).items()}
        self._include_dirs = list(include_dirs)
        self._roots = [*map(canonical, [*confine_to, *include_dirs])] if confine_to else []
        self._withheld = withheld
        self._project = project
        self.reach = confine_to, withheld, unsaved, project  # for another build in the same bounds
        self._by_name: dict[Path, dict[str, list[Path]]] = {}  # the files below a folder
        self._allowance = limits.MAX_EXPANDED_LINES
        self._depth = 0

    def begin_again(self) -> None:
        """Resets the limits for another try at the same files, which are not read again."""
        lines = sum(map(len, self.texts.values()))
        self._allowance = limits.MAX_EXPANDED_LINES + limits.EXPANSION_PER_LINE * lines
        self._depth = 0

    def listed(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """The user's own files, each with its lines."""
        own = (file for file in self.texts if file != str(EMU8086_LIBRARY))
        return tuple((file, tuple(self.texts[file])) for file in own)

    def read_main(self, path: Path) -> list[str]:
        try:
            lines = self.read(path)
        except FatalError as problem:
            raise refusal(problem.message) from None
        if not any(line.strip() for line in lines):
            raise refusal(f"{path} is empty")
        return lines

    def read(self, path: Path) -> list[str]:
        if str(path) not in self.texts:
            lines = self._peeked.get(str(path)) or self._decode(path, self.read_bytes(path))
            if lines is None:
                raise FatalError(f"{path} is a binary file, not assembly source")
            self.texts[str(path)] = lines
            self._allowance += limits.EXPANSION_PER_LINE * len(lines)
        return self.texts[str(path)]

    def peek(self, path: Path) -> list[str]:
        """Reads a file without adding it to the build. One that is not a source has no lines."""
        if str(path) not in self.texts and str(path) not in self._peeked:
            try:
                data = self.read_bytes(path)
            except FatalError:
                data = b""
            is_fit = 0 < len(data) <= _LARGEST_PEEKED
            self._peeked[str(path)] = (self._decode(path, data) or []) if is_fit else []
        return self.texts.get(str(path)) or self._peeked[str(path)]

    def statements(self, path: Path) -> list[str]:
        """What `peek` gives, up to END and without comments."""
        if path not in self._statements:
            self._statements[path] = [*scanner.statements(self.peek(path))]
        return self._statements[path]

    def _decode(self, path: Path, data: bytes) -> list[str] | None:
        if encoding_of(data) == CODE_PAGE:
            self.in_code_pages.add(str(path))
        return decode(data)

    def read_bytes(self, path: Path) -> bytes:
        self.opened[str(path)] = None
        if self._unsaved and (data := self._unsaved.get(canonical(path))) is not None:
            return data
        try:
            if path.is_dir():
                raise FatalError(f"{path} is a folder, not a file")
            with path.open("rb") as file:
                data = file.read(limits.MAX_FILE_BYTES + 1)
        except (OSError, ValueError) as problem:
            raise_host_failure(problem)
            reason = getattr(problem, "strerror", None) or problem
            raise FatalError(f"cannot read {path}: {reason}") from None
        if len(data) > limits.MAX_FILE_BYTES:
            raise FatalError(f"{path} is larger than {limits.MAX_FILE_BYTES >> 20} MB")
        return data

    def lines(self, path: Path) -> Iterator[Line]:
        file, texts = str(path), self.read(path)
        self.spend(len(texts))
        return (Line(file, number, text, text) for number, text in enumerate(texts, 1))

    def find(self, name: str, including: Line) -> Path | None:
        return self.locate(name, Path(including.file), Path(next(iter(self.texts))))

    def locate(self, name: str, including: Path, first: Path) -> Path | None:
        """Looks beside the including file, beside the first source, then in the added folders.

        Assemblers look in the current folder, so the ones that they may have run in come next.
        A DOS path such as C:\\TASM\\IO.INC means nothing here, so its last parts are tried too.
        Last, it may be anywhere in the project.
        """
        folders = [including.parent, first.parent, *self._include_dirs]
        parts = [part for part in name.replace("\\", "/").split("/") if part]
        attempts = [(folders[:1], ["/", *parts])] if name.startswith("/") else []
        above = [*first.parents][1 : 1 + _LEVELS_UP] if parts[1:] else []
        attempts += [(folders, parts), (above, parts)]
        attempts += [(folders, parts[at:]) for at in range(1, min(len(parts), limits.MAX_NESTING))]
        for places, attempt in attempts:
            for folder in places:
                path = ignoring_case(folder, attempt)
                if path and self._may_read(path) and (attempt == parts or path != including):
                    return path
        if not parts:
            return None
        for path in self._unsaved:  # An editor's text need not be on the disk.
            if _folded(path.name) == _folded(parts[-1]) and path.parent == canonical(first.parent):
                return first.parent / path.name
        if project := self.project_of(first):
            path = self.anywhere(parts, project)
            return None if path == including else path
        path = ignoring_case(Path(), parts)
        return path if path and self._may_read(path) else None

    def project_of(self, path: Path) -> Path | None:
        """The named folder, spelt as the path spells it, if the path is in it."""
        if self._project is None or path.is_relative_to(self._project):
            return self._project
        project = canonical(self._project)
        return next((each for each in path.parents if canonical(each) == project), None)

    def anywhere(self, parts: Sequence[str], root: Path) -> Path | None:
        """The file below a folder whose path ends most like this one, if it is the clear choice."""
        if root not in self._by_name:
            self._by_name[root] = {}
            for folder in (each for level in self.levels(root) for each in level):
                for entry in self.entries_of(folder, root):
                    self._by_name[root].setdefault(_folded(entry.name), []).append(entry)
        found = [each for each in self._by_name[root].get(_folded(parts[-1]), ()) if each.is_file()]
        for depth, part in enumerate(reversed(parts[-limits.MAX_NESTING :]), 1):
            steps = ((each, each.relative_to(root).parts[-depth:][:1]) for each in found)
            found = [each for each, step in steps if _folded(step[0]) == _folded(part)] or found
        if len(found) > 1 and len({tuple(self.peek(each)) or each for each in found}) > 1:
            return None
        return found[0] if found else None

    def levels(self, root: Path) -> Iterator[list[Path]]:
        """A folder, then the folders in it, then those in them."""
        level, room = [root], MAX_FOLDERS
        while level := level[:room]:
            room -= len(level)
            yield level
            level = [
                each
                for folder in level
                for each in self.entries_of(folder, root)
                if not (each.name.startswith(".") or each.name.lower() in _IGNORED_FOLDERS)
                and each.is_dir()
                and not each.is_symlink()
            ]

    def entries_of(self, folder: Path, root: Path) -> list[Path]:
        """A folder's folders and the files that may be read, but no link that leaves the root."""
        try:
            with os.scandir(folder) as entries:
                return sorted(
                    folder / each.name
                    for each in entries
                    if not each.is_symlink() or canonical(each.path).is_relative_to(canonical(root))
                    if each.is_dir() or (each.is_file() and self._may_read(folder / each.name))
                )
        except (OSError, ValueError) as problem:
            raise_host_failure(problem)
            return []

    def require(self, name: str, including: Line, at: int) -> Path:
        if path := self.find(name, including):
            return path
        advice = "put it beside the source, or name its folder with -I"
        if self._roots:
            advice = "only files in the program's own folder can be included"
        raise FatalError(f"cannot find '{name}': {advice}", at)

    def files_in(self, folder: Path, endings: tuple[str, ...], pattern: str = "") -> list[Path]:
        """The files with these endings, in any case, but not the hidden ones that macOS adds."""
        try:
            names = sorted(name for name in os.listdir(folder) if name.lower().endswith(endings))
            names = [name for name in names if not pattern or re.fullmatch(pattern, name)]
            paths = (folder / name for name in names if not name.startswith("."))
            return [path for path in paths if path.is_file() and self._may_read(path)]
        except (OSError, ValueError) as problem:
            raise_host_failure(problem)
            return []

    def sources_in(self, folder: Path) -> list[Path]:
        """Beside an .asm file, an .s file is more often a compiler's output."""
        return self.files_in(folder, (".asm", ".nasm", ".fasm")) or self.files_in(folder, (".s",))

    def _may_read(self, path: Path) -> bool:
        if not (self._roots or self._withheld):
            return True
        real = canonical(path)
        is_within = not self._roots or any(map(real.is_relative_to, self._roots))
        return is_within and str(real) not in self._withheld

    def spend(self, lines: int) -> None:
        """Accounts for lines that are about to be produced."""
        self._allowance -= lines
        if self._allowance < 0:
            limit = limits.MAX_EXPANDED_LINES
            raise FatalError(f"macros, repeats and includes expand to more than {limit:,} lines")

    def enter(self, what: str) -> None:
        """Goes one level into a macro or an included file."""
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            raise FatalError(
                f"{what} is nested more than {limits.MAX_NESTING} deep: does it use itself?"
            )

    def leave(self) -> None:
        self._depth -= 1


def raise_host_failure(problem: Exception) -> None:
    """Passes on an error that is the machine's fault, since it must not count against a program."""
    if isinstance(problem, OSError) and problem.errno in _HOST_FAILURES:
        raise problem


def check_length(text: str) -> str:
    if len(text) > limits.MAX_LINE_LENGTH:
        raise FatalError(f"this line is, or grows, over {limits.MAX_LINE_LENGTH:,} characters long")
    return text


def canonical(path: Path | str) -> Path:
    """A file's one true name: absolute, with links followed, and spelt as its folders list it.

    A Mac's disk takes a name in any letter case and any Unicode normal form, and `realpath` keeps
    the spelling that it was given. On Windows, `realpath` asks the disk.
    """
    try:
        if os.name == "nt":
            return Path(os.path.realpath(path))
        listed = as_listed(Path(path).absolute())
        real = Path(os.path.realpath(listed))
        return real if real == listed else as_listed(real)
    except ValueError:  # a null character
        return Path(path)


def ignoring_case(path: Path, parts: Sequence[str]) -> Path | None:
    """The file that DOS would find below a folder, spelt as the disk lists it."""
    try:
        for part in parts:
            if (path / part).exists():
                path /= _listed_name(str(path), part)
            else:
                names = os.listdir(path)
                matches = (name for name in names if _folded(name) == _folded(part))
                path /= min(matches, default=long_name(part, names))
        return path if path.is_file() else None
    except (OSError, ValueError) as problem:
        raise_host_failure(problem)
        return None


def long_name(name: str, names: Iterable[str]) -> str:
    """Which of a folder's names DOS shows as GAME_L~1.ASM; or else the name itself."""
    if not (alias := re.fullmatch(r"([^.]{1,6})~([1-9])(\.[^.]{1,3})?", name.lower())):
        return name
    fitting = []
    for each in sorted(names, key=str.lower):
        stem, suffix = os.path.splitext(each.lower())
        is_long = not re.fullmatch(r"[^. ]{1,8}(\.[^. ]{1,3})?", each)
        if is_long and (re.sub("[. ]", "", stem)[:6], suffix[:4]) == (alias[1], alias[3] or ""):
            fitting.append(each)
    return "".join(fitting[int(alias[2]) - 1 :][:1]) or name


def as_listed(path: Path) -> Path:
    """An absolute path with each name spelt as its folder lists it. Links are not followed."""
    listed = path.anchor
    for part in path.parts[1:]:
        listed = os.path.join(listed, _listed_name(listed, part))
    return Path(listed)


def _listed_name(folder: str, name: str) -> str:
    """The entry of a folder that the disk opens for a name, or the name if there is none."""
    if name in (".", "..", "/"):
        return name
    if name.isascii() and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name  # This folder minds case, so it need not be listed.
    try:
        opened, entries = os.lstat(os.path.join(folder, name)), os.listdir(folder)
        if name not in entries:
            # Disks fold names by different rules, so identity decides. A hard link has the same
            # identity under another name, so the entries that look alike are tried first.
            for entry in sorted(entries, key=lambda entry: _folded(entry) != _folded(name)):
                if os.path.samestat(opened, os.lstat(os.path.join(folder, entry))):
                    return entry
    except OSError as problem:
        raise_host_failure(problem)
    return name


def _folded(name: str) -> str:
    from unicodedata import normalize

    return normalize("NFD", name.casefold())
