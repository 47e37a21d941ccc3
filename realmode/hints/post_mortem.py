"""Finds the hints for a program that has stopped, with the likeliest cause first."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from emu import rom
from emu.memory import linear
from emu.stops import Stop
from realmode.analysis import callstack
from realmode.hints import handlers
from realmode.hints.watched import Entered, GivenHints, WatchedProgram
from realmode.history.inputs import Stretch
from realmode.history.recent import KnownPast
from realmode.history.rerun import rerun
from realmode.history.work import Work
from realmode.messages import Message

if TYPE_CHECKING:
    from realmode.hints.checker import Checker

_DEAF_SECONDS = 0.5


class PostMortem:
    def __init__(self, watched: WatchedProgram, stop: Stop, entered: Entered) -> None:
        self._watched = watched
        self._stop = stop
        self._entered = entered
        self._loop: Collection[int] = ()  # the addresses that it was going round at the end

    def explain(self, checker: Checker | None, past: KnownPast | None) -> Work[None]:
        watched, reason = self._watched, self._stop.reason
        if watched.given.astray:
            return
        was_cut_short = reason in ("limit", "break")
        listens, of_the_loop = (yield from self._probe()) if was_cut_short else (False, [])
        if was_cut_short and not listens:
            yield from self._study_rounds(of_the_loop)
        waits = listens and not watched.machine.pic.master.in_service
        failed = reason == "fault" or (was_cut_short and not waits)
        failed |= watched.ended_by_accident(self._stop)
        if checker:
            checker.conclude(self._stop)
        is_unseen = watched.source.spans and (checker is None or checker.has_gaps)
        if past and past.start is not None and is_unseen and (failed or self._is_suspicious()):
            is_head_seen = checker is not None and checker.saw_the_start
            checker = yield from self._replay(past, failed, is_head_seen)
        handlers.look_for_unfinished(watched, self._entered)
        if reason == "exit":
            handlers.look_for_hooked(watched)
        elif reason == "fault":
            from realmode.hints import division

            division.explain(watched, checker.origins if checker else None)
        self._name_loop(of_the_loop)

    def explain_pause(self, past: KnownPast | None, since: int) -> Work[str]:
        """Most pauses are of a healthy program, so only one that ignores its user is replayed."""
        watched, clock = self._watched, self._watched.machine.clock
        listens, of_the_loop = yield from self._probe(since)
        where = yield from self._study_rounds(of_the_loop)
        is_deaf = not listens and clock.now - since >= clock.units(_DEAF_SECONDS)
        if (of_the_loop or is_deaf) and past and past.start is not None and watched.source.spans:
            yield from self._replay(past, thoroughly=True)
        self._name_loop(of_the_loop)
        return where

    def _replay(
        self, past: KnownPast, thoroughly: bool, is_head_seen: bool = False
    ) -> Work[Checker | None]:
        from realmode.hints.replay import Replay

        return Replay(self._watched, past, self._stop).check(thoroughly, is_head_seen)

    def _name_loop(self, hints: list[Message]) -> None:
        """Unless a cause has been named. The probe found them later than the run has got."""
        given = self._watched.given
        for hint in () if given.astray or given.explain_loop(self._loop) else hints:
            given.say(hint._replace(moment=self._watched.machine.cpu.executed))

    def _probe(self, since: int = 0) -> Work[tuple[bool, list[Message]]]:
        """Whether the program listens to the outside; and the hints, if it is stuck."""
        from realmode.hints.endless import LoopProbe

        watched, hints, listens = self._watched, list[Message](), False
        if self._is_outside_its_code():
            return listens, hints
        given = GivenHints(hints.append)
        given.places = watched.given.places
        with rerun(watched.computer, Stretch.from_now(watched.machine)) as again:
            probe = LoopProbe(WatchedProgram(again.computer, given), again, since)
            yield from probe.run()
            self._loop = probe.addresses
            listens = probe.listens
        return listens, hints

    def _study_rounds(self, hints: list[Message]) -> Work[str]:
        """Names the loop. A cause that it finds takes the place of the probe's `hints`."""
        from realmode.hints.rounds import Rounds

        watched, causes, where = self._watched, list[Message](), ""
        if not self._is_outside_its_code():
            with rerun(watched.computer, Stretch.from_now(watched.machine)) as again:
                copy = WatchedProgram(again.computer, GivenHints(causes.append))
                where = yield from Rounds(copy, again).run()
        hints[:] = causes or hints
        return where

    def _is_outside_its_code(self) -> bool:
        watched = self._watched
        segment, offset = watched.computer.position()
        is_known = segment == rom.SEGMENT or watched.is_code(linear(segment, offset))
        return bool(watched.source.spans) and not is_known

    def _is_suspicious(self) -> bool:
        """Signs of a mistake in a run that ended by itself."""
        watched, regs = self._watched, self._watched.regs
        if watched.ds_is_unloaded and watched.source.variables:
            return True
        if any(notice.kind == "service" for notice in watched.machine.notices.values()):
            return True
        if self._stop.reason != "halt" or watched.is_code(linear(regs.cs, regs.ip)):
            return False
        return len(callstack.frames(watched.machine, watched.source, behind=True)) > 1
