"""Sorts the differences that remain. docs/comparison.md has a row for each reason."""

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
