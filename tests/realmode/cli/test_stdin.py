import subprocess
import sys

import pytest

from realmode.cli import stdin


@pytest.fixture
def piped(monkeypatch):
    def make(*chunks):
        waiting = list(chunks)
        monkeypatch.setattr(stdin, "is_terminal", lambda: False)
        monkeypatch.setattr(stdin, "_has_input", lambda _seconds: True)
        monkeypatch.setattr(stdin, "read_some", lambda: waiting.pop(0))
        return stdin.Stdin(give_up=lambda: False)

    return make


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_a_byte_order_mark_names_the_encoding_however_the_bytes_arrive(piped, encoding, size):
    data = "\ufeff12\r\né╔\n34".encode(encoding)
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    assert list(iter(piped(*chunks, b"").next_line, b"")) == [b"12\r\n", b"\x82\xc9\r\n", b"34"]
    assert piped(*chunks, b"").next_keys(wait=True) == piped(b"12\r\n").next_keys(wait=True)


@pytest.mark.parametrize("data", [b"\xda\xc4\xbf\r\n", b"\xff", b"a\0\xc3", bytes(range(11, 256))])
def test_bytes_that_are_not_text_reach_the_program_as_they_are(piped, data):
    assert piped(data, b"").next_line() == data


def test_so_do_those_of_broken_utf_16(piped):
    assert piped(b"\xff\xfea\0\0\xdcb\0c", b"").next_line() == b"a\0\xdcbc"


@pytest.mark.parametrize(("data", "line"), [(b"y\n", b"y\r\n"), (b"\n", b"\r\n")])
def test_a_short_first_line_does_not_wait_for_more(piped, data, line):
    assert piped(data).next_line() == line


def test_a_program_that_only_prints_imports_nothing_for_reading_or_drawing(tmp_path):
    source = tmp_path / "star.asm"
    source.write_text("org 100h\nmov ah, 2\nmov dl, '*'\nint 21h\nret\n")
    script = (
        "import sys; from realmode.cli import main; main(['--headless', sys.argv[1]])\n"
        "unused = {'dos.drive', 'webencodings', 'tty', 'encodings.utf_32_le'}\n"
        "unused |= {'dos.services.handles', 'bios.video.drawing', 'realmode.history.rerun'}\n"
        "print(unused & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script, source], capture_output=True, input=b"")
    assert result.stdout.startswith(b"*")
    assert result.stdout.rstrip().endswith(b"set()")
