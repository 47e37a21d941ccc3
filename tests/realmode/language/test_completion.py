"""In a source here, ‸ marks the cursor."""

import pytest

from realmode.language.completion import complete
from realmode.language.hover import hover


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("  m‸", "mov"),
        ("x: PU‸", "PUSH"),
        ("total dw 0\ntop:\njmp t‸", "top"),
        ("total dw 0\nadd ax, t‸", "total"),
        ("lea dx, off‸", "offset"),
        ("P struc\nxpos dw 0\nP ends\nmov ax, [bx].x‸", "xpos"),
        (".mo‸", ".model"),
        ("bits 16\n%def‸", "%define"),
        ("int 2‸", "21h"),
        ("nop ; m‸", None),
    ],
)
def test_completion(at, text, first):
    assert next((item.text for item in complete(*at(text)).items), None) == first


@pytest.mark.parametrize(
    ("text", "cpu", "offered"),
    [
        (".model small\nmovs‸", None, "movs movsb movsw"),
        (".386\nmovs‸", None, "movs movsb movsd movsw movsx"),
        (".386\n.8086\npusha‸\n.386", None, ""),
        ("ideal\nP286N\nent‸", None, "enter"),
        ("include cpu.inc\nmovz‸", None, "movzx"),
        (".386\nmovz‸", "286", ""),
        ("movz‸", "386", "movzx"),
        ("bits 16\nmovz‸", None, "movzx"),
        ("bits 16\ncpu 8086\nmovz‸", None, ""),
        (".model small\nmov ax, ea‸", None, ""),
        (".386\nmov ea‸", None, "eax"),
    ],
)
def test_only_what_the_processor_has_is_offered(at, text, cpu, offered):
    names, line, column = at(text, cpu_inc=".386p")
    names.workspace.options = names.workspace.options._replace(cpu=cpu)
    assert sorted(item.text for item in complete(names, line, column).items) == offered.split()


def test_every_position_of_a_broken_file_can_be_asked_about(at):
    text = "x proc\nendm\n% . .. %% [\nm macro\n'\nint\n: a.b. equ\nn equ n\nint n\nproc\nlocal"
    for start in ("", "bits 16\nsection\n%macro\n"):
        names, _, _ = at(start + text)
        assert names.symbols()
        for line, content in enumerate(f"{start}{text}\n".split("\n"), 1):
            for column in range(len(content) + 2):
                hover(names, line, column)
                names.definition(line, column)
                assert complete(names, line, column).replaces.line == line
