"""Chooses between COM, EXE and boot sector, finds the entry point, and adds what starts it."""

from __future__ import annotations

from collections.abc import Sequence

from asm.errors import SourceError
from asm.expressions import Constant
from asm.masm import procedures, segments
from asm.masm.module import Module
from asm.model import NEAR, Name, Section
from asm.program import BOOT_ORIGIN, COM_ORIGIN
from asm.statements import Data, Label, Origin, Statement
from asm.tokens import Line
from asm.x86.instruction import Instruction
from asm.x86.registers import REGISTERS

_ENTRY, _START, _FINISH = "??0entry", "??0start", "??0finish"
_DOS_EXIT = 0x4C


def arrange(modules: Sequence[Module]) -> None:
    starters = [module for module in modules if module.entry]
    main = (starters or modules)[0]
    for module in starters[1:]:
        message = f"this start address is ignored: {main.path} has one already"
        main.layout.report.warning(SourceError(message), module.entry_line)
    unit = main.layout.unit
    unit.entry = entry = _entry(main)
    if entry is None or entry.section is None:
        return
    main.globals.names[_ENTRY] = entry
    main.texts, main.macros, main.radix = {}, {}, 10
    main.mode = main.mode._replace(bits=16, cpu=0)
    main.rules = None
    origins = _origins(main, entry.section)
    if unit.is_flat:
        unit.format = "boot" if BOOT_ORIGIN in origins or main.wanted_format == "boot" else "com"
        for segment in unit.segments:
            segment.frame = segment if segment.combine == "at" else main.data_group
        if unit.format == "boot":
            _start_at(main, BOOT_ORIGIN, origins)
    elif main.wanted_format == "boot" or (BOOT_ORIGIN in origins and not _needs_exe(modules)):
        unit.format = "boot"
        _start_at(main, BOOT_ORIGIN, origins)
    elif _is_com(main, modules, origins):
        _start_at(main, COM_ORIGIN, origins)
    else:
        unit.format = "exe"
        if is_guessed := not main.flat and _is_likely_bin(main):
            message = (
                "with neither ORG 100h nor a stack, this is taken as a BIN file, whose DS is on its"
                " code: to choose, put #make_BIN# or #make_EXE# at the top"
            )
            main.layout.report.warning(SourceError(message), entry.line or main.line)
        _start_exe(main, entry, is_bin=main.flat or is_guessed)


def _entry(main: Module) -> Name | None:
    if main.entry:
        value = main.value_if_known(main.entry)
        if value and value.name and value.name.section and value.number == value.name.offset:
            return value.name
        main.line = main.entry_line
        try:
            main.entry.evaluate(main.layout)
            problem = SourceError("END needs the label at which the program starts", main.entry.at)
        except SourceError as undefined:
            problem = undefined
        report = main.layout.report
        (report.warning if main.dialect.loose else report.error)(problem, main.entry_line)
    return _first_instruction(main)


def _first_instruction(main: Module) -> Name | None:
    """Without a start label, the first instruction (after ORG 100h, if there is one) starts."""
    statements = main.layout.unit.statements
    sized = [at for at, each in enumerate(statements) if isinstance(each, Instruction | Data)]
    code = [at for at in sized if statements[at].is_code]
    origin = next((at for at, each in enumerate(statements) if isinstance(each, Origin)), -1)
    candidates = [at for at in code if at > origin] or code or sized
    if not candidates:
        return None
    first = statements[sized[0]]
    is_code_in_bytes = isinstance(first, Data) and not first.variable and not main.names_segments
    at = sized[0] if is_code_in_bytes else candidates[0]
    label = Label(Name("", "label", statements[at].line, NEAR))
    label.line, label.section = statements[at].line, statements[at].section
    label.name.section = label.section
    statements.insert(at, label)
    return label.name


def _origins(main: Module, section: Section) -> dict[int, Statement]:
    """The first ORG for each offset in a section."""
    found: dict[int, Statement] = {}
    for statement in main.layout.unit.statements:
        if isinstance(statement, Origin) and statement.section is section:
            found.setdefault(statement.offset + statement.size, statement)
    return found


def _needs_exe(modules: Sequence[Module]) -> bool:
    """Whether the code asks for the address of a segment, which takes a relocation."""
    for module in modules:
        if module.flat:
            continue
        values = (name.value for key in module.used_keys if (name := module.globals.find(key)))
        segments = (value.paragraph for value in values if value and value.paragraph)
        if module.takes_segment or any(segment.combine != "at" for segment in segments):
            return True
    return False


def _is_com(main: Module, modules: Sequence[Module], origins: dict[int, Statement]) -> bool:
    if main.wanted_format in ("com", "exe"):
        return main.wanted_format == "com"
    if COM_ORIGIN in origins:
        return main.model == "tiny" or not _needs_exe(modules)
    if main.flat:
        return min(origins, default=0) > COM_ORIGIN and main.wanted_format != "bin"
    if not main.names_segments:
        return True
    if main.model == "tiny":
        return not _needs_exe(modules)
    only_simplified = main.sections.keys() <= {"_text", "_data"}
    return not main.model and only_simplified and not _needs_exe(modules)


def _is_likely_bin(main: Module) -> bool:
    """emu8086 makes an EXE only if it finds a stack, and these variables rely on a BIN's DS."""
    unit = main.layout.unit
    if main.dialect.name != "emu8086" or not main.dialect.certain or main.wanted_format:
        return False
    if main.model or unit.segments[1:] or unit.segments[0].combine == "stack":
        return False
    sets_ds = any(isinstance(each, Instruction) and _sets_ds(each) for each in unit.statements)
    return not sets_ds and any(isinstance(each, Data) and each.variable for each in unit.statements)


def _sets_ds(instruction: Instruction) -> bool:
    match instruction.mnemonic, instruction.operands:
        case "mov" | "pop", [Constant(value=target), *_]:
            return target.registers == (("ds", 1),)
    return instruction.mnemonic == "lds"


def _insert(main: Module, position: int, section: Section, line: Line, *texts: str) -> None:
    statements = main.layout.unit.statements
    count = len(statements)
    main.line, main.open_sections = line, [section]
    main.generate(*texts)
    statements[position:] = statements[count:] + statements[position:count]


def _start_at(main: Module, origin: int, origins: dict[int, Statement]) -> None:
    """Makes one frame of all segments, and sees that running from the origin reaches the entry."""
    unit = main.layout.unit
    entry, statements = unit.entry, unit.statements
    assert entry and entry.section
    segment = entry.section.segment
    loaded = [each for each in unit.segments if each.combine != "at"]
    for each in loaded:
        each.frame = main.data_group
    unit.segments.sort(key=lambda each: each is not segment)
    section = segment.sections[0]

    own = [each for each in statements if each.section is section]
    anchor = origins.get(origin) if section is entry.section else None
    if anchor is None:
        _insert(main, 0, section, own[0].line if own else main.entry_line, f"org {origin}")
        anchor = statements[0]
    elif any(each.is_code or any(each.data) for each in own[: own.index(anchor)]):
        statements.remove(anchor)  # emu8086 lets code or data stand above the ORG
        statements.insert(0, anchor)
    position = statements.index(anchor) + 1
    for statement in statements[position:]:
        if (
            isinstance(statement, Label)
            and statement.name is entry
            and statement.section is section
        ):
            break
        if statement.section is section and statement.size:
            _insert(main, position, section, statement.line, f"jmp {_ENTRY}")
            break
    else:
        _insert(main, position, section, main.entry_line, f"jmp {_ENTRY}")
    if unit.format == "com":
        _insert(main, position, section, anchor.line, *_presets(main))


def _presets(main: Module) -> list[str]:
    """emu8086's #AX=1234#. A segment that is meant to be the program's own is left so."""
    values = {key: value for key, (value, _) in main.presets.items()}
    own_segment = values.get("cs", values.get("load_segment"))
    lines = []
    for key in ("ds", "es", "ss"):
        if values.get(key, own_segment) != own_segment:
            lines += [f"mov ax, {values[key]}", f"mov {key}, ax", "mov ax, 0"]
    for key, value in values.items():
        if REGISTERS.get(key) in ("r8", "r16"):
            lines.append(f"mov {key}, {value}")
    return lines


def _start_exe(main: Module, entry: Name, is_bin: bool) -> None:
    """Adds what emu8086 does by itself: a BIN file's registers, and a place for a last RET."""
    unit = main.layout.unit
    assert entry.section
    has_stack = any(segment.combine == "stack" for segment in unit.segments)
    if unit.stack_in_group and not has_stack:
        main.line = main.entry_line
        segments.reserve_stack(main, None)
    setup = ["push cs", "pop ds", "push cs", "pop es", *_presets(main)] if is_bin else []
    finish = []
    if main.dialect.loose and _ends_with_return(unit.statements, entry):
        setup += ["push cs", *procedures.within_8086(main, f"push offset {_FINISH}")]
        if setup[-1] == "push ax":
            setup.append("mov ax, 0")
    if setup:
        finish = [f"{_FINISH}:", "hlt", "mov ax, 4C00h", "int 21h"]
        lines = [*finish, f"{_START}:", *setup, f"jmp {_ENTRY}"]
        _insert(main, len(unit.statements), entry.section, entry.line or main.line, *lines)
        unit.entry = main.globals.names[_START]
        unit.added_hlt = main.globals.names[_FINISH]


def _ends_with_return(statements: list[Statement], entry: Name) -> bool:
    """Whether the main code has a RET, and has neither saved the PSP for it nor asked to exit."""
    instructions = [each for each in statements if isinstance(each, Instruction)]
    if any(each.mnemonic == "mov" and _selects_exit(each) for each in instructions):
        return False
    labels = (at for at, each in enumerate(statements) if isinstance(each, Label))
    start = next(at for at in labels if getattr(statements[at], "name", None) is entry)
    for statement in statements[start:]:
        if isinstance(statement, Instruction):
            if statement.data == b"\x1e" or statement.mnemonic == "hlt":  # PUSH DS
                return False
            if statement.mnemonic in ("ret", "retf"):
                return True
    return False


def _selects_exit(move: Instruction) -> bool:
    values = [operand.value for operand in move.operands if isinstance(operand, Constant)]
    if len(values) != 2 or len(values[0].registers) != 1:
        return False
    shift = {"ah": 0, "ax": 8}.get(values[0].registers[0][0])
    return shift is not None and values[1].number >> shift == _DOS_EXIT
