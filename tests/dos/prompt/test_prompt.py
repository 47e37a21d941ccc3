import pytest

from emu.stops import Stop
from tests.assembled import assembled
from tests.dos.rig import PromptRig, tree


def says(text, ending="ret"):
    return f'mov dx, text / mov ah, 9 / int 21h / {ending} / text: db "{text}$"'


ECHO = "mov dx, 81h / movzx cx, byte [80h] / mov bx, 1 / mov ah, 40h / int 21h / ret"


def prompt_with(folder, files, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return PromptRig(folder, **options)


def test_the_text_that_is_already_typed_runs_a_bundled_program(tmp_path):
    (tmp_path / "game.asm").write_text(says("playing"))
    (tmp_path / "c").mkdir()
    rig = PromptRig(tmp_path / "c", {"GAME": tmp_path / "game.asm"}, typed="GAME")
    assert rig.screen == "C:\\>GAME"
    rig.run("\n")
    assert rig.screen == "C:\\>GAME\nplaying\n\nC:\\>"
    rig.run("help\n")
    assert "Always here: GAME" in rig.screen
    assert max(map(len, rig.screen.splitlines())) < 80  # A row that wraps is full.


def test_the_source_wins_and_is_read_anew(tmp_path):
    rig = prompt_with(tmp_path, {"Hi.Asm": says("one"), "hi.com": assembled(says("ready"))})
    rig.run("hI\n")
    (tmp_path / "Hi.Asm").write_text(says("two"))
    rig.run("{F3}\nHI.COM\n")
    assert [line for line in rig.screen.split() if ">" not in line] == ["one", "two", "ready"]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("nothing", "Bad command or file name"),
        ("text.txt", "Bad command or file name"),
        ("empty", "C:\\EMPTY.COM is empty"),
        ("type none", "File not found"),
        ("type", "TYPE needs"),
        ("type text.txt", "one\ntwo\n\nC:\\>"),
        ("cd none", "Path not found"),
        ("cd..", "Path not found"),
        ("cd", "C:\\\n"),
        ("dir *.exe", "File not found"),
        ("dir | more", "Pipes are not supported"),
        ("dir >", "A file name must follow >"),
        ("dir >..\\out", "Path not found"),
        ("oops >text.txt", "Bad command"),
    ],
)
def test_answers(tmp_path, line, answer):
    files = {"text.txt": b"one\ntwo\r\n\x1ahidden", "empty.com": b""}
    rig = prompt_with(tmp_path, files)
    rig.run(line + "\n")
    assert rig.screen.partition("\n")[2].startswith(answer)
    assert rig.screen.endswith("\nC:\\>")
    assert tree(tmp_path) == files


def test_dir_and_cd(tmp_path):
    rig = prompt_with(tmp_path, {"My Games/a long name.asm": says("found"), "z.txt": bytes(1234)})
    rig.run("dir\n")
    rows = [row.split() for row in rig.screen.splitlines()]
    assert (rows[3][:2], rows[3][-2:]) == (["MYGAME~1", "<DIR>"], ["My", "Games"])
    assert rows[4][:3] == ["Z", "TXT", "1,234"]
    rig.run('cd my games\ncls\n"A long name"\nalongn~1\ncd\\\n')
    assert rig.screen.startswith('C:\\MYGAME~1>"A long name"\nfound')
    assert rig.screen.count("found") == 2
    assert rig.screen.endswith("\nC:\\>")


def test_redirection(tmp_path):
    upper = """again: mov ah, 8 / int 21h / cmp al, 26 / je done / xchg ax, dx / and dl, 0DFh
    mov ah, 2 / int 21h / jmp again / done: ret"""
    rig = prompt_with(tmp_path, {"say.asm": ECHO, "upper.asm": upper})
    rig.run('say "a>b" > x\nsay c>>x\nupper <x >y\ntype y > z\n')
    assert tree(tmp_path)["X"] == b' "a>b" c'
    assert tree(tmp_path)["Z"] == b"\0\2A\x1eB\2\0C"
    assert len(rig.dos.files.table) == 3


def test_ctrl_c_cuts_a_long_answer_short(tmp_path):
    rig = prompt_with(tmp_path, {"big": b"line\n" * 100_000})
    rig.run("type big\n{Ctrl+C}", seconds=1)
    assert rig.output.count(b"line") < 100_000
    assert rig.screen.endswith("\nC:\\>")


def test_exit(tmp_path):
    rig = PromptRig(tmp_path)
    assert (rig.run("exit\n"), rig.prompt.running) == (Stop("exit"), False)


def test_launching_stops_what_runs_and_moves_the_drive(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "my prog.asm").write_text(ECHO)
    rig, bases = prompt_with(tmp_path / "c", {"spin.asm": "cli / jmp $"}), []
    rig.prompt.on_start.add(bases.append)
    rig.run("spin\n", seconds=0.2)
    rig.prompt.launch(tmp_path / "other" / "my prog.asm", "hi")
    rig.run()
    rig.run("{F3}\n")
    assert rig.screen.count('C:\\>"MY PROG.ASM" hi\n hi') == 2
    assert (bases, rig.dos.folder) == ([0x700] * 3, tmp_path / "other")


def test_launching_replaces_what_was_typed(tmp_path):
    (tmp_path / "c").mkdir()
    (tmp_path / "a.asm").write_text(says("ran"))
    rig = PromptRig(tmp_path / "c", typed="SOMETHING LONGER")
    rig.prompt.launch(tmp_path / "a.asm", keep_drive=True)
    rig.run()
    assert (rig.screen, rig.dos.folder) == ("C:\\>A.ASM\nran\n\nC:\\>", tmp_path / "c")


def test_a_program_made_on_a_read_only_drive_runs(tmp_path):
    rig = prompt_with(tmp_path, {"image": assembled(says("ran"))}, read_only=True)
    rig.run("type image > new.com\nnew\n")
    assert ("\nran\n" in rig.screen, list(tree(tmp_path))) == (True, ["image"])


def wipe(segment, size):
    return f"push {segment} / pop es / xor di, di / mov cx, {size} / mov al, 0F4h / rep stosb"


HOOK = "mov dx, $ / mov ax, 2508h / int 21h / mov al, 9 / int 21h"
DAMAGE = {
    "vectors": HOOK,
    "memory blocks": wipe(0x600, 0x1000),
    "data area": wipe(0x40, 0x100),
    "rom": wipe(0xF000, 0x8000),
    "everything low": wipe(0, 0x7000),
    "chips": "mov al, 0FFh / out 21h, al / mov al, 30h / out 43h, al / mov al, 3 / out 61h, al",
    "video": "mov ax, 13h / int 10h",
    "handles": "mov bx, 1 / mov ah, 3Eh / int 21h / mov dx, 81h / mov byte [83h], 0 / mov ah, 3Ch"
    " / xor cx, cx / int 21h",
}


@pytest.mark.parametrize("ending", ["ud2", "mov ax, 4C00h / int 21h"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_the_machine_is_sound_after_any_program(tmp_path, damage, ending):
    rig = prompt_with(
        tmp_path, {"bad.asm": f"cli / {DAMAGE[damage]} / {ending}", "ok.asm": says("well")}
    )
    vectors, free = rig.memory.read(0, 0x200), rig.dos.arena.largest()
    rig.run("bad x\n", seconds=0.1)
    if rig.prompt.running:
        rig.prompt.resume("stopped")
    ticks = rig.memory.get16(0x46C)
    rig.run("ok\n", seconds=1)
    assert rig.screen.endswith("ok\nwell\n\nC:\\>")
    assert (rig.memory.read(0, 0x200), rig.dos.arena.largest()) == (vectors, free)
    assert (rig.bios.video.mode, rig.machine.speaker.control, len(rig.dos.files.table)) == (3, 0, 3)
    assert rig.memory.get16(0x46C) != ticks


def test_a_last_picture_stays_until_a_key(tmp_path):
    rig = prompt_with(tmp_path, {"draw.asm": "mov ax, 13h / int 10h / ret"})
    rig.run("draw\n")
    assert (rig.bios.video.mode, rig.screen) == (0x13, "C:\\>")
    rig.run("{F3}")
    assert (rig.bios.video.mode, rig.screen) == (3, "C:\\>draw")


CLOCK = """jmp start / tick: inc word [cs:200h] / iret
start: mov word [200h], 0 / mov dx, tick / mov ax, 251Ch / int 21h / {}"""


@pytest.mark.parametrize(
    "ending", ["mov dx, 202h / int 27h", "mov dx, 21h / mov ah, 31h / int 21h"]
)
def test_a_resident_program_outlives_the_fault_of_the_next(tmp_path, ending):
    rig = prompt_with(tmp_path, {"clock.asm": CLOCK.format(ending), "bad.asm": CLOCK.format("ud2")})
    rig.run("clock\nbad\n", seconds=3)
    assert [stop.reason for stop in rig.endings] == ["exit", "fault"]
    assert rig.memory.get16(0x7200) in range(50, 55)


def test_a_handler_kept_in_the_vector_table_stays(tmp_path):
    install = """push 0 / pop es / mov dword [es:200h], 0CF4C2AB8h
    mov dword [es:7Ch*4], 200h / ret"""
    rig = prompt_with(tmp_path, {"a.asm": install, "b.asm": "int 7Ch / int 21h"})
    rig.run("a\nb\n")
    assert rig.endings[-1] == Stop("exit", code=42)


def test_a_snapshot_in_the_middle_of_a_line(tmp_path):
    rig = prompt_with(tmp_path, {"hi.asm": says("hello")})
    rig.run("h")
    fresh = PromptRig(tmp_path)
    fresh.machine.restore(rig.machine.save())
    fresh.run("i\n")
    assert fresh.screen == "C:\\>hi\nhello\n\nC:\\>"


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        *((tool, "Type the name of the source") for tool in ("masm a;", "TASM/zi a", "ml", "link")),
        ("c:\\tasm\\tlink.exe a", "TLINK is not needed here"),
        ("td a", "realmode studio hello.asm"),
        ("edit a.asm", "realmode studio hello.asm"),
        ("debug", "the real one"),
    ],
)
def test_the_old_tools_say_what_to_type(tmp_path, typed, answer):
    rig = prompt_with(tmp_path, {"debug.asm": says("the real one")})
    rig.run(typed + "\n")
    assert answer in rig.screen


def test_a_launched_program_starts_in_its_own_directory(tmp_path):
    rig = prompt_with(tmp_path, {"src/a.asm": says("here")})
    rig.prompt.launch(tmp_path / "src/a.asm")
    rig.run("{F3}\n")
    assert rig.screen.split() == ["C:\\SRC>A.ASM", "here"] * 2 + ["C:\\SRC>"]
