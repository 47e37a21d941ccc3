"""Works out which assembler a source was written for, from what only that one would accept."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from asm import scanner, tools
from asm.errors import refusal, suggestion
from asm.model import DATA_DIRECTIVES, Dialect
from asm.program import DIALECTS, Diagnostic, Location
from asm.sources import Sources
from asm.x86.forms import MNEMONICS
from asm.x86.registers import REGISTERS, REGISTERS_8086

_MOST_INCLUDES = 256
_LONGEST_STATEMENT = 200  # characters that are looked at
_CHOICE = r"""(?i)[^'";]*;+\s*realmode\s*:\s*(\w+)\s*(?:$|[;(,.])"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that give a dialect away when they start a line.
_NASM_FIRST = _words(
    "[ section segment bits use16 cpu times resb resw resd struc istruc absolute incbin alignb"
)
_TASM_FIRST = _words(
    "ideal locals jumps p8086 p186 p286 p386 p486 p286n p386n dataseg codeseg udataseg "
    "startupcode exitcode arg masm51 smart nosmart %title"
)
_MASM_FIRST = _words(".if .while .repeat invoke option externdef")
_MASM_OR_TASM_FIRST = _words("extrn .data? .const .fardata .radix irp irpc ifdef ifndef")
_FAMILY_FIRST = _words(
    ".model model .code .data .stack .startup .exit assume endm end include .186 .286 .386 .486"
)
_FAMILY_SECOND = _words("segment proc endp ends macro label struc struct textequ =")
_NOT_EMU8086_SECOND = _words("struc struct union record typedef textequ group proto")
_AFTER_8086 = _words("eax ebx ecx edx esi edi ebp esp finit fninit fld fild")
_TEMPLATE_LINES = ("customize this and other start-up templates", "executable file template.")
_NASM_SECOND = _words("times resb resw resd resq incbin")
_AS_IN_FASM = re.compile(r",\$[\da-f]+|j\w+@[fb]")  # at a line's end: mov ah, $0F or jmp @f
_QUOTES = "'\""
_TAKE_WORDS = _words("push pop call jmp")
_SIZES = _words("byte word dword")

_DOS_INTERRUPTS = _words("10h 16h 20h 21h 0x10 0x16 0x20 0x21")
_REGISTERS_64 = _words("rax rbx rcx rdx rsi rdi rsp rbp")
_LIBRARY_NAMES = _words("exitprocess messageboxa getstdhandle printf scanf puts")
_WINDOWS_INCLUDES = ("irvine32", "masm32", "kernel32", "win32a")


class Verdict(NamedTuple):
    dialects: list[Dialect]  # the ones to try, the likeliest first
    rivals: Sequence[Dialect] = ()  # other possible ones, which may give the text another meaning
    witness: Path | None = None  # a file beside the source that names the first dialect's tool
    warnings: Sequence[Diagnostic] = ()


def detect(texts: Mapping[Path, Sequence[str]], chosen: str | None, sources: Sources) -> Verdict:
    """An option decides; then a comment; then the text, with its includes and the files near it."""
    evidence = _Evidence()
    for path, lines in texts.items():
        evidence.read(path, lines)
        if system := evidence.foreign_system():
            raise refusal(f"{path} is written for {system}; only 16-bit DOS programs run here")
    warnings: list[Diagnostic] = []
    if chosen := chosen or _chosen_by_comment(texts, warnings):
        return Verdict([Dialect.named(chosen)], warnings=warnings)
    dialects = evidence.likeliest()
    if evidence.is_conclusive():
        return Verdict(dialects, warnings=warnings)
    first = next(iter(texts))
    evidence.read_includes(first, sources)
    if evidence.is_for_fasm:
        return Verdict(evidence.likeliest(), warnings=warnings)
    dialects = [*dict.fromkeys(evidence.likeliest() + dialects)]
    if named := tools.assembler_of(first, sources):
        tool, witness = Dialect.named(named[0]), named[1]
        if evidence.allows(tool):
            return Verdict([*dict.fromkeys([tool, *dialects])], (), witness, warnings)
    return Verdict(dialects, evidence.rivals(), None, warnings)


def _chosen_by_comment(texts: Mapping[Path, Sequence[str]], warnings: list[Diagnostic]) -> str:
    for path, lines in texts.items():
        for number, line in enumerate(lines, 1):
            if ";" in line and "realmode" in line.lower() and (match := re.match(_CHOICE, line)):
                if match[1].lower() in DIALECTS:
                    return match[1].lower()
                advice = suggestion(match[1], DIALECTS) or f": choose from {', '.join(DIALECTS)}"
                location = Location(str(path), number, match.start(1) + 1, line)
                message = f"there is no dialect '{match[1][:40]}'{advice}"
                warnings[:] = [Diagnostic("warning", message, location)]
    return ""


class _Evidence:
    """Scores NASM against the MASM family, and notes the signs of each member of that family."""

    def __init__(self) -> None:
        self._nasm = self._family = 0  # scores; the family is MASM, TASM and emu8086
        self._hints_at_nasm = False  # by a form that emu8086 takes, but its users seldom write
        self._hints_at_fasm = False
        self._members: set[str] = set()  # the signs of particular members that were seen
        self._has_segments = False
        self._in_structure = self.is_for_fasm = self._is_only_nasm = False
        self._for_dos = False
        self._system = self._last_first = ""
        self._variables: set[str] = set()
        self._bracketed: set[str] = set()
        self._bare: set[str] = set()  # the words of instructions that have no brackets
        self._loaded: dict[str, str] = {}  # by pointer register, the bare name last moved to it
        self._pointed_at: set[str] = set()  # such names, where the register then reaches memory
        self._has_origin = False
        self._dissenters: set[str] = set()  # the assemblers that may read a line differently
        self._unsized: list[list[str]] = []  # what is in the brackets of `mov [...], 5`
        self._direct: list[list[str]] = []  # and of `mov ax, [...]`, where no register is
        self._includes: list[tuple[Path, str]] = []

    def read(self, path: Path, lines: Sequence[str]) -> None:
        if any(sign in line for line in lines[:8] for sign in _TEMPLATE_LINES):
            self._members.add("template")  # emu8086 puts these lines in a new file.
        code = dict.fromkeys(scanner.statements(lines))  # A line that recurs says nothing new.
        for statement in code:
            self._weigh(scanner.words_of(statement[:_LONGEST_STATEMENT]))
        self._includes += [(path, name) for name in scanner.included_names(code)]

    def read_includes(self, first: Path, sources: Sources) -> None:
        seen = {first}
        for including, name in islice(self._includes, _MOST_INCLUDES):  # `read` adds to it.
            path = sources.locate(name, including, first)
            if path and path not in seen:
                seen.add(path)
                self.read(path, sources.peek(path))

    def _weigh(self, words: list[str]) -> None:
        if words[1:2] == [":"]:
            if words[0][0] == "." or not DATA_DIRECTIVES.keys().isdisjoint(words):
                self._hints_at_nasm = True
            words = words[2:]
        first, second, third = [*words, "", "", ""][:3]
        if second in DATA_DIRECTIVES:
            self._variables.add(first)
            self._family += first in _SIZES  # NASM refuses such a name.
            if second != "db" and any(word[0] in _QUOTES for word in words):
                self._dissenters.add("nasm")  # It stores the letters in the other order.
        elif (first not in MNEMONICS and second != "equ") or (
            second in _FAMILY_SECOND and third != ","
        ):
            self._weigh_directive(first, second, third)
        self._weigh_operands(words)
        self._weigh_system(first, second, words)
        self._weigh_fasm(first, second, words)

    def _weigh_directive(self, first: str, second: str, third: str) -> None:
        if {first, second} & {"struc", "struct", "ends", "endstruc"}:
            self._in_structure = "struc" in first + second
        self._is_only_nasm |= first[:1] == "%" or first in ("[", "section", "bits", "cpu")
        if second in _NOT_EMU8086_SECOND or (second, third) == ("segment", "use16"):
            self._member("not emu8086")
        if first == "local" and third in (":", "["):
            self._dissenters.add("tasm")  # It makes no stack frame unless it is asked to.
        is_name = first == "name" and second[:1] in ("'", '"')
        if first == "#" or is_name or (first == "include" and "emu8086" in second):
            self._member("emu8086")
        elif first in ("ends", "endp") and not second:  # TASM takes these too
            self._member("bare ends")
        elif first == "org" and not (self._has_segments or self._in_structure):
            self._members.add("early org")
            self._has_origin = True
        elif first in _TASM_FIRST and second not in _FAMILY_SECOND:
            self._member("tasm")
        elif first in _FAMILY_FIRST or second in _FAMILY_SECOND:
            self._family += 3
            self._has_segments |= first in (".model", "model") or second == "segment"
        elif first in _MASM_FIRST:
            self._member("masm")
        elif first in _MASM_OR_TASM_FIRST:
            self._member("masm or tasm")
        elif "tasm" not in self._members and (
            first in _NASM_FIRST or first[:1] == "%" or second in _NASM_SECOND
        ):
            self._nasm += 3

    def _weigh_fasm(self, first: str, second: str, words: list[str]) -> None:
        is_format = first == "format" and second in ("binary", "mz")
        is_block = (first == "end" and second in scanner.FASM_BLOCKS) or (
            "{" in words and (self._last_first if first == "{" else first) in ("macro", "struc")
        )
        # Elsewhere RB may be a name, so only `buffer RB 80` counts.
        is_data = (
            second in ("rb", "rw", "rd") and "".join(words[2:3]).isalnum() and "," not in words
        )
        is_data &= first not in MNEMONICS and first not in ("proc", "label", "macro")
        self.is_for_fasm |= is_format or ((is_block or is_data) and not self._is_not_fasm())
        self._last_first = first
        self._hints_at_fasm |= bool(_AS_IN_FASM.fullmatch("".join(words[-2:])))

    def _is_not_fasm(self) -> bool:
        return self._is_only_nasm or self._has_segments

    def _member(self, name: str) -> None:
        self._members.add(name)
        self._family += 3

    def _weigh_operands(self, words: list[str]) -> None:
        if "ptr" in words[2:-1] or "offset" in words[2:-1] or "dup" in words:
            self._family += 2
            if "byte ptr offset" in " ".join(words):  # Only TASM makes sense of this.
                self._members.add("likely tasm")
                self._dissenters.add("masm")
            elif "ptr offset" in " ".join(words):
                self._dissenters |= {"masm", "tasm"}
        if not _AFTER_8086.isdisjoint(words) and self._variables.isdisjoint(words):
            self._members.add("not emu8086")
        if "[" in words:
            self._weigh_brackets(words, words.index("["))
        elif len(words) > 1 and words[0] in MNEMONICS:
            self._bare.update(words)
            if words[-1][0] in _QUOTES and len(words[-1]) > 3:
                self._dissenters.add("nasm")
            if words[0] == "mov" and words[1] in ("bx", "si", "di", "bp"):
                self._loaded[words[1]] = words[3] if words[3:] else ""
        if "0a000h" in words:  # Graphics memory, which emu8086's programs all but never reach.
            self._members.add("likely not emu8086")
        if "$$" in words:
            self._nasm += 1

    def _weigh_brackets(self, words: list[str], at: int) -> None:
        before, inside = words[at - 1], words[at:]
        self._hints_at_nasm |= before in _SIZES or inside[2:3] == [":"]
        self._bracketed.update(inside)
        if before in self._variables and at > 1:
            self._family += 1
        self._pointed_at.update(self._loaded[word] for word in inside if word in self._loaded)
        if before == "," and REGISTERS_8086.isdisjoint(inside):
            self._direct.append(inside)
        elif at == 1 and words[-1] not in REGISTERS and before not in _TAKE_WORDS:
            self._unsized.append(inside)

    def _weigh_system(self, first: str, second: str, words: list[str]) -> None:
        if "org" in (first, second) or (first == "int" and second in _DOS_INTERRUPTS):
            self._for_dos = True
        elif first in (".model", "model"):
            self._for_dos = "flat" not in words
            self._system = self._system if self._for_dos else "32-bit Windows or a DOS extender"
        elif first == "int" and second in ("80h", "0x80", "080h") and self._nasm:
            self._system = "32-bit Linux"
        elif first.endswith("include") and any(n in "".join(words) for n in _WINDOWS_INCLUDES):
            self._system = "32-bit Windows"
        elif first == "format" and second in ("pe", "pe64", "elf", "elf64", "ms", "coff"):
            self._system, self._for_dos = "Windows or Linux, with FASM", False
        elif first == "syscall" or (second in _REGISTERS_64 and second not in self._variables):
            self._system = "a 64-bit system"
        elif first in ("extern", "global") and second.lstrip("_").split("@")[0] in _LIBRARY_NAMES:
            self._system = self._system or "32-bit Windows or Linux"

    def foreign_system(self) -> str:
        is_sure = "Windows" in self._system and "Linux" not in self._system
        return self._system if is_sure or not self._for_dos else ""

    def likeliest(self) -> list[Dialect]:
        fasm = [Dialect.named("fasm")]
        if self.is_for_fasm:
            return fasm
        may_be_fasm = (self._nasm or self._hints_at_fasm) and not self._is_not_fasm()
        return self._likeliest_of_others() + (fasm if may_be_fasm else [])

    def _likeliest_of_others(self) -> list[Dialect]:
        if self._nasm > self._family:
            return [Dialect("nasm"), *(self._likely_members() if self._family else ())]
        if self._family:
            return self._likely_members() + ([Dialect("nasm")] if self._nasm else [])
        # Both could take it. To NASM a bare variable is its address, so it needs brackets.
        both = [Dialect("emu8086", certain=False), Dialect("nasm", certain=False)]
        # An author who takes addresses with `lea si, name` means a value by `mov si, name`.
        points = self._has_origin and "lea" not in self._bare and self._variables & self._pointed_at
        hinted = self._hints_at_nasm or self._variables & self._bracketed or points
        return both[::-1] if hinted and "template" not in self._members else both

    def _likely_members(self) -> list[Dialect]:
        members = self._members
        if "tasm" in members:
            return [Dialect("tasm")]
        if members & {"emu8086", "early org"}:
            return [Dialect("emu8086")]
        if "masm" in members:
            return [Dialect("masm")]
        either = [Dialect("masm", defers=True), Dialect("tasm")]
        if "masm or tasm" in members:
            return [*either[1 if "likely tasm" in members else 0 :], Dialect("masm")]
        is_loose = "bare ends" in members or not self._has_segments
        loose = Dialect("emu8086") if is_loose else Dialect("masm", certain=False)
        if "likely tasm" in members and self._has_segments:
            return [Dialect("tasm"), loose]
        draws = "likely not emu8086" in members and "template" not in members
        if (draws or "not emu8086" in members) and self._has_segments:
            return [Dialect("tasm"), loose] if is_loose else [*either, Dialect("masm"), loose]
        return [Dialect("emu8086"), loose] if "template" in members else [loose]

    def _possible(self) -> list[str]:
        """The assemblers that nothing in the text rules out."""
        members = self._members
        if self.is_for_fasm or self._nasm > self._family:
            return ["nasm"]
        if not self._family:
            return ["emu8086", "nasm"]
        if "tasm" in members:
            return ["tasm"]
        if not self._has_segments and "emu8086" not in members:
            return ["emu8086", "nasm"]
        if members & {"emu8086", "early org"}:
            return ["emu8086"]
        names = ["tasm"] if "bare ends" in members else ["masm", "tasm"]
        return names if members & {"masm", "masm or tasm", "not emu8086"} else [*names, "emu8086"]

    def is_conclusive(self) -> bool:
        return len(self._possible()) == 1 and self.likeliest()[0].name in self._possible()

    def allows(self, dialect: Dialect) -> bool:
        return dialect.name in self._possible()

    def rivals(self) -> list[Dialect]:
        """The dialects that are worth a second build, to see whether it gives other bytes."""
        variables, dissenters = self._variables, set(self._dissenters)
        if not variables.isdisjoint(self._bare | self._bracketed):
            dissenters.add("nasm")
        if any(map(variables.isdisjoint, self._unsized)):
            dissenters.add("tasm")
        if any(map(variables.isdisjoint, self._direct)):
            dissenters |= {"masm", "tasm"}
        names = [name for name in self._possible() if name in dissenters]
        if not names or "template" in self._members:
            return []
        if variables and not self._has_origin:  # all its addresses would be wrong under NASM
            names = [name for name in names if name != "nasm"]
        if "emu8086" in self._possible():
            names.append("emu8086")
        versions = {"masm": ("masm6", "masm5")}
        return [Dialect.named(each) for name in names for each in versions.get(name, [name])]
