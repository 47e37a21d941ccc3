"""PROC with its parameters, locals, prologue and epilogue; PROTO and INVOKE."""

from typing import NamedTuple

from asm.errors import SourceError
from asm.expressions import Constant, Node, check_complexity
from asm.masm.expression import expression, number
from asm.masm.lexer import split_arguments
from asm.masm.module import Definer, Directive, Module, required_name
from asm.masm.names import LANGUAGES, declare_extern, parse_type
from asm.model import FAR, NEAR, TYPES, WORD, Name, Scope, Type, Value
from asm.statements import Label
from asm.tokens import Cursor, is_name
from asm.x86.instruction import Instruction
from asm.x86.registers import REGISTER_SIZES, REGISTERS

_LEFT_TO_RIGHT = ("pascal", "basic", "fortran")
_CALLEE_POPS = (*_LEFT_TO_RIGHT, "stdcall")
_VISIBILITIES = ("public", "private", "export")


class FrameSlot(NamedTuple):
    """A parameter or a local variable."""

    word: str
    at: int
    type: Type
    elements: int = 1
    is_packed: bool = False  # TASM does not round the size up where a count is given

    @property
    def size(self) -> int:
        size = self.type.size * self.elements
        return size if self.is_packed else size + size % 2


class Signature:
    def __init__(self, distance: Type, language: str) -> None:
        self.distance = distance
        self.language = language
        self.parameters: list[FrameSlot] = []
        self.takes_more = False  # VARARG
        self.saved: list[str] = []

    @property
    def popped_by_callee(self) -> bool:
        return self.language in _CALLEE_POPS and not self.takes_more


class Procedure:
    def __init__(self, name: Name, signature: Signature, outer: Scope, automatic: bool) -> None:
        self.name = name
        self.signature = signature
        self.outer = outer
        self.automatic = automatic  # without a language, TASM leaves the frame to the programmer
        self.parameter_bytes = 0
        self.local_bytes = 0
        self.has_begun = False

    @property
    def has_frame(self) -> bool:
        return bool(self.parameter_bytes or self.local_bytes or self.signature.takes_more)


def _signature(module: Module, cursor: Cursor) -> Signature:
    signature = Signature(module.procedure_type, module.language)
    while cursor.peek() != ":" or cursor.key != "c":
        if cursor.key in ("near", "far"):
            signature.distance = TYPES[cursor.key]
        elif cursor.key in LANGUAGES:
            signature.language = "" if cursor.key == "nolanguage" else cursor.key
        elif cursor.key not in _VISIBILITIES:
            break
        cursor.take()
    if cursor.accept("uses"):
        signature.saved = _registers(cursor)
    cursor.accept(",")
    signature.parameters = _slots(module, cursor, signature)
    return signature


def _registers(cursor: Cursor) -> list[str]:
    registers = []
    while cursor.key in REGISTERS:
        registers.append(cursor.take())
        if cursor.peek() in REGISTERS:
            cursor.accept(",")
    return registers


def _slots(module: Module, cursor: Cursor, signature: Signature) -> list[FrameSlot]:
    """slot = [name] ["[" count "]"] [":" type [":" count]]"""
    slots = []
    while cursor.key not in ("", "=", "returns"):
        at = cursor.at
        word = "" if cursor.key == ":" else cursor.name()
        elements, type = None, WORD
        if cursor.accept("["):
            elements = number(module, cursor)
            cursor.expect("]")
        if cursor.accept(":"):
            if cursor.accept("vararg"):
                signature.takes_more, elements = True, 0
            else:
                type = parse_type(module, cursor)
        if cursor.accept(":"):
            elements = number(module, cursor)
        is_packed = elements is not None and module.dialect.name == "tasm"
        slots.append(FrameSlot(word, at, type, 1 if elements is None else elements, is_packed))
        if not cursor.accept(","):
            break
    return slots


def _define_slot(module: Module, slot: FrameSlot, offset: int) -> None:
    name = module.constant(slot.word, Value(), slot.at, local=True)
    name.count = name.first_count = slot.elements
    name.value = Value(offset, None, slot.type, True, name, (("bp", 1),))
    _keep_after_endp(module, slot.word, name)


def _keep_after_endp(module: Module, word: str, name: Name) -> None:
    """In TASM, only a name with the prefix of LOCALS ends with its procedure."""
    if module.dialect.name == "tasm" and not word.startswith(module.local_prefix):
        module.fallbacks.names[module.key(word)] = name


def _define_parameters(module: Module, procedure: Procedure, slots: list[FrameSlot]) -> None:
    signature = procedure.signature
    for slot in reversed(slots) if signature.language in _LEFT_TO_RIGHT else slots:
        _define_slot(module, slot, 2 + signature.distance.size + procedure.parameter_bytes)
        procedure.parameter_bytes += slot.size


def _proc(module: Module, cursor: Cursor, name_at: int | None) -> None:
    word = required_name(cursor, name_at)
    check_complexity(len(module.procedures), 0, 0)
    begin_body(module)
    cursor.accept(":")
    signature = _signature(module, cursor)
    try:
        name = module.place(word, "procedure", name_at, signature.distance)
    except SourceError as problem:  # go on, so that its ENDP is not a second mistake
        module.layout.report.error(problem, module.line)
        name = Name(word, "procedure", module.line)
    automatic = bool(signature.language) or module.dialect.name != "tasm"
    procedure = Procedure(name, signature, module.scope, automatic and module.makes_frames)
    module.signatures[module.key(word)] = signature
    module.procedures.append(procedure)
    module.scope = Scope(module.scope, f"{word}.")
    _define_parameters(module, procedure, signature.parameters)
    _results(module, cursor, procedure)


def _endp(module: Module, cursor: Cursor, name_at: int | None) -> None:
    if not module.procedures:
        is_taken = module.mode.ideal and name_at is None  # by TASM 4.1, without a word
        (module.warn if is_taken else module.tolerate)("this ENDP has no PROC to end")
        return
    name = close(module)
    if name_at is not None and cursor.keys[name_at] != module.key(name.name):
        module.tolerate(f"the procedure that ends here is '{name.name}'", name_at)


def close(module: Module) -> Name:
    procedure = module.procedures.pop()
    module.scope = procedure.outer
    procedure.name.end = Name("", "label", module.line)
    module.emit(Label(procedure.name.end))
    return procedure.name


def _head(module: Module, directive: str) -> Procedure:
    if not module.procedures or (
        module.procedures[-1].has_begun and module.procedures[-1].automatic
    ):
        raise SourceError(f"{directive} belongs right after PROC")
    return module.procedures[-1]


def _total(module: Module, cursor: Cursor, size: int) -> None:
    """TASM's `= name` after a list of arguments or locals."""
    if cursor.accept("="):
        at, word = cursor.at, cursor.name()
        _keep_after_endp(module, word, module.constant(word, Value(size), at, local=True))


def _arg(module: Module, cursor: Cursor) -> None:
    procedure = _head(module, "ARG")
    signature = procedure.signature
    procedure.automatic &= bool(signature.language)
    slots = _slots(module, cursor, signature)
    signature.parameters += slots
    _define_parameters(module, procedure, slots)
    _results(module, cursor, procedure)


def _results(module: Module, cursor: Cursor, procedure: Procedure) -> None:
    """What TASM lets follow the arguments: `= size`, and RETURNS with those that are not popped."""
    _total(module, cursor, popped := procedure.parameter_bytes)
    if cursor.accept("returns"):
        _define_parameters(module, procedure, _slots(module, cursor, procedure.signature))
        procedure.parameter_bytes = popped


def _local(module: Module, cursor: Cursor) -> None:
    procedure = _head(module, "LOCAL")
    for slot in _slots(module, cursor, procedure.signature):
        procedure.local_bytes += slot.size
        _define_slot(module, slot, -procedure.local_bytes)
    _total(module, cursor, procedure.local_bytes)


def _uses(module: Module, cursor: Cursor) -> None:
    _head(module, "USES").signature.saved += _registers(cursor)


def begin_body(module: Module) -> None:
    """Writes the prologue, which has to wait until all the locals are known."""
    if not module.procedures or module.procedures[-1].has_begun:
        return
    procedure = module.procedures[-1]
    procedure.has_begun = True
    saved = procedure.signature.saved
    line, module.line = module.line, procedure.name.line or module.line
    if procedure.automatic:
        if procedure.has_frame:
            module.generate("push bp", "mov bp, sp")
        if procedure.local_bytes:
            module.generate(f"sub sp, {procedure.local_bytes}t")
        module.generate(*(f"push {register}" for register in saved))
    elif saved and module.makes_frames:
        module.warn("in TASM, USES has no effect without a language, such as C or PASCAL")
    module.line = line


def leave(module: Module, mnemonic: str, operands: list[Node]) -> tuple[str, list[Node]]:
    """Writes the epilogue before a RET or an IRET, and gives the instruction that it stands for.

    TASM writes none before a RET with a number, and only MASM 6 writes one before an IRET.
    """
    if not module.procedures:
        return mnemonic, operands
    is_tasm = module.dialect.name == "tasm"
    procedure = module.procedures[-1]
    if mnemonic == "iret" and (is_tasm or _leaves_as_masm_5(module, procedure)):
        return mnemonic, operands
    signature = procedure.signature
    if procedure.automatic and not (is_tasm and operands):
        module.generate(*(f"pop {register}" for register in reversed(signature.saved)))
        if procedure.local_bytes:
            module.generate("mov sp, bp")
        if procedure.has_frame:
            module.generate("pop bp")
        if signature.popped_by_callee and procedure.parameter_bytes and not operands:
            operands = [Constant(Value(procedure.parameter_bytes))]
    if mnemonic == "iret":
        return mnemonic, []
    return "retf" if signature.distance is FAR else "ret", operands


def _leaves_as_masm_5(module: Module, procedure: Procedure) -> bool:
    """Where it could be either MASM, a POP before the IRET shows that none is written for it."""
    if not module.mode.may_be_masm_5():
        return False
    has_prologue = procedure.automatic and (procedure.signature.saved or procedure.has_frame)
    if module.dialect.version == 5 or not has_prologue:
        return True
    last = module.layout.unit.statements[-1]
    pops = isinstance(last, Instruction) and last.mnemonic in ("pop", "leave")
    choice = "does not, as in MASM 5" if pops else "does, as in MASM 6"
    module.warn(f"only MASM 6 pops before IRET what the PROC has pushed. This build {choice}")
    return pops


def _proto(module: Module, cursor: Cursor, name_at: int | None) -> None:
    word = required_name(cursor, name_at)
    signature = module.signatures[module.key(word)] = _signature(module, cursor)
    declare_extern(module, word, signature.distance)


def _invoke(module: Module, cursor: Cursor) -> None:
    at = cursor.at
    target, *arguments = split_arguments(cursor.rest()) or [""]
    signature = module.signatures.get(module.key(target))
    if signature is None:
        raise SourceError(f"INVOKE needs a PROC or PROTO for '{target}' above it", at)
    sizes = [slot.type.size for slot in signature.parameters if slot.elements]
    if len(arguments) < len(sizes) or (len(arguments) > len(sizes) and not signature.takes_more):
        raise SourceError(f"'{target}' takes {len(sizes)} arguments, not {len(arguments)}", at)
    _call(module, target, signature, arguments, sizes)


def call_with_arguments(module: Module, cursor: Cursor) -> bool:
    """TASM's `CALL name language, arguments`. Tells whether the line is one."""
    if not is_name(cursor.key) or cursor.peek() not in (",", *LANGUAGES):
        return False
    if cursor.key in ("near", "far", "short") or cursor.keys[cursor.at + 1 :][:2] == [",", ""]:
        return False
    target = cursor.take()
    known = module.signatures.get(module.key(target))
    language = cursor.take().lower() if cursor.key != "," else (known or module).language
    if not language:
        raise SourceError("CALL takes arguments only with a language, such as C", cursor.at)
    cursor.accept(",")
    _call(module, target, Signature(NEAR, language), split_arguments(cursor.rest()), [])
    return True


def _call(
    module: Module, target: str, signature: Signature, arguments: list[str], sizes: list[int]
) -> None:
    pairs = list(zip(arguments, sizes + [0] * len(arguments), strict=False))
    pushed = 0
    ax_is_lost = False
    for argument, size in pairs if signature.language in _LEFT_TO_RIGHT else reversed(pairs):
        if ax_is_lost and argument.lower() in ("ax", "al", "ah", "eax"):
            raise SourceError(f"{argument.upper()} is overwritten while another argument is pushed")
        lines, size = _pushes(module, argument, size)
        lines = [each for line in lines for each in within_8086(module, line)]
        ax_is_lost |= not all(line.startswith("push") for line in lines)
        module.generate(*lines)
        pushed += size
    module.generate(f"call {target}")
    if pushed and not signature.popped_by_callee:
        module.generate(f"add sp, {pushed}t")


def within_8086(module: Module, line: str) -> list[str]:
    """A line of ours, with the PUSH of a constant done through AX if that is called for."""
    dialect, operand = module.dialect, line.removeprefix("push ")
    is_chosen = dialect.strict and dialect.name == "masm" and module.mode.cpu < 186
    if operand == line or not (dialect.cpu == 86 or is_chosen):
        return [line]
    value = module.value_if_known(
        expression(module, module.tokenize(module.line.rewritten(operand)))
    )
    if value and (value.memory or value.registers):
        return [line]
    return [f"mov ax, {operand}", "push ax"]


def _pushes(module: Module, argument: str, wanted: int) -> tuple[list[str], int]:
    """The lines that push one argument, and how many bytes they push."""
    if "::" in argument:
        return [f"push {half}" for half in argument.split("::")], 4
    cursor = module.tokenize(module.line.rewritten(argument))
    is_address = cursor.accept("addr")
    value = module.value_if_known(expression(module, cursor)) or Value()
    if is_address:
        place = argument[4:]
        if value.registers:
            segment = "ss" if ("bp", 1) in value.registers else "ds"
            lines = [f"push {value.override or segment}", f"lea ax, {place}", "push ax"]
        else:
            lines = [f"push seg {place}", f"push offset {place}"]
        return (lines, 4) if wanted == 4 else (lines[1:], 2)
    register = "" if value.memory or not value.registers else value.registers[0][0]
    own = REGISTER_SIZES[register] if register else 0
    own = value.type.size if value.memory and value.type else own
    size = max(wanted or own, 2)
    if own > size or (1 < own < size):
        raise SourceError(f"'{argument}' has {own} bytes, but its parameter has {wanted}")
    if own == 1:
        if wanted == 1 and register.endswith("l"):
            return [f"push {register[0]}x"], 2
        if wanted == 1:
            return [f"mov al, {argument}", "push ax"], 2
        extend = "cbw" if value.type is TYPES["sbyte"] else "mov ah, 0"
        return [f"mov al, {argument}", extend, *["push 0"] * (size // 2 - 1), "push ax"], size
    if register or size == 2:
        return [f"push {argument}"], size
    offsets = reversed(range(0, size, 2))
    if value.memory:
        return [f"push word ptr ({argument}) + {offset}t" for offset in offsets], size + size % 2
    return [f"push lowword (({argument}) shr {offset * 8}t)" for offset in offsets], size


DEFINERS: dict[str, Definer] = {"proc": _proc, "endp": _endp, "proto": _proto, "procdesc": _proto}
DIRECTIVES: dict[str, Directive] = {"arg": _arg, "local": _local, "uses": _uses, "invoke": _invoke}
