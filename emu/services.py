"""The functions behind one interrupt, which are a PC's system calls.

A program puts a function's number in AH and its arguments in other registers, and runs INT. The
results come back in registers, and a set carry flag usually means failure. Where a function has
several forms, AL chooses among them. Here each is one function in Python:

    INT12 = Services(0x12, "memory size", selector=None)

    @INT12.function()
    def get_memory_size(system):
        system.regs.ax = 640
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from importlib import import_module
from typing import Generic, Literal, TypeVar

from emu.editions import missing_services
from emu.registers import Registers

Owner = TypeVar("Owner")
Service = Callable[[Owner], None]


class Services(Generic[Owner]):
    """Each function takes the object that owns the table, and works on the caller's registers.

    A function's name is its meaning in traces and in the manual. `absent` names functions that
    are left out, or that an early edition lacks. `refuse` answers as a PC without them would.
    `more_in` names modules that add functions which many programs never call.
    """

    def __init__(
        self,
        vector: int,
        title: str,
        *,
        selector: Literal["ah", "ax"] | None = "ah",
        absent: Mapping[int, str] | None = None,
        refuse: Service[Owner] | None = None,
        more_in: Sequence[str] = (),
    ) -> None:
        self.vector = vector
        self.title = title
        self.selector = selector
        self.absent = absent or {}
        self.refuse = refuse
        self.functions: dict[int, Service[Owner]] = {}
        self.subfunctions: dict[int, dict[int, Service[Owner]]] = {}  # by AH, then by AL
        self._more_in = more_in

    def complete(self) -> None:
        """Import the rest of the functions. Whoever reads the two dictionaries calls this first."""
        for module in self._more_in:
            import_module(module)
        self._more_in = ()

    def function(
        self, *numbers: int, al: int | None = None
    ) -> Callable[[Service[Owner]], Service[Owner]]:
        """A decorator. Give no number where the interrupt has a single function."""

        def register(service: Service[Owner]) -> Service[Owner]:
            for number in numbers or (0,):
                if al is None:
                    self.functions[number] = service
                else:
                    self.subfunctions.setdefault(number, {})[al] = service
            return service

        return register

    def probes(self, *numbers: int) -> None:
        """Refuse these without a report: they only ask whether something is there.

        Each is a function's number, or where that is AH, it may be the whole of AX.
        """

        def answer_not_here(owner: Owner) -> None:
            if self.refuse:
                self.refuse(owner)

        for number in numbers:
            if self.selector == "ah" and number > 0xFF:
                self.function(number >> 8, al=number & 0xFF)(answer_not_here)
            else:
                self.function(number)(answer_not_here)

    def as_of(self, edition: int) -> Services[Owner]:
        """The table without the functions that came later."""
        later = missing_services(edition, self.vector)
        return self.copy(without=later) if later else self

    def copy(self, without: Container[int] = ()) -> Services[Owner]:
        """`without` has functions' numbers, or the whole of AX for one form of a function."""
        self.complete()
        table = Services(
            self.vector, self.title, selector=self.selector, absent=self.absent, refuse=self.refuse
        )
        for number, service in self.functions.items():
            if number not in without:
                table.function(number)(service)
        for number, group in self.subfunctions.items():
            for al, service in group.items():
                if number not in without and number << 8 | al not in without:
                    table.function(number, al=al)(service)
        return table

    def find(self, regs: Registers) -> Service[Owner] | None:
        number = regs.ah if self.selector == "ah" else regs.ax if self.selector else 0
        if number not in self.functions:
            self.complete()
        return self.functions.get(number) or self.subfunctions.get(number, {}).get(regs.al)

    def label(self, regs: Registers) -> str:
        """The call that these registers make, such as "INT 21h/09h"."""
        self.complete()
        if self.selector is None:
            return f"INT {self.vector:02X}h"
        if self.selector == "ax" or regs.ah in self.subfunctions:
            return f"INT {self.vector:02X}h/{regs.ax:04X}h"
        return f"INT {self.vector:02X}h/{regs.ah:02X}h"

    def meaning(self, regs: Registers) -> str:
        if service := self.find(regs):
            return meaning_of(service)
        return self.absent.get(getattr(regs, self.selector or "ah"), self.title)


def meaning_of(service: Service[Owner]) -> str:
    return service.__name__.strip("_").replace("_", " ")
