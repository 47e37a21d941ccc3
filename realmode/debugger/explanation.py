"""One sentence on what the next instruction will do, with the values that it will do it to."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence

from asm.x86.forms import CONDITIONS
from emu.memory import linear
from realmode.analysis import flow, registers, values
from realmode.analysis.instructions import INT_SIZE, decode_at, effects, int_before
from realmode.analysis.instructions.instruction import MemoryOperand, Operand, size_of
from realmode.analysis.values import Base, signed
from realmode.computer.computer import Computer
from realmode.debugger.places import Place, peek, variable_name_at
from realmode.language import manual
from video.cp437 import to_text

_LONGEST_TEXT = 50
_ARITHMETIC: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "add": ("Adds {1} to {0}", operator.add),
    "adc": ("Adds {1} and the carry ({carry}) to {0}", operator.add),
    "inc": ("Adds 1 to {0}", operator.add),
    "sub": ("Subtracts {1} from {0}", operator.sub),
    "sbb": ("Subtracts {1} and the borrow ({carry}) from {0}", operator.sub),
    "dec": ("Subtracts 1 from {0}", operator.sub),
    "neg": ("Changes the sign of {0}", lambda value, _: -value),
}
_BITWISE: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "and": ("Keeps the bits of {0} that are also in {1}", operator.and_),
    "or": ("Sets in {0} the bits of {1}", operator.or_),
    "xor": ("Flips in {0} the bits of {1}", operator.xor),
    "not": ("Flips every bit of {0}", lambda value, _: ~value),
}
_SHIFTS = {
    "shl": "Shifts {} left", "sal": "Shifts {} left", "shr": "Shifts {} right",
    "sar": "Shifts {}, with its sign, right", "rol": "Rotates {} left", "ror": "Rotates {} right",
}  # fmt: skip
_SERVERS = {0x20: "DOS", 0x21: "DOS", 0x33: "the mouse driver"}
_HAVE_FUNCTIONS = 0x10, 0x13, 0x14, 0x15, 0x16, 0x17, 0x1A, 0x21, 0x33, 0x67
# By vector and AH, the base in which a service's arguments read best.
_ARGUMENT_BASES: dict[tuple[int, int], Base] = {
    (0x21, 0x02): "characters", (0x21, 0x06): "characters", (0x21, 0x65): "characters",
    (0x10, 0x09): "characters", (0x10, 0x0A): "characters", (0x10, 0x0E): "characters",
    (0x16, 0x05): "characters", (0x10, 0x00): "hexadecimal", (0x21, 0x6C): "hexadecimal",
}  # fmt: skip
_FAST_OUTPUT = 0x29  # takes a character whatever AH is
_RELATIONS: dict[int, tuple[str, Callable[[int, int], bool]]] = {
    2: ("below", operator.lt), 3: ("not below", operator.ge),
    4: ("equal to", operator.eq), 5: ("not equal to", operator.ne),
    6: ("not above", operator.le), 7: ("above", operator.gt),
    12: ("less than", operator.lt), 13: ("not less than", operator.ge),
    14: ("not greater than", operator.le), 15: ("greater than", operator.gt),
}  # fmt: skip


def explain(
    computer: Computer, slots: Sequence[tuple[str, Place]] = (), base: Base | None = None
) -> str:
    """`slots` name the procedure's parameters and locals. The usual `base` is the line's own."""
    return _Explainer(computer, slots, base).sentence()


class _Explainer:
    def __init__(
        self, computer: Computer, slots: Sequence[tuple[str, Place]], base: Base | None
    ) -> None:
        self._base = None if base == "characters" else base
        self._computer = computer
        self._source = computer.source
        self._regs = regs = computer.machine.regs
        self._ram = computer.machine.memory.ram
        self._slots = slots
        self._instruction = it = decode_at(self._ram, regs.cs, regs.ip)
        self._bits = 8 * (size_of(it.operands[0]) if it.operands else 0) or 16
        self._line = self._text_at(linear(regs.cs, regs.ip))

    def sentence(self) -> str:
        it, name = self._instruction, self._instruction.mnemonic
        span = self._source.span_at(linear(self._regs.cs, self._regs.ip))
        if span and not span.is_code:
            return "The processor is about to run data as if it were an instruction."
        if name[0] == "j" and name[1:] in CONDITIONS:
            return self._conditional_jump(CONDITIONS[name[1:]])
        if not all(hasattr(self._regs, each) for each in it.operands if isinstance(each, str)):
            return self._in_general()
        for names, method in (
            (("mov", "movzx", "movsx"), self._move),
            ((*_ARITHMETIC, *_BITWISE), self._calculation),
            (_SHIFTS, self._shift),
            (("mul", "imul"), self._product),
            (("div", "idiv"), self._quotient),
            (("loop", "loope", "loopne", "jcxz"), self._loop),
        ):
            if name in names:
                return method()
        if it.is_string:
            return self._string()
        own: Callable[[], str] = getattr(self, f"_do_{name}", self._in_general)
        return own()

    def _in_general(self) -> str:
        article = manual.instructions().get(self._instruction.mnemonic)
        return article.text if article else "These bytes are no instruction that a program uses."

    # Operands

    def _text_at(self, address: int) -> str:
        span = self._source.span_at(address)
        return span.location.statement if span else ""

    def _flag(self, name: str) -> int:
        return registers.read(self._regs, name)

    def _value(self, operand: Operand) -> int:
        if isinstance(operand, MemoryOperand):
            data = peek(self._computer, operand.address(self._regs), operand.size or 2)
            return int.from_bytes(data, "little")
        return operand if isinstance(operand, int) else int(getattr(self._regs, operand))

    def _number(
        self, value: int, bits: int = 0, style: Base | None = None, bare: bool = False
    ) -> str:
        """In the chosen base, else in the style, else in the line's own base.

        A `bare` number is one that the line has, so it is also given as it stands there.
        """
        bits = bits or self._bits
        value &= (1 << bits) - 1
        if self._base and bare and style == "binary":
            style = None
        base = values.base_like(self._line, value, bits, style)
        text = values.literal(value, bits, base)
        if base == "characters" and not bare:
            return f"{self._count(value, bits)}, {text}"
        if not self._base or (style == "hexadecimal" and not bare):  # which a segment always is
            return text
        chosen = self._count(value, bits)
        if bare:
            is_written = base != "unsigned" or text in re.findall(r"\w+", self._line)
            return chosen if text == chosen or not is_written else f"{text} = {chosen}"
        return f"{chosen} = {text}" if text[0] == "-" and text != chosen else chosen

    def _count(self, value: int, bits: int = 16) -> str:
        """In the chosen base, or else in decimal. One digit is the same in hexadecimal."""
        if not self._base or (self._base == "hexadecimal" and 0 <= value <= 9):
            return str(value)
        text = values.literal(value, bits, self._base)
        return f"{text} = {value}" if value < 0 and self._base != "signed" else text

    def _address_name(self, address: int) -> str | None:
        for name, place in self._slots:
            if 0 <= (distance := address - place.address) < place.size:
                return f"{name}+{distance}" if distance else name
        return variable_name_at(self._source, address)

    def _name(self, operand: Operand) -> str:
        if not isinstance(operand, MemoryOperand):
            return operand.upper() if isinstance(operand, str) else self._number(operand)
        regs = self._regs
        place = f"{getattr(regs, operand.segment):04X}:{operand.offset(regs):04X}"
        return self._address_name(operand.address(regs)) or f"the memory at {place}"

    def _describe(self, operand: Operand, style: Base | None = None) -> str:
        """Such as "AX (5)"."""
        if isinstance(operand, int):
            return self._number(operand, style=style, bare=True)
        value = self._number(self._value(operand), 8 * size_of(operand), style)
        return f"{self._name(operand)} ({value})"

    def _code_name(self, address: int) -> str:
        line = self._source.line_of(address)
        if symbol := self._source.symbol_starting_at(address):
            return symbol.name.rpartition(".")[2] if line else symbol.name
        return f"line {line.line}" if line else f"address {address:05X}h"

    def _target(self) -> str:
        it, regs = self._instruction, self._regs
        address = it.destination(regs.cs)
        if address is None:
            pointer = self._value(it.operands[0])
            address = linear(pointer >> 16 if it.is_far else regs.cs, pointer)
        return self._code_name(address)

    def _on_stack(self, index: int) -> int:
        return self._value(MemoryOperand("ss", "sp", "", 1, 2 * index, 2))

    # Instructions

    def _move(self) -> str:
        target, source = self._instruction.operands
        if isinstance(source, int):
            value = self._as_address(source) or self._describe(source)
            return f"Puts {value} into {self._name(target)}."
        style: Base | None = "hexadecimal" if target in ("ds", "es", "ss") else None
        return f"Copies {self._describe(source, style)} into {self._name(target)}."

    def _as_address(self, number: int) -> str:
        """The number in words if the line wrote it as the name of a place, and otherwise ""."""
        for word in re.findall(r"[\w@$?.]+", self._line.partition(",")[2]):
            symbol = self._source.find(word)
            if word.lower() == "@data":
                return f"the address of the variables' segment ({number:04X}h)"
            if symbol and symbol.kind != "constant":
                is_segment = symbol.kind == "segment"
                if number == (self._source.segment_of(symbol) if is_segment else symbol.offset):
                    return f"the address of {symbol.name} ({number:04X}h)"
        return ""

    def _do_lea(self) -> str:
        target, place = self._instruction.operands
        assert isinstance(place, MemoryOperand)
        address = f"{place.offset(self._regs):04X}h"
        if name := self._address_name(place.address(self._regs)):
            address = f"of {name} ({address})"
        return f"Puts the address {address} into {self._name(target)}."

    def _do_xchg(self) -> str:
        return "Swaps {} and {}.".format(*map(self._describe, self._instruction.operands))

    def _calculation(self) -> str:
        name, operands = self._instruction.mnemonic, self._instruction.operands
        if name in ("xor", "sub") and operands[0] == operands[1]:
            return f"Sets {self._name(operands[0])} to 0."
        form, function = (_ARITHMETIC | _BITWISE)[name]
        style: Base | None = "binary" if name in _BITWISE else "signed" if name == "neg" else None
        first, second = (*map(self._value, operands), 1)[:2]
        carry = self._flag("cf") if "cf" in self._instruction.read_flags else 0
        result = function(first, second + carry)
        said = form.format(*(self._describe(each, style) for each in operands), carry=carry)
        said += f", giving {self._number(result, style=style)}"
        if style or result >> self._bits == 0 or values.has_negative_number(self._line):
            return f"{said}."
        if result < 0:
            return f"{said}, which is {signed(result, self._bits)} as a signed number."
        whole = self._count(result, self._bits + 4)
        return f"{said}, since {whole} does not fit in {self._bits} bits."

    def _shift(self) -> str:
        target, by = self._instruction.operands
        name, bits = self._instruction.mnemonic, self._bits
        value, count = self._value(target), self._value(by) % 32
        turn = count % bits if name == "rol" else -count % bits
        result = {
            "shr": value >> count,
            "sar": signed(value, bits) >> count,
            **dict.fromkeys(("shl", "sal"), value << count),
            **dict.fromkeys(("rol", "ror"), value << turn | value >> bits - turn),
        }[name]
        style: Base | None = "signed" if name == "sar" else "binary" if name[0] == "r" else None
        said = _SHIFTS[name].format(self._describe(target, style))
        return f"{said} by {count}, giving {self._number(result, style=style)}."

    def _factors(self, operands: Sequence[Operand]) -> tuple[list[int], Base | None]:
        numbers = [self._value(each) for each in operands]
        if self._instruction.mnemonic in ("imul", "idiv"):
            return [signed(each, self._bits) for each in numbers], "signed"
        return numbers, None

    def _product(self) -> str:
        operands, bits = self._instruction.operands, self._bits
        factors, place = operands[-2:], self._name(operands[0])
        if len(operands) == 1:
            factors = effects.ACCUMULATORS[bits // 8], operands[0]
            place, bits = {8: "AX", 16: "DX:AX", 32: "EDX:EAX"}[bits], 2 * bits
        (first, second), style = self._factors(factors)
        left, right = (self._describe(each, style) for each in factors)
        product = self._number(first * second, bits, style)
        return f"Multiplies {left} by {right}, giving {product} in {place}."

    def _quotient(self) -> str:
        bits, (source,) = self._bits, self._instruction.operands
        high, low = {8: ("ah", "al"), 16: ("dx", "ax"), 32: ("edx", "eax")}[bits]
        (upper, divisor), style = self._factors((high, source))
        dividend = upper << bits | self._value(low)
        pair = "AX" if bits == 8 else f"{high}:{low}".upper()
        said = f"Divides {pair} ({self._count(dividend, 2 * bits)})"
        said += f" by {self._name(source)} ({self._count(divisor, bits)})"
        if divisor == 0:
            return f"{said}, which is a divide error."
        quotient = abs(dividend) // abs(divisor) * (-1 if dividend * divisor < 0 else 1)
        if quotient != (signed(quotient, bits) if style else quotient % (1 << bits)):
            return f"{said}, which is a divide error: {quotient} does not fit in {low.upper()}."
        rest = dividend - quotient * divisor
        said += f", giving {self._count(quotient, bits)} in {low.upper()}"
        return f"{said} and the remainder {self._count(rest, bits)} in {high.upper()}."

    def _do_cmp(self) -> str:
        first, second = self._instruction.operands
        left, right = (self._value(each) % (1 << self._bits) for each in (first, second))
        said = f"Compares {self._describe(first)} with {self._describe(second)}"
        if left == right:
            return f"{said}: they are equal, so ZF becomes 1."
        is_less = signed(left, self._bits) < signed(right, self._bits)
        if is_less == (left < right):
            return f"{said}: the first is {'smaller' if is_less else 'larger'}."
        without, with_sign = ("larger", "smaller") if is_less else ("smaller", "larger")
        said += f": the first is {without} as an unsigned number"
        return f"{said}, but {with_sign} as a signed one."

    def _do_test(self) -> str:
        first, second = self._instruction.operands
        shared = self._value(first) & self._value(second)
        if first == second:
            return f"Tests {self._describe(first)} for zero, so ZF becomes {int(not shared)}."
        value, mask = (self._describe(each, "binary") for each in (first, second))
        said = f"Tests {value} for the bits of {mask}"
        return f"{said}: it has {'some' if shared else 'none'}, so ZF becomes {int(not shared)}."

    def _conditional_jump(self, code: int) -> str:
        tested = effects.TESTED[code // 2].split()
        is_taken = flow.is_taken(self._instruction, self._regs)
        fact = code if is_taken else code ^ 1
        flags = ", ".join(f"{name.upper()} = {self._flag(name)}" for name in tested)
        said = f"Will {'' if is_taken else 'not '}jump to {self._target()}, because"
        if reason := self._comparison(fact):
            return f"{said} {reason} ({flags})."
        return f"{said} {flags}: {manual.CONDITION_TEXTS[fact][0]}."

    def _comparison(self, fact: int) -> str:
        """What the CMP above found, if the flags are still the ones that it would leave."""
        regs, it = self._regs, self._instruction
        while it.flow == "branch" and (
            span := self._source.span_at(linear(regs.cs, it.offset - 1))
        ):
            it = decode_at(self._ram, regs.cs, span.offset)
        if it.mnemonic != "cmp" or fact not in _RELATIONS:
            return ""
        self._bits = 8 * size_of(it.operands[0])
        self._line = self._text_at(linear(regs.cs, it.offset))
        left, right = (self._value(each) % (1 << self._bits) for each in it.operands)
        if (left == right, left < right) != (self._flag("zf"), self._flag("cf")):
            return ""
        style: Base | None = "signed" if fact >= CONDITIONS["l"] else None
        if style:
            left, right = signed(left, self._bits), signed(right, self._bits)
        words, relation = _RELATIONS[fact]
        first, second = (self._describe(each, style) for each in it.operands)
        return f"{first} is {words} {second}" if relation(left, right) else ""

    def _loop(self) -> str:
        name, count = self._instruction.mnemonic, self._regs.cx
        if name == "jcxz":
            said = f"Will {'not ' if count else ''}jump to {self._target()}"
            return f"{said}, because CX is {self._count(count)}."
        left, zero = count - 1 & 0xFFFF, self._flag("zf")
        said = f"Counts CX down from {self._count(count)} to {self._count(left)}"
        if not left:
            return f"{said}, so the loop ends."
        if name != "loop" and zero != (name == "loope"):
            return f"{said}, but ZF = {zero}, so the loop ends."
        return f"{said}, which is not 0, so it jumps to {self._target()}."

    def _do_jmp(self) -> str:
        return f"Jumps to {self._target()}."

    def _do_call(self) -> str:
        back = f"{self._instruction.following:04X}h"
        return f"Calls {self._target()}, and pushes {back} as the address to return to."

    def _do_ret(self) -> str:
        offset = self._on_stack(0)
        segment = self._regs.cs if self._instruction.mnemonic == "ret" else self._on_stack(1)
        address = linear(segment, offset)
        line = self._source.line_of(address)
        if not line and int_before(self._ram, address >> 4, address % 16 + INT_SIZE) == 0x20:
            return "Returns to DOS, which ends the program."
        said = f"Returns to the address on top of the stack, {offset:04X}h"
        if line:
            said += f", which is line {line.line}"
        elif self._source.spans:
            said += ", which is no line of the program"
        dropped = self._instruction.immediate
        return f"{said}, and drops {dropped} bytes." if dropped else f"{said}."

    _do_retf = _do_ret

    @property
    def _new_sp(self) -> str:
        return f"{self._regs.sp + self._instruction.stack_change & 0xFFFF:04X}h"

    def _do_push(self) -> str:
        value = self._describe(self._instruction.operands[0])
        return f"Pushes {value} on the stack, and SP goes down to {self._new_sp}."

    def _do_pop(self) -> str:
        value = self._number(self._on_stack(0) | self._on_stack(1) << 16)
        target = self._name(self._instruction.operands[0])
        said = f"Pops the top of the stack ({value}) into {target}"
        return f"{said}, and SP goes up to {self._new_sp}."

    def _port(self, operand: Operand) -> str:
        number = self._value(operand)
        port = self._computer.machine.ports.table.get(number)
        return f"port {number:02X}h" + (f" ({port.name})" if port else "")

    def _do_in(self) -> str:
        target, port = self._instruction.operands
        return f"Reads {self._port(port)} into {self._name(target)}."

    def _do_out(self) -> str:
        port, source = self._instruction.operands
        return f"Writes {self._describe(source, 'binary')} to {self._port(port)}."

    def _string(self) -> str:
        it = self._instruction
        first, second = it.operands
        if it.repeats and not self._regs.cx:
            return "Does nothing, because CX is 0."
        compares = it.mnemonic.startswith(("cmps", "scas"))
        if compares:
            said = f"Compares {self._describe(first)} with {self._describe(second)}"
        elif "dx" in it.operands:
            return self._in_general()
        else:
            said = f"Copies {self._describe(second)} into {self._name(first)}"
        moved = " and ".join(
            each.base.upper() for each in it.operands if isinstance(each, MemoryOperand)
        )
        said += f", and moves {moved} {'back' if self._flag('df') else 'on'}"
        count = ("at most " if compares else "") + self._count(self._regs.cx)
        return f"{said}: {count} times, as CX says." if it.repeats else f"{said}."

    def _do_int(self) -> str:
        regs, vector = self._regs, self._instruction.immediate or 0
        interrupts = self._computer.machine.interrupts
        if interrupts.is_hooked(vector):
            handler = self._code_name(linear(*interrupts.get_vector(vector)))
            return f"Calls the handler of interrupt {vector:02X}h, at {handler}."
        article = manual.service(vector, regs.ah, regs.al)
        if article is None or (not article.selector and vector in _HAVE_FUNCTIONS):
            return f"Calls interrupt {vector:02X}h, which has no usual service {regs.ah:02X}h."
        wish = article.title[0].lower() + article.title[1:]
        said = f"Asks {_SERVERS.get(vector, 'the BIOS')} to {wish}"
        said += f", because {article.selector}" if article.selector else ""
        if (vector, regs.ah) == (0x21, 0x09):
            text = peek(self._computer, linear(regs.ds, regs.dx), _LONGEST_TEXT).partition(b"$")
            shown = to_text(text[0].replace(b"\r\n", b" ").strip())
            return f"{said}. At DS:DX is “{shown}{'' if text[1] else '…'}”."
        style = "characters" if vector == _FAST_OUTPUT else _ARGUMENT_BASES.get((vector, regs.ah))
        self._line = ""  # the INT's number says nothing of how to show its arguments
        names = dict.fromkeys(re.findall(r"\b(?:[A-D][XHL]|[SD]I|BP)\b", article.takes))
        styles = (None if style == "characters" and name[1] != "L" else style for name in names)
        given = ", ".join(map(self._describe, map(str.lower, names), styles))
        return f"{said}. It is given {given}." if given else f"{said}."
