"""What realmode tells its user, as data. Each front end shows it in its own way."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

from asm.program import Diagnostic, Location

Severity = Literal["error", "warning", "hint", "note"]


class Message(NamedTuple):
    """`str()` gives it as a terminal shows it, such as "sum.asm:9: hint: ..."."""

    severity: Severity
    text: str
    place: Location | str = ""  # a line of source, or else words: "SUM.COM at 0700:0134"
    kind: str = ""  # "assembler", a stop's reason, or which hint it is
    details: tuple[str, ...] = ()  # further lines
    moment: int | None = None  # in a run, how many instructions came before its own

    @classmethod
    def of(cls, diagnostic: Diagnostic) -> Message:
        return cls(diagnostic.severity, diagnostic.message, diagnostic.location or "", "assembler")

    @property
    def location(self) -> Location | None:
        return self.place if isinstance(self.place, Location) else None

    def __str__(self) -> str:
        if self.kind == "assembler" and self.severity != "hint":
            return str(Diagnostic(self.severity, self.text, self.location))
        label = "" if self.severity == "note" else self.severity
        heading = ": ".join(filter(None, (in_words(self.place), label, self.text)))
        return "\n".join([heading, *self.details])


def in_words(place: Location | str) -> str:
    if not isinstance(place, Location):
        return place
    path = Path(place.file)
    is_bundled = path.parent.parent == Path(__file__).parent
    return f"{path.name if is_bundled else place.file}:{place.line}"
