"""The host's stdin as a source of keys, for a headless run. It is read only when a program asks.

Many runs never ask, so the modules that reading needs are imported at their first use.
"""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from realmode.computer import keys

if TYPE_CHECKING:
    from webencodings import IncrementalDecoder

if sys.platform == "win32":
    from realmode.cli import windows_stdin

_CHUNK = 1 << 16
_KEEP_BYTES = "realmode.keep-bytes"  # the name of our handler of decoding errors
_SECONDS_BETWEEN_LOOKS = 0.05
_FIRST_LOOK_SECONDS = 1.0  # for a pipe's writer to get going, so that runs repeat
_TERMINAL_KEYS = {
    "\x1b[A": "{Up}", "\x1b[B": "{Down}", "\x1b[C": "{Right}", "\x1b[D": "{Left}",
    "\x1b[H": "{Home}", "\x1b[F": "{End}", "\x1b[3~": "{Del}", "\x1bOR": "{F3}",
}  # fmt: skip


def is_terminal() -> bool:
    if sys.platform == "win32":
        return os.isatty(0) and windows_stdin.is_console()
    return os.isatty(0)


def read_some() -> bytes:
    """Waits for at least one byte; b"" at the end."""
    if sys.platform == "win32":
        windows_stdin.await_input()
    return os.read(0, _CHUNK)


def _has_input(seconds: float) -> bool:
    if sys.platform == "win32":
        return windows_stdin.has_input(seconds)
    import select

    return bool(select.select([0], [], [], seconds)[0])


class Stdin:
    def __init__(self, give_up: Callable[[], bool]) -> None:
        """`give_up` is asked again and again while a read waits."""
        self._give_up = give_up
        self.interactive = sys.stdin is not None and is_terminal()
        self._ended = sys.stdin is None
        self._buffer = bytearray()
        self._patience = 0 if self.interactive else _FIRST_LOOK_SECONDS
        self._saved_mode: list[object] | None = None

    @cached_property
    def _decoder(self) -> IncrementalDecoder:
        from webencodings import IncrementalDecoder

        return IncrementalDecoder("utf-8", _KEEP_BYTES)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Leave the terminal as it was found."""
        try:
            yield
        finally:
            if self._saved_mode and sys.platform != "win32":
                import termios

                termios.tcsetattr(0, termios.TCSADRAIN, self._saved_mode)  # type: ignore[arg-type]

    def next_keys(self, wait: bool) -> str:
        """More keys in the language of `--keys`; "" at the end, or without `wait` if none yet."""
        if self._ended and not self._buffer:
            return ""
        if self.interactive:
            return self._read_terminal(wait)
        if not (wait or self._buffer or _has_input(self._patience)):
            self._patience = 0
            return ""
        return keys.escape(_decoded(self._read_line()))

    def next_line(self) -> bytes | None:
        """A line as DOS reads one from a file; b"" at the end, and None if it was given up."""
        line = self._read_line()
        if not (line or self._ended):
            return None
        data = _decoded(line).encode("cp437", "replace")
        return data[:-1].removesuffix(b"\r") + b"\r\n" if data.endswith(b"\n") else data

    def _read_line(self) -> bytes:
        while not self._ended and b"\n" not in self._buffer and len(self._buffer) < _CHUNK:
            if self._give_up():
                return b""
            self._buffer += self._as_utf8(self._read())
        end = self._buffer.find(b"\n") + 1 or len(self._buffer)
        line = bytes(self._buffer[:end])
        del self._buffer[:end]
        return line

    def _as_utf8(self, data: bytes) -> bytes:
        """A byte order mark names the encoding, as PowerShell's does for UTF-16."""
        # The decoder waits for three bytes to look for a mark, but a shorter line must not wait.
        is_short_line = self._decoder.encoding is None and data[-1:] == b"\n" and len(data) < 3
        text = self._decoder.decode(data, final=self._ended or is_short_line)
        return text.encode("utf-8", "surrogateescape")

    def _read(self) -> bytes:
        while not _has_input(_SECONDS_BETWEEN_LOOKS):
            if self._give_up():
                return b""
        try:
            data = read_some()
        except OSError:
            data = b""
        self._ended = not data
        return data

    def _read_terminal(self, wait: bool) -> str:
        """Reads key by key and without the terminal's echo, since DOS does its own."""
        if sys.platform == "win32":
            while True:
                typed = windows_stdin.console_key(_SECONDS_BETWEEN_LOOKS if wait else 0)
                if typed or not wait or self._give_up():
                    return typed
        if self._saved_mode is None:
            import termios
            import tty

            with suppress(OSError):  # from a terminal that does not control this process
                if os.tcgetpgrp(0) != os.getpgrp():  # in the background, a read would suspend us
                    return ""
            self._saved_mode = termios.tcgetattr(0)
            tty.setcbreak(0, termios.TCSANOW)
        text = keys.escape(_decoded(self._read())) if wait or _has_input(0) else ""
        for sequence, name in _TERMINAL_KEYS.items():
            text = text.replace(sequence, name)
        return "" if text == "\x04" else text


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """Like "surrogateescape", which refuses the ASCII bytes that broken UTF-16 may hold."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("ascii", "surrogateescape"), error.end


codecs.register_error(_KEEP_BYTES, _keep_bytes)


def _decoded(data: bytes) -> str:
    """A line that is not UTF-8 reaches the program byte for byte."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp437")
