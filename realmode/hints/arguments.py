"""The strings and buffers that a program hands to DOS, looked at just before it takes them."""

from __future__ import annotations

from asm.program import Symbol
from emu.memory import linear
from realmode.hints.watched import WatchedProgram, counted
from realmode.history.recent import KnownPast

_WRITE_STRING, _READ_LINE, _READ = 0x09, 0x0A, 0x3F
_COMMAND_TAIL = range(0x80, 0x83)
_LINE_HEADER = 2  # the room, and the count that DOS fills in
_NOT_TEXT = bytes(code for code in range(0x20) if code not in b"\a\b\t\n\r\x1b")
_POINT_DX = b"\xba", b"\x8d\x16"  # MOV DX and LEA DX, before an offset
_SELECT_WRITE = {b"\xb4\x40", b"\xb8\x00\x40"}  # MOV AH or AX, for a write that takes a length
_NEAR = 5  # instructions
_LEAST_LETTERS = 3
_MOST_SLACK = 16  # bytes


def look(watched: WatchedProgram, past: KnownPast | None) -> None:
    regs = watched.regs
    call, address = linear(regs.cs, regs.ip - 2), linear(regs.ds, regs.dx)
    if not (watched.is_code(call) and watched.holds_source(call)):
        return
    if variable := _missed_variable(watched):
        watched.unloaded("ds", call, variable)
    elif regs.ah == _WRITE_STRING:
        _look_at_string(watched, past, call, address)
    elif variable := watched.variable_at(address):
        if regs.ah == _READ_LINE:
            problem = _line_buffer_problem(watched, variable, address)
        elif regs.ah == _READ and regs.bx == 0:
            problem = _read_buffer_problem(watched, variable, address)
        else:
            problem = None
        if problem:
            watched.hint("buffer", call, problem)


def _missed_variable(watched: WatchedProgram) -> Symbol | None:
    """The variable that DX is the offset of, while DS is as DOS left it."""
    regs = watched.regs
    if not watched.ds_is_unloaded or regs.dx in _COMMAND_TAIL:
        return None
    return next((each for each in watched.source.variables if each.offset == regs.dx), None)


def _look_at_string(
    watched: WatchedProgram, past: KnownPast | None, call: int, address: int
) -> None:
    segment_end = (watched.regs.ds << 4) + 0x10000
    end = watched.ram.find(b"$", address, segment_end)
    end = segment_end if end < 0 else end
    variable = watched.variable_at(address)
    if variable is None:
        is_garbage = _is_garbage(watched.ram[address:end]) and not _is_written_out(
            watched, address, end
        )
        if is_garbage or (watched.is_code(address) and watched.holds_source(address)):
            watched.hint(
                "string",
                call,
                f"INT 21h/09h prints the string at DS:DX, but DX ({watched.regs.dx:04X}h) points at"
                " no string. Load it with `mov dx, offset NAME`; one character is printed with"
                " AH=02h.",
            )
        return
    beyond = watched.end_of(variable)
    if end < beyond:
        return
    rest = watched.ram[beyond:end]
    is_caption = rest.strip(b"\0").isdigit()  # of a number, which has room to spare
    if other := _next_message(watched, beyond, end):
        what = f"`{other.name}` too"
    elif _is_garbage(rest) and not is_caption:
        what = "whatever follows it in memory"
    else:
        return
    from realmode.hints.lost_dollar import overwriter

    place = range(address, beyond + 1)  # the `$` may have a name of its own
    name, advice = f"`{variable.name}`", "Store less, or make room before the `$`."
    if store := overwriter(watched, past, place):
        text = f"this overwrites the `$` that ends {name}, so INT 21h/09h at {watched.line(call)}"
        text = f"{text} prints {what}. {advice}"
        watched.remark("string", store.address, text, moment=store.moment)
    elif b"$" in watched.as_written(address, len(place)):
        text = f"the `$` that ended {name} has been overwritten, so INT 21h/09h prints {what}."
        watched.hint("string", call, f"{text} {advice}")
    else:
        text = f"{name} has no `$` at its end, so INT 21h/09h prints {what}."
        watched.hint("string", call, f"{text} Put a '$' after its last character.")


def _is_written_out(watched: WatchedProgram, start: int, end: int) -> bool:
    """Whether lines of data without a name hold all of it, up to its `$`."""
    source = watched.source
    while start <= end:
        span = source.span_at(start)
        if not span or span.is_code or watched.variable_at(start):
            return False
        start = source.address_of(span) + span.size
    return True


def _is_garbage(text: bytearray) -> bool:
    return len(text.translate(None, _NOT_TEXT)) < len(text)


def _next_message(watched: WatchedProgram, start: int, end: int) -> Symbol | None:
    """A message may be built of several variables, but those are not printed by themselves too."""
    source = watched.source
    variable, span = watched.variable_at(start), source.span_at(start)
    if not (variable and span and span.data and watched.ram.startswith(span.data, start)):
        return None
    text = watched.ram[start : min(end, watched.end_of(variable))].decode("cp437")
    if sum(map(str.isalpha, text)) < _LEAST_LETTERS:
        return None
    loads = [opcode + (variable.offset & 0xFFFF).to_bytes(2, "little") for opcode in _POINT_DX]
    code = [each.data for each in source.all_spans if each.is_code]
    around = (
        code[max(at - _NEAR, 0) : at + _NEAR] for at, each in enumerate(code) if each in loads
    )
    return variable if any(_SELECT_WRITE.isdisjoint(lines) for lines in around) else None


def _line_buffer_problem(watched: WatchedProgram, variable: Symbol, address: int) -> str | None:
    wanted = watched.ram[address]
    if wanted == 0:
        return (
            f"INT 21h/0Ah reads nothing, because the first byte of `{variable.name}` is 0. That"
            " byte must say how much room there is, as in `db 20, 0, 20 dup(0)`."
        )
    # The room, the count and the text often have a name each.
    last = variable
    while watched.end_of(last) - address <= _LINE_HEADER:
        if not (following := watched.variable_at(watched.end_of(last))):
            break
        last = following
    room = max(watched.end_of(last) - address - _LINE_HEADER, 0)
    victim = watched.occupant(watched.end_of(last))
    if wanted <= room or victim is None or _is_laid_out(watched, address + _LINE_HEADER + wanted):
        return None
    return (
        f"the first byte of `{variable.name}` lets INT 21h/0Ah store {counted(wanted, 'character')}"
        f", Enter included, but there is room for {room}, so a long line overwrites {victim}."
        f" Declare it as `db {wanted}, 0, {wanted} dup(0)`."
    )


def _is_laid_out(watched: WatchedProgram, end: int) -> bool:
    """Whether an EQU names what follows a buffer, which then lies over other things on purpose."""
    source = watched.source
    near = (each for each in source.variables if 0 <= source.address_of(each) - end < _MOST_SLACK)
    return any(map(watched.is_alias, near))


def _read_buffer_problem(watched: WatchedProgram, variable: Symbol, address: int) -> str | None:
    room, victim = watched.end_of(variable) - address, watched.occupant(watched.end_of(variable))
    if watched.regs.cx <= room or victim is None or watched.is_alias(variable):
        return None
    return (
        f"CX lets INT 21h/3Fh store {counted(watched.regs.cx, 'byte')}, but `{variable.name}` has"
        f" room for {room}, so a long line overwrites {victim}. Lower CX, or enlarge the buffer."
    )
