"""The window as its own master: it runs the computer, and has buttons to steer it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from emu.clock import NEVER
from emu.stops import Stop
from realmode.computer.computer import Computer
from realmode.computer.pacer import Pacer
from realmode.computer.views import Screen
from realmode.desktop import bar, sheets
from realmode.desktop.desktop import Desktop
from realmode.desktop.watch import SourceWatch
from realmode.files import unused_names, write_whole
from video.window.events import Button, Chosen, Clicked, Dismissed, Dropped, Request

_SPEEDS = (1, 2, 4, 0.01, 0.1, 0.5)


class Controls:
    def __init__(self, computer: Computer, desktop: Desktop, pacer: Pacer, watch: bool) -> None:
        self.paused = False
        self._computer = computer
        self._desktop = desktop
        self._pacer = pacer
        self._runs_when_saved = watch
        self._watch = SourceWatch(())
        self._watched_build = 0
        self._offered: Path | None = None
        self._choices = [*computer.prompt.choices]
        self._own_keys = bar.own_keys(computer.program)
        computer.on_start.add(self._on_start)
        self._actions: dict[str, Callable[[], None]] = {
            "open": self._open,
            "again": self._run_again,
            "first": self._type_first_command,
            "pause": lambda: setattr(self, "paused", not self.paused),
            "speed": self._next_speed,
            "screenshot": self._take_screenshot,
        }
        if self._choices and (folder := computer.settings.build.project):
            desktop.window.set_sheet(sheets.of_programs(folder, self._choices))

    def _on_start(self) -> None:
        self._own_keys = bar.own_keys(self._computer.program)

    def serve(self) -> None:
        """Call once a frame."""
        for request in self._desktop.pump():
            self._carry_out(request)
        self._look_for_a_save()
        self._desktop.window.set_buttons(self._bar())

    def _carry_out(self, request: Request) -> None:
        match request:
            case Clicked(action):
                self._actions[action]()
            case Dropped(path):
                self._launch(path)
            case Chosen(line) if self._choices[line].is_dir():
                self._open(self._choices[line])
            case Chosen(line):
                self._launch(self._choices[line])
            case Dismissed():
                self._desktop.notice = ""
            case _:  # Break, which the machine must run to see
                self.paused = False

    def _bar(self) -> bar.Bar:
        computer, prompt, last = self._computer, self._computer.prompt, self._computer.prompt.last
        if prompt.first_command and not (last or computer.title):
            play = Button(f"{prompt.first_command} ↵", action="first", accented=True)
            return [[play], [Button("Open", action="open")], *bar.finger_keys()]
        tools = [Button("Open", action="open")]
        if last:
            tools.append(Button("Run again", action="again", accented=not computer.title))
        if self._own_keys:
            return [*self._own_keys, bar.keys("F3 Enter"), tools, [bar.BREAK]]
        tools += [
            Button("Go on" if self.paused else "Pause", action="pause", accented=self.paused),
            Button(f"Speed {self._pacer.speed:g}×", action="speed"),
            Button("Screenshot", action="screenshot"),
        ]
        return [[*tools, bar.BREAK], *bar.finger_keys()]

    def _open(self, folder: Path | None = None) -> None:
        sheet, self._choices = sheets.of_folder(folder or self._computer.dos.folder.resolve())
        self._desktop.window.set_sheet(sheet)

    def _launch(self, path: Path, tail: str = "", keep_drive: bool = False) -> None:
        self.paused = False
        self._desktop.window.set_sheet(None)
        self._computer.prompt.launch(path, tail, keep_drive)

    def _run_again(self) -> None:
        if last := self._computer.prompt.last:
            self._launch(last, self._computer.prompt.tail, keep_drive=True)

    def _type_first_command(self) -> None:
        """Typed, so that a recording has it; and only once, or the program would get the second."""
        if self._computer.host.typist.idle and not self._computer.title:
            self._computer.type(f"{{Esc}}{self._computer.prompt.first_command}{{Enter}}")

    def _next_speed(self) -> None:
        self._pacer.speed = _SPEEDS[(_SPEEDS.index(self._pacer.speed) + 1) % len(_SPEEDS)]
        self._desktop.is_quiet = self._pacer.speed != 1

    def _take_screenshot(self) -> None:
        stem = self._computer.program.path.stem if self._computer.program else "realmode"
        path, beside = unused_names(stem, ".png", "-devices.png")
        try:
            Screen(self._computer).save(path)
            self._desktop.notice = f"Saved as {path.absolute()}"
            if rack := self._desktop.window.rack:
                write_whole(beside, rack.png())
                self._desktop.notice += f" and {beside.name}"
        except OSError as error:
            self._desktop.notice = f"{error.filename or path}: {error.strerror}"

    def _look_for_a_save(self) -> None:
        prompt = self._computer.prompt
        if prompt.builds != self._watched_build:
            self._watch, self._watched_build = SourceWatch(prompt.files), prompt.builds
            self._offered, self._desktop.notice = None, ""
        saved = self._watch.saved()
        if saved and self._runs_when_saved:
            self._run_again()
        elif saved and not (self._offered or self._computer.title):
            self._offered = saved
            self._desktop.notice = f"{saved.name} was saved. Press Run again to run it."


def show(
    computer: Computer,
    *,
    mute: bool,
    limit: float | None,
    side: int | None = None,
    watch: bool = False,
) -> Stop | None:
    """Run until the computer stops; or, returning None, until the user closes the window."""
    computer.output.pass_on(lambda text: None)
    with closing(Desktop(computer, mute=mute, side=side)) as desktop:
        pacer = Pacer(computer, NEVER if limit is None else computer.machine.clock.units(limit))
        controls = Controls(computer, desktop, pacer, watch)
        while not (desktop.window.closing or computer.host.quit_requested):
            if computer.host.deadline.has_passed():
                return computer.host.deadline.stop if computer.title else None
            controls.serve()
            if controls.paused or not desktop.window.visible:
                desktop.draw()
                pacer.sleep_paused()
                continue
            stop = pacer.run_frame()
            if stop and stop.reason == "limit" and not computer.title:
                return None  # the prompt was idle, so no program was cut short
            # A boot sector has no prompt to go back to, and its last screen stays up.
            if stop and (stop.reason != "halt" or limit is not None) and stop.reason != "pause":
                return stop
            desktop.draw()
            pacer.wait_for_next_frame()
    return None
