"""Why a division faulted."""

from __future__ import annotations

from emu.memory import linear
from realmode.analysis import values
from realmode.analysis.instructions.instruction import MemoryOperand, size_of
from realmode.hints.origins import Origins
from realmode.hints.steps import Step
from realmode.hints.watched import WatchedProgram

# By the divisor's bytes: the dividend's upper and lower half, and what extends the sign of that.
HALVES = {1: ("ah", "al", "CBW"), 2: ("dx", "ax", "CWD"), 4: ("edx", "eax", "CDQ")}


def explain(watched: WatchedProgram, origins: Origins | None) -> None:
    step = Step(watched, linear(watched.regs.cs, watched.regs.ip))
    if step.divides:
        watched.hint("divide error", step.address, _reason(watched, step, origins))


def divisor_of(watched: WatchedProgram, step: Step) -> tuple[int, int]:
    """Its value and its size."""
    operand = step.instruction.operands[0]
    size = size_of(operand)
    if not isinstance(operand, MemoryOperand):
        return getattr(watched.regs, str(operand)), size
    address = operand.address(watched.regs)
    return int.from_bytes(watched.ram[address : address + size], "little"), size


def _reason(watched: WatchedProgram, step: Step, origins: Origins | None) -> str:
    divisor, size = divisor_of(watched, step)
    high, low, extend = HALVES[size]
    upper, bits, signed = getattr(watched.regs, high), 8 * size, step.mnemonic == "idiv"
    dividend = upper << bits | getattr(watched.regs, low)
    if signed:
        dividend, divisor = values.signed(dividend, 2 * bits), values.signed(divisor, bits)
    pair = "AX" if size == 1 else f"{high}:{low}".upper()
    operand = step.registers[0].upper() or "its operand"
    division = f"this divides {pair} ({dividend:,}) by {operand} ({divisor:,})"
    if divisor == 0:
        origin = _last_set(watched, origins, step.registers[0])
        return f"{division}.{origin} Test the divisor for 0 first."
    if step.registers[0] == high:
        return f"{division}. {operand} is half of the dividend, so divide by another register."
    quotient = abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)
    clear = extend if signed else f"`mov {high}, 0`"
    held = values.hexadecimal(upper, bits)
    wider = "; if it is, divide by a word" if size == 1 else ""
    return (
        f"{division}, and the quotient, {quotient:,}, does not fit in {low.upper()}."
        f"{_last_set(watched, origins, high)} If {high.upper()} ({held}) is not part"
        f" of your number, do {clear} just before dividing{wider}."
    )


def _last_set(watched: WatchedProgram, origins: Origins | None, register: str) -> str:
    if not (origins and register):
        return ""
    writer = origins.writer(register)
    if writer is None:
        return f" The program has not set {register.upper()} yet." if origins.complete else ""
    return f" {register.upper()} was last set by {watched.quote(writer.address)}."
