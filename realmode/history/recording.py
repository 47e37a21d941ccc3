"""Recordings: how a run started, and each input with the moment that it took effect."""

from __future__ import annotations

import zlib
from collections import deque
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from emu.clock import NEVER, Turn
from emu.editions import EDITION
from emu.events import EVENT_TYPES, Event, KeyEvent, kind_of
from emu.stops import Stop
from realmode.computer.computer import Computer
from realmode.computer.launch import Launch
from realmode.computer.run import DEFAULT_LIMIT
from realmode.computer.settings import FASTEST, SLOWEST, YEARS, Settings
from realmode.errors import LoadError, UsageError
from realmode.history import container
from realmode.history.container import Format, Record
from realmode.history.inputs import Input, InputLog
from realmode.history.shapes import HEX, INPUTS, check_of, fields, list_of, unsigned, where
from realmode.messages import Message

if TYPE_CHECKING:
    from realmode.lab.device import LabDevice

_HANDOVER_ALARM = "replay end"
_CUT_OFF = ("closed", "limit")  # endings that the program had no part in
_MOMENT = {"time": unsigned(60), "n": unsigned(60)}
_BYTES = list_of(unsigned(8))


def _is_date(text: str) -> bool:
    date = datetime.fromisoformat(text)
    return date.tzinfo is None and date.year in YEARS


RECORDING = Format(
    "recording",
    version=1,
    header=fields(
        {
            "program": str,
            "arguments": str,
            "prompt": bool,
            "read_only": bool,
            "speed": where(int, lambda speed: SLOWEST <= speed <= FASTEST),
            "date": where(str, _is_date),
            "dos_version": where(list, lambda pair: len(pair) == 2 and check_of(_BYTES)(pair)),
        },
        {
            "edition": where(int, lambda edition: 0 < edition < 1 << 16),
            "cycles": where(int, lambda cycles: SLOWEST <= cycles * 1000 <= FASTEST),
            "then": list_of(str),
            "devices": list_of(str),
            "device_inputs": list_of(fields({"name": str, "value": int})),
        },
    ),
    records={
        **{kind: fields({**_MOMENT, **shape}) for kind, shape in INPUTS.items()},
        "line": fields({**_MOMENT, "data": HEX}),
        "program": fields({**_MOMENT, "name": str, "sha256": str}),
        "end": fields({**_MOMENT, "reason": str, "screen": unsigned(32)}),
    },
    longest_line=1 << 20,
)


def _screen_checksum(computer: Computer) -> int:
    return zlib.crc32(computer.machine.memory.ram[0xA0000:0xC0000])


def _optional_fields(launch: Launch, settings: Settings) -> Record:
    """Only names: a recording never says where a device's code is."""
    found = {
        "cycles": settings.cycles,
        "then": [each.path.name for each in launch.then],
        "devices": [kind.name for kind in settings.devices],
        "device_inputs": [{"name": name, "value": value} for name, value in settings.device_inputs],
    }
    return {key: each for key, each in found.items() if each}


class Recorder:
    """Make it when the program or the prompt has been started, and has yet to run."""

    def __init__(self, computer: Computer, path: Path, launch: Launch) -> None:
        self._computer = computer
        self._machine = computer.machine
        self._writer: container.Writer | None = container.Writer(path)
        settings = computer.settings
        header = RECORDING.header_line(
            program=computer.program.path.name if computer.program else "",
            arguments=launch.tail,
            prompt=computer.prompt.is_open,
            read_only=settings.read_only,
            speed=settings.rate,
            date=settings.date.isoformat(),
            dos_version=settings.dos_version,
            edition=settings.edition,
            **_optional_fields(launch, settings),
        )
        self._writer.write(header)
        self._on_start()
        computer.on_start.add(self._on_start)
        computer.prompt.on_launch.add(self._on_launch)
        computer.host.on_line.add(lambda data: self._add("line", data=data.hex().upper()))
        self._machine.on_input.add(self._on_input)

    def finish(self, stop: Stop | None) -> Stop | None:
        reason = stop.reason if stop else "closed"
        self._add("end", reason=reason, screen=_screen_checksum(self._computer))
        self.close()
        return stop

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()

    def _add(self, type: str, time: int | None = None, **fields: object) -> None:
        time = self._machine.clock.now if time is None else time
        number = self._machine.cpu.instruction_number
        if self._writer:
            self._writer.write(container.line(type=type, time=time, n=number, **fields))

    def _on_input(self, event: Event) -> None:
        self._add(kind_of(event), self._machine.inputs_due, **event._asdict())

    def _on_start(self) -> None:
        if program := self._computer.program:
            self._add("program", name=program.path.name, sha256=container.sha256(program.image))

    def _on_launch(self) -> None:
        if self._writer:
            self._computer.say(
                Message("note", "the recording ends here, as a file was dropped", "realmode")
            )
            self.finish(None)


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        records = container.read(path, RECORDING)
        self._header = next(records)
        if (edition := self._header.get("edition", 1)) > EDITION:
            raise LoadError(
                f"{path}: error: this was recorded on edition {edition} of the PC, and this "
                f"realmode has up to edition {EDITION}: upgrade realmode"
            )
        self.records = list(records)
        self.program: str = self._header["program"]
        self.then: list[str] = self._header.get("then", [])

    def applied_to(self, launch: Launch) -> Launch:
        return launch._replace(
            settings=self._settings(launch.settings),
            tail=self._header["arguments"],
            at_prompt=self._header["prompt"],
        )

    def _settings(self, settings: Settings) -> Settings:
        major, minor = self._header["dos_version"]
        date = datetime.fromisoformat(self._header["date"])
        inputs = self._header.get("device_inputs", ())
        return settings._replace(
            read_only=settings.read_only or self._header["read_only"],
            speed=self._header["speed"],
            cycles=self._header.get("cycles", 0),
            takes_projects_pace=False,
            date=date,
            dos_version=(major, minor),
            edition=self._header.get("edition", 1),
            devices=self._devices(settings),
            device_inputs=tuple((each["name"], each["value"]) for each in inputs),
        )

    def _devices(self, settings: Settings) -> tuple[type[LabDevice], ...]:
        """One of the user's own must be among the `settings` again."""
        if not (names := self._header.get("devices")):
            return ()
        from realmode.lab import catalogue

        try:
            return tuple(catalogue.required(name, settings.devices) for name in names)
        except UsageError as error:
            raise UsageError(f"{self.path}: {error}") from None

    def of_type(self, *types: str) -> deque[Record]:
        return deque(each for each in self.records if each["type"] in types)


def _input_of(record: Record) -> Input:
    event_type = EVENT_TYPES[record["type"]]
    event = event_type(*(record[name] for name in event_type._fields))
    return Input(record["time"], record["n"], event)


class Player:
    """Make it where a Recorder would be made. Other input is shut out until it is done."""

    interactive = False  # it is also the run's stdin

    def __init__(self, computer: Computer, recording: Recording) -> None:
        self._computer = computer
        self._machine = machine = computer.machine
        self._name = recording.path
        self._log = InputLog(machine, map(_input_of, recording.of_type(*INPUTS)))
        self._lines = recording.of_type("line")
        self._programs = recording.of_type("program")
        self._end = next(iter(recording.of_type("end")), None)
        self._end_time = max((each["time"] for each in recording.records), default=0)
        self._is_cut_off = self._end is not None and self._end["reason"] in _CUT_OFF
        self._held: set[int] = set()
        self._has_warned = False
        machine.takes_input = False
        machine.clock.add_alarm(_HANDOVER_ALARM, self._hand_over, Turn.REPLAY)
        machine.clock.set_alarm(_HANDOVER_ALARM, self._end_time + 1)
        computer.host.stdin = self
        computer.host.keys_due = NEVER if self._is_cut_off else self._end_time
        computer.on_start.add(self._on_start)
        computer.prompt.on_launch.add(self._hand_over)
        if self._end is None:
            computer.say(Message("warning", "the recording is cut short", str(self._name)))
        self._on_start()
        self._log.on_play.add(self._on_play)
        self._log.play_from(0)

    def limit(self, asked: float | None) -> float:
        """How many seconds a headless run may take."""
        recorded = max(0, self._end_time - self._machine.clock.now) / self._machine.clock.rate
        if self._is_cut_off:
            return recorded if asked is None else min(asked, recorded)
        return recorded + DEFAULT_LIMIT if asked is None else asked

    def finish(self, stop: Stop | None) -> Stop | None:
        """Checks how a run ended, and gives it the ending that the recorded one had."""
        machine, end = self._machine, self._end
        is_own_ending = stop is not None and stop.reason != "limit"
        is_due = machine.clock.now == self._end_time
        if end and (is_due or (is_own_ending and not self._is_cut_off)):
            outcome = machine.cpu.executed, _screen_checksum(self._computer)
            if outcome != (end["n"], end["screen"]):
                self._warn_of_drift()
        reached_end = stop and stop.reason == "limit" and machine.clock.now >= self._end_time
        return None if end and end["reason"] == "closed" and reached_end else stop

    def next_keys(self, wait: bool) -> str:
        return ""

    def next_line(self) -> bytes | None:
        if self._lines and self._lines[0]["time"] <= self._machine.clock.now:
            return bytes.fromhex(self._lines.popleft()["data"])
        return None

    def _on_play(self, due: Input) -> None:
        if due.executed != self._machine.cpu.executed:
            self._warn_of_drift()
        if isinstance(due.what, KeyEvent):
            (self._held.add if due.what.pressed else self._held.discard)(due.what.scan_code)

    def _hand_over(self) -> None:
        machine = self._machine
        self._log.play_from(len(self._log.inputs))
        machine.takes_input = True
        while self._held:  # such as the Alt of the Alt+F4 that closed the window
            machine.send(KeyEvent(self._held.pop(), False))

    def _on_start(self) -> None:
        program = self._computer.program
        if not (program and self._programs):
            return
        recorded, name = self._programs.popleft(), program.path.name
        if recorded["sha256"] != container.sha256(program.image):
            same = recorded["name"].lower() == name.lower()
            change = "has changed since" if same else f"is not the {recorded['name']} with which"
            self._warn(f"{name} {change} this was recorded, so the replay may go another way")

    def _warn_of_drift(self) -> None:
        seconds = self._machine.clock.now / self._machine.clock.rate
        self._warn(
            f"by {seconds:.2f} s the replay had left the recorded course: "
            "the files on drive C:, or realmode itself, may have changed"
        )

    def _warn(self, message: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._computer.say(Message("warning", message, str(self._name)))
