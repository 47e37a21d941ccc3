import json
import random
import time

import pytest

from realmode.dap import inspection, wire
from realmode.dap.adapter import Adapter
from tests import mac_disk
from tests.command import realmode, write_source

WITH_A_FRAME = """\
.model small, c
.stack
.code
Double proc n:word
    local twice:word
    mov ax, n
    add ax, ax
    mov twice, ax
    ret
Double endp
start: invoke Double, 7
    .exit
end start
"""


class Editor:
    def __init__(self, **introduction):
        self.received = []
        self.adapter = Adapter(
            lambda message: self.received.append(json.loads(json.dumps(message)))
        )
        self.ask("initialize", **introduction)

    def ask(self, command, **arguments):
        self.adapter.handle(
            {"seq": 1, "type": "request", "command": command, "arguments": arguments}
        )
        return next(each for each in reversed(self.received) if each["type"] == "response")

    def launch(self, program, **more):
        self.ask("configurationDone")
        return self.ask("launch", program=str(program), **{"headless": True} | more)

    def rows(self, reference):
        found = self.ask("variables", variablesReference=reference)["body"]["variables"]
        return {each["name"]: each for each in found}

    def scope(self, name, frame=1):
        scopes = self.ask("scopes", frameId=frame)["body"]["scopes"]
        return self.rows(next(s["variablesReference"] for s in scopes if s["name"] == name))

    def console_at(self, event):
        """All that the console shows by then."""
        earlier, self.received = self.received, []
        deadline = time.monotonic() + 60
        while not any(each.get("event") == event for each in earlier):
            assert time.monotonic() < deadline, f"no {event} event came"
            assert self.adapter.work() is not None or self.received
            earlier, self.received = earlier + self.received, []
        return "".join(each["body"]["output"] for each in earlier if each.get("event") == "output")

    def until(self, event):
        for _ in range(100_000):
            if found := [each for each in self.received if each.get("event") == event]:
                self.received.clear()
                return found[0].get("body")
            self.adapter.work()
        raise AssertionError(f"no {event} event came")


def test_lines_from_zero_and_paths_as_uris(tmp_path):
    path = write_source(tmp_path / "é p.asm", "nop / nop")
    editor = Editor(linesStartAt1=False, columnsStartAt1=False, pathFormat="uri")
    editor.ask("setBreakpoints", source={"path": path.as_uri()}, breakpoints=[{"line": 4}])
    editor.launch(path.as_uri())
    editor.until("stopped")
    (frame,) = editor.ask("stackTrace", threadId=1)["body"]["stackFrames"]
    assert (frame["source"]["path"], frame["line"], frame["column"]) == (path.as_uri(), 4, 0)
    assert editor.ask("evaluate", expression="ip")["body"]["result"] == "0101h (257)"


def test_on_a_disk_that_ignores_case_a_file_has_one_name(tmp_path, monkeypatch):
    main = write_source(tmp_path / "main.asm", "nop / include IO.INC")
    (include := tmp_path / "io.inc").write_text("inc bx\ninc bx\n")
    mac_disk.imitate(tmp_path, monkeypatch.setattr)
    editor = Editor()
    for name, line in (
        ("Io.Inc", 1),
        ("iO.inC", 2),
        ("main.asm", 4),
    ):  # The second replaces the first.
        source = {"path": str(tmp_path / name)}
        editor.ask("setBreakpoints", source=source, breakpoints=[{"line": line}])
    editor.launch(tmp_path / "MAIN.ASM")
    for path, line in (main, 4), (include, 2):
        editor.until("stopped")
        (frame,) = editor.ask("stackTrace", threadId=1)["body"]["stackFrames"]
        assert (frame["source"]["path"], frame["line"]) == (str(path), line)
        editor.ask("continue", threadId=1)


@pytest.mark.parametrize(
    ("command", "arguments", "complaint"),
    [
        ("launch", {"program": "a.asm", "speed": 1.5}, '"speed" must be a whole number'),
        ("launch", {"program": "a.asm", "link": ["b.asm", 1]}, '"link" must be a string'),
        ("restart", {"arguments": {"check": "false"}}, '"check" must be true or false'),
        ("evaluate", {}, '"expression" must be a string'),
        ("stackTrace", {"levels": -1}, '"levels" must be from 0 to'),
        ("setBreakpoints", {"source": {}}, '"path" is missing'),
        ("setDataBreakpoints", {"breakpoints": [{"dataId": 1}]}, '"dataId" must be a string'),
        ("setDataBreakpoints", {"breakpoints": [1]}, '"breakpoints[0]" must be an object'),
    ],
)
def test_a_wrong_argument_is_named(tmp_path, command, arguments, complaint):
    editor = Editor()
    editor.launch(write_source(tmp_path / "p.asm", "nop"), stopOnEntry=True, keys=None)
    assert editor.ask(command, **arguments)["message"].startswith(complaint)


def test_no_debug_runs_to_the_end(tmp_path):
    path = write_source(tmp_path / "p.asm", "int 3 / nop")
    editor = Editor()
    editor.launch(path, noDebug=True, stopOnEntry=True)
    editor.ask("setBreakpoints", source={"path": str(path)}, breakpoints=[{"line": 5}])
    assert editor.until("exited") == {"exitCode": 0}


def test_the_window_takes_keys_and_they_are_replayed(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    from video.window.sdl import pygame

    editor = Editor()
    editor.ask("setExceptionBreakpoints", filters=["end"])
    editor.launch(
        write_source(tmp_path / "p.asm", "mov ah, 0 / int 16h / mov bx, ax"), headless=False
    )
    escape = {"scancode": pygame.KSCAN_ESCAPE, "key": pygame.K_ESCAPE, "mod": 0}
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, escape))
    for request in "threads", "reverseContinue", "continue":
        editor.ask(request, threadId=1)
        editor.until("stopped")
    assert editor.ask("evaluate", expression="bx")["body"]["result"].startswith("011Bh")
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    editor.until("terminated")


def test_a_restart_builds_anew_and_breakpoints_follow_their_lines(tmp_path):
    path = write_source(tmp_path / "p.asm", "mov bx, 1 / nop / inc bx / nop")
    editor = Editor()
    editor.ask("setBreakpoints", source={"path": str(path)}, breakpoints=[{"line": 5}])
    editor.launch(path)
    editor.until("stopped")
    editor.ask("evaluate", expression="break 7", context="repl")
    write_source(path, "mov bx, nothing")
    assert "p.asm:4:" in editor.ask("restart")["message"]
    editor.ask("next")
    assert "The source has changed" in editor.console_at("stopped")
    write_source(path, "cld / mov bx, 5 / nop / inc bx / nop")
    for request, line, bx in ("restart", 6, "0005h (5)"), ("continue", 8, "0006h (6)"):
        editor.ask(request)
        editor.until("stopped")
        assert editor.ask("stackTrace")["body"]["stackFrames"][0]["line"] == line
        assert editor.scope("Registers")["BX"]["value"] == bx
    listed = editor.ask("evaluate", expression="breakpoints", context="repl")["body"]["result"]
    assert len(listed.splitlines()) == 2


def test_locals_the_labelled_stack_halves_and_bases(tmp_path):
    (path := tmp_path / "p.asm").write_text(WITH_A_FRAME, encoding="utf-8")
    editor = Editor()
    editor.ask("setBreakpoints", source={"path": str(path)}, breakpoints=[{"line": 9}])
    editor.launch(path)
    editor.until("stopped")
    slots = {name: row["value"] for name, row in editor.scope("Locals").items()}
    assert slots == {"n": "0007h (7)", "twice": "000Eh (14)"}
    assert editor.scope("Stack")["[sp+6] argument n [bp+4]"]["value"] == "0007h (7)"
    ax = editor.scope("Registers")["AX"]["variablesReference"]
    al = editor.rows(ax)["AL"]["variablesReference"]
    assert editor.rows(al)["binary"]["value"] == "0000 1110"
    editor.ask("setVariable", variablesReference=al, name="binary", value="11111111")
    assert [editor.rows(each)["signed"]["value"] for each in (al, ax)] == ["-1", "255"]
    answer = editor.ask("evaluate", expression="bases al", context="repl")["body"]["result"]
    assert answer == "FFh = 255 = -1 = 1111 1111b"


def test_a_hover_gives_the_whole_operand_and_a_register_can_be_watched(tmp_path):
    path = tmp_path / "p.asm"
    path.write_text("org 100h\nmov bx, 100h\nmov al, [bx+si]\nmov dx, 7\nret\n", encoding="utf-8")
    editor, source = Editor(), {"path": str(path)}
    editor.ask("setBreakpoints", source=source, breakpoints=[{"line": 3}])
    editor.launch(path)
    editor.until("stopped")

    def shown(expression, **more):
        return editor.ask("evaluate", expression=expression, **more)["body"]["result"]

    editor.ask("setExpression", expression="si", value="0")
    assert shown("bx", context="hover", source=source, line=3, column=10) == "[bx+si] = BBh (187)"
    assert shown("bx", context="hover", source=source, line=2, column=5) == "0100h (256)"
    assert shown("bh,b", context="watch") == "0000 0001b"
    shown("condition 1 cx == 0", context="repl")
    editor.ask("setBreakpoints", source=source, breakpoints=[])
    assert shown("breakpoints", context="repl") == "There are no breakpoints."
    data_id = editor.ask("dataBreakpointInfo", name="dx")["body"]["dataId"]
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": data_id}])
    editor.ask("continue")
    editor.until("stopped")
    assert shown("dx,u", context="watch") == "7"


def test_the_console_types_and_a_hint_starts_its_own_line(tmp_path):
    code = "again: mov ah, 1 / int 21h / cmp al, '}' / jne again / mov bx, 0 / div bx"
    editor = Editor()
    editor.launch(write_source(tmp_path / "p.asm", code))
    assert "wants a key" in editor.console_at("output")
    editor.ask("evaluate", expression="ax {}", context="repl")
    typed, hint, *_ = editor.console_at("stopped").splitlines()
    assert typed == "ax {}" and hint.startswith(str(tmp_path))


@pytest.mark.parametrize("check", [False, True])
def test_the_checker_runs_on_request(check, tmp_path):
    path = write_source(tmp_path / "p.asm", "mov dl, 2 / add dl, 3 / mov ah, 2 / int 21h")
    editor = Editor()
    editor.launch(path, check=check)
    assert ("hint: " in editor.console_at("terminated")) == check


def test_the_last_picture_stays_until_its_window_is_closed(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    from video.window.sdl import pygame

    code = "mov ax, 13h / int 10h / mov ax, 0A000h / mov es, ax / xor di, di / mov cx, 64000"
    editor = Editor()
    editor.launch(
        write_source(tmp_path / "p.asm", f"{code} / mov al, 4 / rep stosb"), headless=False
    )
    assert editor.until("exited") == {"exitCode": 0}
    editor.adapter.work()
    surface = pygame.display.get_surface()
    assert surface.get_at(surface.get_rect().center)[:3] == (170, 0, 0) and not editor.received
    editor.ask("pause")
    assert "exit code 0" in editor.until("stopped")["description"]
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    editor.until("terminated")


def test_a_wild_jump_is_shown_at_its_line(tmp_path):
    editor = Editor()
    editor.launch(write_source(tmp_path / "p.asm", "mov bx, 8000h / jmp bx"))
    assert editor.until("stopped")["reason"] == "exception"
    assert editor.ask("stackTrace")["body"]["stackFrames"][0]["line"] == 5


def test_messages_may_arrive_in_any_pieces():
    stream = wire.frame({"a": "é"}) + b"content-length: 1\r\nOther: x\r\n\r\n{" + wire.frame({})
    for size in 1, 7, len(stream):
        pieces = iter([stream[at : at + size] for at in range(0, len(stream), size)])
        assert list(wire.messages(lambda pieces=pieces: next(pieces, b""))) == [
            {"a": "é"},
            None,
            {},
        ]


@pytest.mark.parametrize(
    ("stdin", "status", "message"),
    [
        ("", 0, ""),
        ("hello\r\n\r\n", 2, "no Content-Length"),
        ("x" * 9000, 2, "no Content-Length"),
        ("Content-Length: 99999999\r\n\r\n", 2, "longer than 4 MiB"),
    ],
    ids=["empty", "no length", "endless header", "too long"],
)
def test_a_stream_that_is_not_the_protocol(stdin, status, message):
    result = realmode("dap", stdin=stdin)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr and "Traceback" not in result.stderr


FIELDS = """source path breakpoints line lines condition name dataId accessType expression context
variablesReference start count filter value memoryReference instructionReference offset data
instructionOffset instructionCount granularity startFrame levels filters program args keys cwd
frameId check dialect link include speed"""
COMMANDS = """setBreakpoints setFunctionBreakpoints setInstructionBreakpoints setDataBreakpoints
setExceptionBreakpoints continue next stepIn stepOut stepBack reverseContinue pause pause pause
exceptionInfo threads initialize configurationDone launch restart nonsense"""


def test_random_requests_get_exactly_one_response(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_source(tmp_path / "p.asm", "inc table / jmp start", "table dw 3 dup (0)")
    scalars = [
        *(
            0,
            1,
            2,
            4,
            6,
            -1,
            50,
            1 << 70,
            1.5,
            True,
            None,
            "",
            "\0",
            "\ud800",
            "table",
            "AX",
            "[0]",
        ),
        *(
            "start",
            "repl",
            "0x7100",
            "0xFFFFF",
            "0",
            "ax = 5",
            "who table",
            "1/2/x",
            "kA==",
            str(path),
        ),
    ]
    chance, successes = random.Random(11), 0

    def fields(depth):
        made = {name: chance.choice(scalars) for name in FIELDS.split() if chance.random() < 0.6}
        return made | ({"source": fields(0), "breakpoints": [fields(0)]} if depth else {})

    for _ in range(6):
        editor = Editor()
        for _ in range(40):
            editor.ask(
                "launch", **{"program": str(path), "headless": True} | dict([fields(0).popitem()])
            )
        editor.launch(path, stopOnEntry=True)
        for number in range(500):
            command = chance.choice([*COMMANDS.split(), *inspection.REQUESTS])
            arguments = fields(chance.randrange(2)) if number % 20 else chance.choice(scalars)
            editor.received.clear()
            editor.adapter.handle({"seq": number, "command": command, "arguments": arguments})
            (response,) = (each for each in editor.received if each["type"] == "response")
            assert response["request_seq"] == number and (
                response["success"] or response["message"]
            )
            successes += response["success"]
            if number % 25 == 0:
                editor.adapter.work()
        editor.adapter.close()
    assert successes > 500


def test_the_console_repeats_the_input_for_an_edited_program(tmp_path):
    path, editor = write_source(tmp_path / "p.asm", "mov ah, 8 / int 21h / int 3"), Editor()
    editor.launch(path)
    editor.ask("evaluate", expression="keys a", context="repl")
    editor.until("stopped")
    write_source(path, "mov ah, 8 / int 21h / inc al / mov ah, 4Ch / int 21h")
    editor.ask("evaluate", expression="replay", context="repl")
    assert editor.until("exited") == {"exitCode": ord("b")}
