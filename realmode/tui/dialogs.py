"""The command line, and the box for text that does not fit the status line."""

from __future__ import annotations

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from realmode.text import harmless

HELP = """\
F7  Trace into   Shift+F7  back     F2       Breakpoint on the cursor's line
F8  Step over    Shift+F8  back     F4       Run to the cursor's line
F9  Run, pause   Shift+F9  back     Ctrl+F2  Start again, with any edits
Alt+F8  Run until the return        Alt+F7   One instruction
F6, Tab Next pane      F5  Zoom     Alt+F5   The program's screen
F3  Source or disassembly           Ctrl+F9  Start again, with the same input
Alt+X  Quit

F10 or : opens the command line:
  break 120 | NAME | FILE:120 | cs:134h | int 21h   [if ax == 5]     Alt+F2
  watch VALUE [if ...]   stop when it changes
  who PLACE              go back to the instruction that last wrote it
  breakpoints, delete N | all, disable N, enable N, condition N ax == 5
  table[si], ax = 5      show a value, or change it                 Ctrl+F4
  show VALUE             keep it among the variables (Del removes)  Ctrl+F7
  VALUE,h  [si],10t      as hex, u, d (signed), b or t (text); ten of them
  bases VALUE, variables TEXT, stack, explain, counts, check on | off
  dump PLACE, view NAME | FILE:LINE, keys TEXT{Enter}
  trace, step, out, run, back, backstep, backrun, restart, reload, replay, quit

While the program runs, it takes every key but the debugger's own."""


class CommandDialog(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(None)"),
        Binding("up", "recall(-1)"),
        Binding("down", "recall(1)"),
    ]
    DEFAULT_CSS = """
    CommandDialog { background: transparent; align-vertical: bottom; }
    CommandDialog Static { height: 1; color: #000000; background: #aaaaaa; }
    CommandDialog Input, CommandDialog Input:focus { color: #ffffff; background: #000000; }
    """

    def __init__(self, start: str, history: list[str]) -> None:
        super().__init__()
        self._input = Input(start, compact=True, select_on_focus=False)
        self._history = history
        self._recalled = len(history)

    def compose(self) -> ComposeResult:
        yield Static(" A value, NAME = VALUE, or: break watch who show dump view keys.  Esc closes")
        yield self._input

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._history.append(event.value)
        self.dismiss(event.value)

    def action_recall(self, direction: int) -> None:
        self._recalled = max(0, min(self._recalled + direction, len(self._history)))
        self._input.value = [*self._history, ""][self._recalled]
        self._input.cursor_position = len(self._input.value)


class TextDialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,f1,space", "dismiss")]
    DEFAULT_CSS = """
    TextDialog { background: transparent; align: center middle; }
    TextDialog VerticalScroll {
        width: 100%; max-width: 110; height: auto; max-height: 100%;
        color: #000000; background: #aaaaaa; border: double #000000; scrollbar-size-vertical: 1;
    }
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = harmless(text)

    def compose(self) -> ComposeResult:
        with VerticalScroll() as box:
            box.border_subtitle = "Esc closes"
            yield Static(Text(self.text))
