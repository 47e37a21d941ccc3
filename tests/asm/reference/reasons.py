"""Sorts the differences from the real assemblers that remain. Each kind, and why it stays:

we are laxer
    `--strict` misses a refusal: a negative shift count, `db -7 and -2`, `STOS` of a variable
    that ES does not reach, a second `ELSE`, a segment reopened with other attributes, `%assign`
    of an address. What we build is what the line says.
the tool is laxer
    The tool builds a line that cannot do what it says, mostly with a warning: `jmp al`, `inc
    a_structure`, `if 2 > 1`, `imul ax, 3` before `.186`, NASM's `db 1 2`. An error serves
    better. Also `group equ 3` and a few such names.
the tool guesses
    MASM 5 warns and drops part of the line, as in `a equ 1,2`, or makes a broken jump. We keep
    the whole line's meaning.
no warning
    The bytes agree, but only the tool warns: a structure used as a word, or NASM's `resb` in
    `.text`, which most COM programs have.
odd operand
    An operator on something that it is not meant for, such as `length ax`, `low a_structure` or
    `offset a_segment`, and some bits of `.TYPE`. The two tools seldom agree with each other
    here.
label as a variable
    A code label or `$` as an operand of `MOV`, `ADD` and so on. MASM 5 warns and reads through
    DS, and JWasm takes the address or refuses. Where we read memory, it is through the register
    that reaches the label.
another segment
    With `ds:x`, where DS is assumed to hold another segment than that of `x`, MASM 5 and TASM
    count from that other segment, and so do we. Where that is out of reach, LINK refuses, and
    we count from the segment of `x`. JWasm always does, and with `cs:` we do not follow it.
layout
    Simplified segments start on a paragraph, a segment is 16-bit unless it says `USE32`, and
    `ALIGN` after data fills with zeros. LINK moves a stack to a paragraph, and JWasm aligns and
    orders segments and builds frames its own way. Moving things would change the programs that
    recordings were made with.
one reading
    A source is read once. So `IF2` is false, `.ERR1` counts, a text macro must be defined above
    its use, `.TYPE` knows no later name, and an `EQU` of a later name is a number, where JWasm
    makes it text.
`$` in a pattern
    Inside `DUP`, `$` is where the `DUP` starts, as in MASM 5; JWasm moves it on.
macro arguments
    Brackets and blanks keep an argument whole here, so that `m [bx + 2]` works, and `<>` count
    only around a whole argument. NASM's `%defstr` keeps the blanks of a `%define`, and we put
    one between all tokens.
JWasm
    JWasm counts in 64 bits without a sign after `NOT`, takes `mov [bx], 5` and `dw 1.5`, loses
    `HIGH` of an address in an EXE, and stores `dt 255` in binary. There we follow MASM 5.
sums of addresses
    NASM refuses `start * 2` or `start + fin`, or leaves the origin out. We work it out.
`<=>`
    NASM 2.16.01 gives 0 for less, where its manual says -1. We give -1.
not supported
    We refuse `ESC`, `END start+1`, `(2)(3)` and `MOV CS`; and NASM's `%arg`, `%local`,
    `%defalias`, `%ifenv`, `%eval`, `__float32__` and its kin, 8-bit and hexadecimal reals, and
    `[bx+bx-bx]`.
"""

import re

from tests.asm.reference.answers import REFUSED, agree

_UNARY = r"(high|low|highword|lowword|offset|seg|type|length|size|lengthof|sizeof|ptr|not|[-+])"
_NOT_VARIABLES = r"(pt|rc|mid|py|data|word|ax|\[bx\]|vw\[bx\]|1234h|k|fk|-2|start|b|g)"

# The first that fits counts: the tools, a reason, and a pattern for the probe.
_PATTERNS = [
    ("masm5 masm6", "layout", r"\.data|\.386 / (z|\.model)|byte stack|^data: db 1 / (even|align)"),
    ("masm6", "layout", r"segment (page|byte 'k'|word public 'code')|local a:word"),
    ("masm5", "layout", r"^code: mov al,fin-|jmp far ptr start"),
    ("masm5 masm6", "not supported", r"esc 1|end s\+1|\(2\)\(3\)|^code: mov cs,"),
    ("masm5 masm6", "one reading", r"if2|\.err[12]|db a / a equ <|ax,a / a equ|(\.type|opattr) f"),
    ("masm6", "one reading", r"a equ (z|fk)\+2"),
    ("masm5 masm6", "`$` in a pattern", r"(dup|struc|pt <).*\$"),
    ("masm5 masm6", "macro arguments", r"'&a\|&b'|!>|m %10[ty]"),
    ("masm5 masm6", "another segment", r"\b(es|cs|ds|extra):[vx]w|,(es|b):x|ds:b / s: / lea"),
    ("masm6", "JWasm", r"dt -?\d|@version|\(not 0\) ?(mod|/|shr)|-\d shr|high (offset )?[vatf]"),
    (
        "masm6",
        "JWasm",
        r"^code: \w+ (\[bx\]|ds:\[4\]|vp),(-?\d+|\[4\]|'ab?')$|1\.5|2\.5e3|1\.( |>|$)",
    ),
    (
        "masm5 masm6",
        "label as a variable",
        r"^code: \w+ (.*,)?\[?(start|fin|\$(\+2)?)\]?(,|$)|^code: a: dw",
    ),
    ("masm5 masm6", "odd operand", rf"{_UNARY} {_NOT_VARIABLES}( |>|$)|(\.type|opattr|ifdef) "),
    (
        "masm5 masm6",
        "odd operand",
        r"(length|size) (vp\.py|arr\[2\])|size r,|[ ,<=](pt|data)( /|>|$)",
    ),
    (
        "masm5 masm6",
        "odd operand",
        r"dd -1 (eq|ne)|int (-|offset)|ptr byte ptr|(jmp|call) vp|a = off",
    ),
    ("masm5", "macro arguments", r"exitm [<%]"),
    ("nasm", "not supported", r"__float|__utf|__Inf|0x1\.8|^data: db (1\.|1e|-0\.)|byte 1$|bx-bx"),
    (
        "nasm",
        "not supported",
        r"%(ifenv|defalias|stacksize|eval)|a\([=&]|x\+\)|times 2 times",
    ),
    ("nasm", "`<=>`", r"<=>"),
    ("nasm", "sums of addresses", r"start\+fin|start\*2|-start"),
    ("nasm", "macro arguments", r"%ifidn ,|%defstr|a\(5,a"),
]
_BY_OUTCOME = ("the tool is laxer", "we are laxer", "no warning", "the tool guesses")
REASONS = {*(reason for _, reason, _ in _PATTERNS), *_BY_OUTCOME}


def reason_for(tool, probe, real, own):
    """None for bytes that differ in silence, with no reason known."""
    for tools, reason, pattern in _PATTERNS:
        if tool in tools.split() and re.search(pattern, probe):
            return reason
    outcomes = (own == REFUSED, real == REFUSED, agree(probe, real, own), real.startswith("?"))
    return next((why for why, holds in zip(_BY_OUTCOME, outcomes, strict=True) if holds), None)
