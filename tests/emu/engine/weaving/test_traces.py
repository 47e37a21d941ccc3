"""A trace is the same file, whichever way its instructions were counted."""

import pytest

from tests.command import realmode, write_source

WORK = """
    mov ax, 12h / int 10h / mov ax, 0A000h / mov es, ax / mov cx, 60
    again: push cx / call work / pop cx / loop again / mov ax, 4C00h / int 21h
    work: add total, cx / mov es:[di], cl / inc di / pushf / popf / mov ax, cx / xor dx, dx
    div total / mov byte ptr cs:[patched + 1], cl / patched: mov bl, 0 / ret
"""


@pytest.mark.parametrize("program", ["puzzle", "work.asm"])
def test_the_same_trace(program, tmp_path, monkeypatch):
    write_source(tmp_path / "work.asm", WORK, "total dw 1")
    for engine in "plain", "woven":
        monkeypatch.setenv("REALMODE_ENGINE", engine)
        arguments = "--headless", program, "--keys", "kl ", "--trace", f"{engine}.jsonl"
        realmode(*arguments, cwd=tmp_path)
    plain = (tmp_path / "plain.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(plain) > 500
    assert plain == (tmp_path / "woven.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("engine", ["auto", "woven"])
def test_a_run_goes_on_when_woven_code_has_filled_its_trace(engine, tmp_path, monkeypatch):
    code = "mov cx, 30000 / again: add total, 3 / loop again / mov al, byte ptr total"
    write_source(tmp_path / "p.asm", f"{code} / mov ah, 4Ch / int 21h", "total dw 0")
    monkeypatch.setenv("REALMODE_ENGINE", engine)
    arguments = "--headless", "p.asm", "--trace", "t.jsonl", "--trace-limit", "7M"
    assert realmode(*arguments, cwd=tmp_path).returncode == 3 * 30000 % 256
    assert (tmp_path / "t.jsonl").read_bytes().endswith(b'{"type":"end","full":true}\n')
