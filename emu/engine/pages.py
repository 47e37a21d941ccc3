"""Guest memory as the engine sees it, page by page.

On a page that may hold code, the engine checks every store against what it has translated, which
makes stores several times slower. So a page is only made executable once code is fetched from it.

The engine caches what it is told of each page. To ask about a page in the middle of a block, it
sets its note of the flags back, and could not finish the instruction correctly. So the answer is a
refusal, the page is opened between two slices, and the instruction starts again. Two pages can
share a place in that cache and push each other out. An instruction that asks again for a page that
was opened for it gets it at once, which is safe because it is now the first of its block.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from emu.engine import unicorn
from emu.memory import GRAPHICS, SIZE, GraphicsAdapter, Memory

PAGE = 0x1000


class Pages:
    def __init__(
        self,
        engine: unicorn.Engine,
        memory: Memory,
        abandon: Callable[[BaseException], None],
        is_first: Callable[[], bool],
        must_go_on: Callable[[], bool],
    ) -> None:
        self._missed: int | None = None  # the page that an instruction was turned back from
        self._engine = engine
        self._memory = memory
        self._pinned_ram = (ctypes.c_char * SIZE).from_buffer(memory.ram)
        self._abandon = abandon
        self._is_first = is_first  # whether the running instruction is the first of its slice
        self._must_go_on = must_go_on  # whether it cannot be started again
        self._with_code: set[int] = set()
        self._opening = False
        self._opened: set[int] = set()  # for the instruction that starts again
        for start, end in (
            (0, GRAPHICS.start),
            (GRAPHICS.start, GRAPHICS.stop),
            (GRAPHICS.stop, memory.top),
        ):
            self._map_ram(start, end)
        engine.describe_pages_with(self._describe)

    def _map_ram(self, start: int, end: int) -> None:
        self._engine.map_ram(start, end - start, ctypes.addressof(self._pinned_ram) + start)

    def _describe(
        self,
        _engine: int,
        page: int,
        access: int,
        entry: ctypes._Pointer[unicorn.PageEntry],
        _user: int,
    ) -> bool:
        if access == unicorn.FETCH:
            self._with_code.add(page)
        elif page >= SIZE:
            return False  # which ends the slice with a fault, before the instruction
        elif not (self._is_open(page) or self._must_go_on()):
            self._missed = page
            return False
        entry[0].address = page % self._memory.top if page < SIZE else page
        if page >= self._memory.top:  # the page that it wraps to may hold code
            self._with_code.add(page)
        entry[0].rights = unicorn.ALL_RIGHTS if page in self._with_code else unicorn.READ_WRITE
        return True

    def _is_open(self, page: int) -> bool:
        return self._opening or (page in self._opened and self._is_first())

    def open_missed(self) -> bool:
        """After a slice, open the page that was refused. Returns whether there was one."""
        if self._missed is None or not self._is_first():
            self._opened.clear()
        if self._missed is None:
            return False
        self._opened.add(self._missed)
        self._opening = True
        self._engine.touch(self._missed)
        self._opening, self._missed = False, None
        return True

    def forget_code(self, start: int, end: int) -> None:
        for page in range(start - start % PAGE, end, PAGE):
            if page in self._with_code:
                self._engine.forget_blocks(max(start, page), min(end, page + PAGE))

    def map_graphics(self, adapter: GraphicsAdapter | None) -> None:
        self._engine.unmap(GRAPHICS.start, len(GRAPHICS))
        if adapter is None:
            self._map_ram(GRAPHICS.start, GRAPHICS.stop)
            return
        read_byte, write_byte, charge, store_cost, _ = adapter

        def read(_engine: int, offset: int, size: int, _user: int) -> int:
            try:
                if size == 1:
                    return read_byte(offset)
                return sum(read_byte(offset + index) << 8 * index for index in range(size))
            except BaseException as error:
                self._abandon(error)
                return 0

        def write(_engine: int, offset: int, size: int, value: int, _user: int) -> None:
            try:
                charge(store_cost * size)
                write_byte(offset, value & 0xFF)
                if size > 1:
                    for index in range(1, size):
                        write_byte(offset + index, value >> 8 * index & 0xFF)
            except BaseException as error:
                self._abandon(error)

        self._engine.map_device(GRAPHICS.start, len(GRAPHICS), read, write)
