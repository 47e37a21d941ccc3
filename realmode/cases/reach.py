"""The instructions of a program, and which of them some path leads to from where a case starts."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from emu.memory import linear
from realmode.analysis.flow import Position, successors, walk
from realmode.analysis.instructions import decode_all
from realmode.analysis.instructions.instruction import DecodedInstruction
from realmode.analysis.registers import pieces
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer

_MOST_STEPS = 100_000
_ENDINGS = {0x20: None, 0x27: None, 0x21: (0x00, 0x31, 0x4C)}  # by vector, the values of AH


class Site(NamedTuple):
    address: int
    instruction: DecodedInstruction
    ah: int | None = None  # where the path has put a constant there


class Reach(NamedTuple):
    reached: list[Site]  # in the order of their addresses
    all: list[Site]  # with those that only a table of jumps or an interrupt leads to


def reach(computer: Computer) -> Reach:
    """The paths start at CS:IP, so the program must not have run yet."""
    source, regs, ram = computer.source, computer.machine.regs, computer.machine.memory.ram
    start: tuple[Position, int | None] = Position(regs.cs, regs.ip), None
    paths = walk(ram, start, partial(_advance, source), partial(_is_code, source), most=_MOST_STEPS)
    reached = [Site(at.address, instruction, ah) for at, instruction, ah in paths]
    reached.sort(key=lambda site: site.address)
    every = {site.address: site.instruction for site in reached}
    for span in filter(lambda span: span.is_code, source.spans):
        address = source.address_of(span)
        for each in decode_all(bytes(ram[address : address + span.size]), span.offset):
            every[linear(source.segment_of(span), each.offset)] = each
    return Reach(reached, [Site(*each) for each in every.items()])


def _advance(
    source: SourceMap, at: Position, instruction: DecodedInstruction, ah: int | None
) -> list[tuple[Position, int | None]]:
    following = Position(at.segment, instruction.following)
    found: list[tuple[Position, int | None]] = []
    for place in successors(instruction, at.segment, into_calls=True):
        if place != following or place.offset == instruction.target:
            found.append((place, ah))
        elif not _ends_the_program(source, instruction, ah, following.address):
            found.append((place, _ah_after(instruction, ah)))
    return found


def _is_code(source: SourceMap, address: int) -> bool:
    """Unnamed bytes among the code are an instruction that was spelt with DB."""
    if not source.spans:
        return 0 <= address - source.base * 16 < len(source.image) + 256
    span, symbol = source.span_at(address), source.symbol_at(address)
    if span is None or span.is_code:
        return span is not None
    if symbol and symbol.kind == "variable" and address < source.address_of(symbol) + symbol.size:
        return False
    return bool(span.data)


def _ends_the_program(
    source: SourceMap, instruction: DecodedInstruction, ah: int | None, following: int
) -> bool:
    if instruction.mnemonic == "hlt":
        return True
    if instruction.mnemonic == "int" and instruction.immediate in _ENDINGS:
        functions = _ENDINGS[instruction.immediate]
        if functions is None or ah in functions:
            return True
    # A call that stands last before a procedure is an exit that we cannot recognise.
    symbol = source.symbol_starting_at(following)
    if symbol and symbol.kind == "procedure":
        return instruction.flow in ("call", "interrupt")
    return False


def _ah_after(instruction: DecodedInstruction, ah: int | None) -> int | None:
    written, constant = instruction.written_registers, instruction.immediate
    if instruction.mnemonic == "mov" and constant is not None and written in (["ah"], ["ax"]):
        return constant if written == ["ah"] else constant >> 8
    is_written = any("ah" in pieces(name) for name in written)
    return None if is_written or instruction.flow in ("call", "interrupt") else ah
