"""The checker stops following a loop. It must still say what it would have said."""

from contextlib import closing

import pytest

from emu.stops import Stop
from realmode.computer.launch import Launch
from realmode.computer.settings import Settings
from realmode.hints import checker
from realmode.hints.session import Hints

DELAY = "push cx / mov cx, 600 / .again: nop / loop .again / pop cx"
EXIT = "mov ax, 4C00h / int 21h"
MISTAKES = {
    "run past the end of `table`": f"""mov di, table / mov cx, 2001
        fill: mov [di], al / inc di / loop fill / mov al, [after] / {EXIT}
        table: times 2000 db 0 / after: db 0""",
    "across two elements": f"""xor si, si / mov cx, 999
        sum: add ax, [table+si] / add si, 2 / cmp cx, 5 / sbb si, 0 / loop sum / {EXIT}
        table: times 999 dw 1""",
    "CX is 0 at this LOOP after `mov cx, bx`": f"""mov bx, 80
        outer: mov cx, bx / inner: inc ax / loop inner / dec bx / jns outer / {EXIT}""",
    "because `loop inner`": f"""mov cx, 3 / outer: mov cx, 900 / inner: inc ax / loop inner
        {DELAY} / loop outer / {EXIT}""",
    "the stack has grown into `room`": f"""cli / mov sp, top / mov bx, 22
        leak: push ax / {DELAY} / dec bx / jnz leak / {EXIT}
        room: times 8 db 0 / pile: times 40 db 0 / top:""",
    "not the digit": f"""xor dx, dx / mov cx, 1027 / count: inc dl / loop count
        mov ah, 2 / int 21h / {EXIT}""",
    "which the program never set": f"call pause / call pause / int 21h / pause: {DELAY} / ret",
    "the remainder of `div bx`": f"""mov si, 900 / mov bx, 10 / xor dx, dx
        again: cmp si, 1 / mov ax, 100 / adc ax, 0 / div bx / div bx / dec si / jns again
        {EXIT}""",
    "1 word stayed on the stack": f"call work / {EXIT} / work: push ax / {DELAY} / ret",
    "runs on into `work`": """mov cx, 900 / again: call work / loop again
        work: inc ax / ret""",
    "left over from `mul bl`": f"""mov si, again / mov di, last / mov cx, 900
        again: dec cx / cmovz si, di / jmp si / last: mov al, 2 / mov bl, 128 / mul bl / mul bl
        int 21h / {EXIT}""",
    "Return with IRET": """mov dx, tick / mov ax, 251Ch / int 21h
        again: inc ax / jmp again / tick: ret""",
}
INNOCENT = {
    "a return ends the doze": f"""call outer / {EXIT}
        outer: push ax / call work / pop ax / ret
        work: mov cx, 2000 / spin: loop spin / ret""",
    "a digit is followed by letters": f"""xor bx, bx
        next: mov dl, bh / add dl, 1 / mov ah, 2 / int 21h / add bx, 20 / cmp bh, 60 / jb next
        {EXIT}""",
    "one routine fills neighbours": f"""mov di, one / call fill / mov di, two / call fill / {EXIT}
        fill: mov cx, 900 / again: mov [di], al / inc di / loop again / ret
        one: times 900 db 0 / two: times 900 db 0""",
}


@pytest.fixture
def hints(tmp_path, monkeypatch):
    """With no past, so that no replay makes up for what was missed."""

    def hints(code, attention, glances=1):
        path, said = tmp_path / "p.asm", []
        path.write_text(f"[org 100h] / {code}".replace(" / ", "\n"), encoding="ascii")
        monkeypatch.setattr(checker, "ATTENTION", attention)
        monkeypatch.setattr(checker, "WORN", attention)
        monkeypatch.setattr(checker, "GLANCES", glances)
        with closing(Launch.read(path, Settings(speed=100_000)).start()) as computer:
            session = Hints(computer, said.append, check=True)
            session.explain(computer.run(instructions=30_000) or Stop("pause"))
        return [*map(str, said)]

    return hints


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_late_in_a_loop_or_after_it_gets_the_same_hint(hints, words):
    said = hints(MISTAKES[words], attention=200)
    assert words in "".join(said)
    assert said == hints(MISTAKES[words], attention=200, glances=checker.PATIENCE)
    assert said == hints(MISTAKES[words], attention=checker.PATIENCE)


@pytest.mark.parametrize("name", INNOCENT)
def test_dozing_invents_no_mistake(hints, name):
    assert hints(INNOCENT[name], attention=200) == []
