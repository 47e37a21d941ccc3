"""The plugin, in test runs of its own, as somebody who installed the package has it."""

import subprocess
import sys
import textwrap

import pytest

import realmode
from realmode.api.pc import session_of
from realmode.testing.coverage import Coverage
from tests.command import environment, write_source


@pytest.fixture
def run(tmp_path):
    def run(test, *options):
        (tmp_path / "checks").mkdir(exist_ok=True)
        (tmp_path / "checks" / "test_it.py").write_text(textwrap.dedent(test))
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
        env = environment() | {"PYTHONUTF8": "1", "TMPDIR": str(tmp_path), "PYTEST_ADDOPTS": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8", timeout=120
        )

    return run


def test_an_unrelated_test_run_imports_next_to_nothing(run):
    result = run("""
        import sys
        def test_it():
            ours = "realmode", "asm", "emu", "dos", "bios", "video", "numpy"
            assert {name for name in sys.modules if name.split(".")[0] in ours} == {
                "realmode", "realmode.errors", "realmode.siblings", "realmode.testing",
                "realmode.testing.plugin",
            }
        """)
    assert result.returncode == 0, result.stdout


def test_later_programs_are_found_beside_the_test(run, tmp_path):
    (tmp_path / "checks").mkdir()
    write_source(tmp_path / "checks" / "seven.asm", "mov ax, 4C07h / int 21h")
    result = run("""
        def test_it(load_pc):
            pc = load_pc("seven.asm", then="seven.asm")
            pc.then("seven.asm")
            assert (pc.run(), pc.instructions) == (7, 6)
        """)
    assert result.returncode == 0, result.stdout


PAINT = """mov ax, 13h / int 10h / push 0A000h / pop es / mov byte ptr es:[{}], 4
mov ah, 0Eh / mov bl, 7 / mov al, '{}' / int 10h / mov bx, {}"""
GOLDENS = """
    import pytest
    @pytest.mark.parametrize("name", ["t.jsonl.gz", "s.txt", "s.png", "out.txt", "memory.bin"])
    def test_it(load_pc, assert_golden, name):
        pc = load_pc("paint.asm")
        trace = pc.trace()
        pc.run()
        values = {"t": trace, "s": pc.screen, "o": pc.output, "m": pc.mem.read(0xA0C80, 16)}
        assert_golden(values[name[0]], name)
    """


def test_the_life_of_golden_files(run, tmp_path):
    write_source(tmp_path / "paint.asm", ".186 / " + PAINT.format(3205, "A", 1))
    missing = run(GOLDENS).stdout
    assert "5 failed" in missing
    assert "There is no such file" in missing
    assert not (tmp_path / "checks" / "golden").exists()

    assert "5 passed" in run(GOLDENS, "--realmode-update").stdout
    (tmp_path / "checks" / "golden" / "s.txt").write_bytes(b"\xef\xbb\xbfA\r\n")
    assert "5 passed" in run(GOLDENS).stdout

    write_source(tmp_path / "paint.asm", ".186 / " + PAINT.format(3206, "B", 1))
    changed = run(GOLDENS).stdout
    assert "5 failed" in changed
    assert "this run: paint.asm:9  mov byte ptr es:[3206], 4" in changed
    assert "+B" in changed
    assert "From byte 5:" in changed
    assert "to (6, 10)" in changed
    assert "│B│" in changed


def test_a_failure_shows_the_screen_and_an_endless_loop_its_line(run, tmp_path):
    code = "mov ah, 9 / mov dx, offset text / int 21h / spin: jmp spin"
    write_source(tmp_path / "spin.asm", code, "text db 'Hello$'")
    test = """
        def test_it(load_pc):
            load_pc("spin.asm").run()
        """
    shown = run(test, "-o", "realmode_limit=0.5").stdout
    assert "spin.asm:7: still running after 0.5 emulated seconds" in shown
    assert "│Hello" in shown
    assert "AX=09" in shown
    assert "pc.py" not in shown


def test_files_stay_in_memory_unless_a_drive_is_given(load_pc, tmp_path):
    code = "mov dx, offset new / mov cx, 0 / mov ah, 3Ch / int 21h"
    path = write_source(tmp_path / "p.asm", code, "new db 'new.txt', 0")
    pc = load_pc(path)
    pc.run()
    assert (pc.read_file("new.txt"), list(tmp_path.iterdir())) == (b"", [path])
    load_pc(path, drive=tmp_path).run()
    assert len(list(tmp_path.iterdir())) == 2


COVERED = """\
.model tiny
include twice.inc
.code
org 100h
start:  ret
sign proc
        cmp ax, 0
        jl minus
        je zero
        mov cx, 3
again:  twice
        loop again
        ret
minus:  neg ax
        ret
zero:   ret
sign endp
end start
"""
COVERING = """
    import pytest
    @pytest.mark.parametrize("value", [5, 0])
    def test_it(load_pc, value):
        load_pc("sign.asm").call("sign", ax=value)
    """


@pytest.mark.parametrize("options", [(), ("-n", "2")])
def test_coverage(run, tmp_path, options):
    (tmp_path / "sign.asm").write_text(COVERED)
    (tmp_path / "twice.inc").write_text("twice macro\n add ax, ax\n endm\n")
    shown = run(COVERING, "--realmode-lcov=out/lcov.info", *options).stdout
    summary = "sign.asm: lines 8/11 (72%), branches 5/6 (83%)\n"
    assert summary + "  never run: 5, 14-15\n  never taken: 8\n" in shown
    lcov = (tmp_path / "out" / "lcov.info").read_text()
    assert lcov.replace("\n", " ") == (
        f"SF:{tmp_path / 'sign.asm'} "
        "BRDA:8,0,0,0 BRDA:8,0,1,2 BRDA:9,0,0,1 BRDA:9,0,1,1 BRDA:12,0,0,2 BRDA:12,0,1,1 "
        "BRF:6 BRH:5 DA:5,0 DA:7,2 DA:8,2 DA:9,2 DA:10,1 DA:11,3 DA:12,3 DA:13,1 "
        "DA:14,0 DA:15,0 DA:16,1 LF:11 LH:8 end_of_record "
        f"SF:{tmp_path / 'twice.inc'} BRF:0 BRH:0 DA:2,3 LF:1 LH:1 end_of_record "
    )


def test_an_interrupt_after_a_jump_does_not_lose_it(run, tmp_path):
    write_source(tmp_path / "p.asm", "mov cx, 50000 / again: loop again")
    test = """
        def test_it(load_pc):
            load_pc("p.asm", speed=10_000).run()
        """
    run(test, "--realmode-lcov=lcov.info")
    assert "BRDA:5,0,0,49999\nBRDA:5,0,1,1\n" in (tmp_path / "lcov.info").read_text()


def covered(path, **options):
    coverage = Coverage()
    with realmode.load(path, **options) as pc:
        coverage.follow(session_of(pc).computer)
        pc.run()
    coverage.collect()
    return coverage.files


def test_a_long_run_is_counted_to_its_end(tmp_path):
    code = "mov bx, 9 / outer: mov cx, 50000 / inner: loop inner / dec bx / jnz outer"
    [(lines, branches)] = covered(write_source(tmp_path / "p.asm", code)).values()
    assert [*lines.values()] == [1, 9, 450_000, 9, 9, 1, 1]
    assert [*branches.values()] == [449_991, 9, 8, 1]


def test_each_of_several_programs_counts_only_its_own_lines(tmp_path):
    stay = "mov dx, offset service / mov ax, 2560h / int 21h / mov ax, 3100h / int 21h"
    write_source(tmp_path / "a.asm", f"{stay} / service: iret")
    write_source(tmp_path / "b.asm", "mov cx, 9000 / again: int 60h / loop again")
    write_source(tmp_path / "c.asm", "nop / nop / nop / nop")
    files = covered(tmp_path / "a.asm", then=[tmp_path / "b.asm", tmp_path / "c.asm"])
    counts = [[*files[name].lines.values()] for name in sorted(files)]
    assert counts == [[1, 1, 1, 1, 1, 9000, 0, 0], [1, 9000, 9000, 1, 1], [1] * 6]


def test_workers_that_would_write_one_golden_differently(run):
    test = """
        import pytest
        @pytest.mark.parametrize("text", "ab")
        def test_it(assert_golden, text):
            assert_golden(text, "one.txt")
        """
    shown = run(test, "--realmode-update", "-n", "2").stdout
    assert "1 failed, 1 passed" in shown
    assert "would write different content" in shown


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_a_file_name_stays_text(run, tmp_path):
    write_source(tmp_path / "p\x1b[2J\nDA:1,1.asm", "nop")
    test = """
        def test_it(load_pc):
            assert load_pc("p\\x1b[2J\\nDA:1,1.asm").run() == 1
        """
    shown = run(test, "--realmode-lcov=lcov.info", "--tb=short").stdout
    assert "realmode: p?[2J DA:1,1.asm" in shown
    assert "\x1b" not in shown
    lines = (tmp_path / "lcov.info").read_text(encoding="utf-8").splitlines()
    assert lines[0].endswith("p?[2J?DA:1,1.asm")


@pytest.mark.parametrize("program", ["mine/sign.asm", "mine"])
def test_coverage_of_a_solution_leaves_out_its_reference(run, tmp_path, program):
    for folder in tmp_path / "checks" / "mine", tmp_path / "checks" / "theirs":
        folder.mkdir(parents=True)
        (folder / "sign.asm").write_text(COVERED)
        (folder / "twice.inc").write_text("twice macro\n add ax, ax\n endm\n")
    test = f"""
        import pytest
        @pytest.mark.parametrize("value", [5, 0])
        def test_it(load_solution, value):
            mine = load_solution({program!r}, reference="theirs/sign.asm")
            mine.check(call="sign", set={{"registers": {{"ax": value}}}}, same=["ax"])
        """
    shown = run(test, "--realmode-cov").stdout.replace("\\", "/")
    assert "2 passed" in shown
    assert "checks/mine/sign.asm: lines 8/11 (72%), branches 5/6 (83%)\n" in shown
    assert "theirs" not in shown


def test_hypothesis_gets_a_new_pc_each_time_and_they_do_not_pile_up(run, tmp_path):
    write_source(tmp_path / "p.asm", "inc count", "count db 0")
    test = """
        import pytest
        from hypothesis import given, settings, strategies as st
        from realmode.api.pc import session_of

        cpus = []

        @pytest.fixture(scope="module")
        def shared(load_pc):
            return load_pc("p.asm")

        @settings(deadline=None, max_examples=12, database=None)
        @given(st.integers())
        def test_it(load_pc, shared, number):
            pc = load_pc("p.asm")
            cpus.append(session_of(pc).computer.machine.cpu)
            pc.run()
            assert pc.mem["count"] == 1
            assert sum(not cpu.closed for cpu in cpus) <= 2

        def test_afterwards(load_pc, shared):
            assert len(cpus) == 12 and all(cpu.closed for cpu in cpus)
            held = [load_pc("p.asm") for _ in range(4)]
            assert [pc.run() for pc in (*held, shared)] == [0] * 5
        """
    shown = run(test, "--realmode-cov").stdout
    assert "2 passed" in shown
    assert "p.asm: lines" in shown
