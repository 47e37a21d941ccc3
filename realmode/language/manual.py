"""What instructions, directives, registers and services do: the tables in texts/."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from asm.x86.forms import CONDITIONS, SYNONYMS

FLAG_NAMES = {
    "cf": "carry", "zf": "zero", "sf": "sign", "of": "overflow", "pf": "parity",
    "af": "auxiliary carry", "if": "interrupts", "df": "direction", "tf": "trap",
}  # fmt: skip

# In the order of the conditions' codes: what each means, and the flags that say so.
CONDITION_TEXTS = (
    ("there was a signed overflow", "OF = 1"),
    ("there was no signed overflow", "OF = 0"),
    ("below, as unsigned numbers, or there was a carry", "CF = 1"),
    ("above or equal, as unsigned numbers, or there was no carry", "CF = 0"),
    ("equal, or the result was zero", "ZF = 1"),
    ("not equal, or the result was not zero", "ZF = 0"),
    ("below or equal, as unsigned numbers", "CF = 1 or ZF = 1"),
    ("above, as unsigned numbers", "CF = 0 and ZF = 0"),
    ("the result was negative", "SF = 1"),
    ("the result was not negative", "SF = 0"),
    ("the result's low byte has an even number of 1 bits", "PF = 1"),
    ("the result's low byte has an odd number of 1 bits", "PF = 0"),
    ("less, as signed numbers", "SF ≠ OF"),
    ("greater or equal, as signed numbers", "SF = OF"),
    ("less or equal, as signed numbers", "ZF = 1 or SF ≠ OF"),
    ("greater, as signed numbers", "ZF = 0 and SF = OF"),
)
_CONDITIONAL = {
    "j": ("label", "Jumps if {}."),
    "set": ("byte", "Sets the byte to 1 if {}, and otherwise to 0."),
    "cmov": ("register, source", "Copies the source if {}."),
}


class Article(NamedTuple):
    operands: str
    text: str
    flags: str = ""  # CF is set by the result, CF=0 is cleared, and CF? is left undefined

    @property
    def flags_in_words(self) -> str:
        flags = self.flags.split()
        groups = {
            "Sets {} from the result": [flag for flag in flags if flag.isalpha()],
            "Clears {}": [flag[:2] for flag in flags if flag.endswith("=0")],
            "Sets {} to 1": [flag[:2] for flag in flags if flag.endswith("=1")],
            "Leaves {} undefined": [flag[:2] for flag in flags if flag.endswith("?")],
        }
        said = [f"{form.format(', '.join(names))}." for form, names in groups.items() if names]
        return " ".join(said) or "Changes no flag."


class ServiceArticle(NamedTuple):
    selector: str  # such as "AH = 09h"; empty for the interrupt as a whole
    title: str
    takes: str
    gives: str


def _rows(name: str, columns: int) -> Iterator[list[str]]:
    text = (Path(__file__).with_name("texts") / name).read_text(encoding="utf-8")
    for line in text.splitlines():
        if line and not line.startswith("#"):
            cells = [cell.strip() for cell in line.split("|")]
            yield cells + [""] * (columns - len(cells))


@cache
def instructions() -> dict[str, Article]:
    rows = _rows("instructions.txt", 4)
    found = {name: Article(*rest) for names, *rest in rows for name in names.split()}
    for prefix, (operands, form) in _CONDITIONAL.items():
        for name, code in CONDITIONS.items():
            meaning, flags = CONDITION_TEXTS[code]
            found[prefix + name] = Article(operands, form.format(f"{meaning} ({flags})"))
    return found | {name: found[same] for name, same in SYNONYMS.items() if same in found}


@cache
def keywords() -> dict[str, Article]:
    """Directives, operators and registers."""
    rows = _rows("keywords.txt", 3)
    return {name: Article(*rest) for names, *rest in rows for name in names.split()}


@cache
def services() -> dict[tuple[int, str], ServiceArticle]:
    """By vector, and by two hexadecimal digits for AH, four for AX, or none."""
    found = {}
    for numbers, *rest in _rows("services.txt", 4):
        vector, *selectors = numbers.split()
        for digits in selectors or [""]:
            selector = f"{'AH' if len(digits) == 2 else 'AX'} = {digits}h" if digits else ""
            found[int(vector, 16), digits] = ServiceArticle(selector, *rest)
    return found


def service(vector: int, ah: int | None, al: int | None) -> ServiceArticle | None:
    """The function that these registers select, or else the interrupt as a whole."""
    choices = [] if ah is None else [f"{ah:02X}"]
    if ah is not None and al is not None:
        choices.insert(0, f"{ah:02X}{al:02X}")
    table = services()
    return next((table[vector, each] for each in (*choices, "") if (vector, each) in table), None)
