"""What is read from makefiles, batch files, shell scripts, dosbox.conf and tasks."""

import os
import random
import re
import shutil
import subprocess

import pytest

from asm import scripts
from asm.scripts.model import Build, Image, Missing
from asm.sources import Sources

PROGRAM = ".model small\n.code\ns: ret\nend s\n"
SOURCES = {
    "game.asm": PROGRAM,
    "io.asm": "public Put\n",
    "src/draw.asm": "public Draw\n",
    "inc/defs.inc": "",
    "boot.asm": "org 7C00h\n",
    "kernel.asm": "nop\n",
    "apps/a.asm": "nop\n",
    "apps/b.asm": "nop\n",
    "note.txt": "hello",
}


def findings(folder, files):
    for name, text in (SOURCES | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return scripts.in_folder(folder, Sources(project=folder))


def best(folder, files):
    return findings(folder, files).programs(Sources())[0]


def summary(made):
    if isinstance(made, Build):
        words = ["+".join(each.stem for each in made.sources)]
        words += [f"-I{each.name}" for each in made.include_dirs if each.name == "inc"]
        return " ".join(words + [f"-D{name}={value}" for name, value in made.defines])
    if isinstance(made, Image):
        parts = [f"{summary(p.content)}@{p.start}" for p in made.parts if p.content != b""]
        return " ".join(parts + [f"{name}={summary(each)}" for name, each in made.files])
    return "?" if isinstance(made, Missing) else getattr(made, "stem", "")


LINKED = [
    ("a.bat", "tasm /iinc /dN=2 game+io src\\draw\ntlink/v game io draw,game;"),
    ("a.bat", "@TASM/zi/iinc/dN=2 *.asm\r\n@tasm src\\*.asm\r\n@TLINK game+io+draw/x\r\n\x1a"),
    ("a.bat", "masm /Iinc /DN=2 game;\nmasm io;\ncd src\nmasm draw,..\\;\ncd..\nlink game io draw"),
    ("a.bat", "ml /I inc /DN=2 /Fegame game.asm io.asm src\\draw.asm /link /map"),
    ("a.bat", "set F=/iinc\nset F=%F% /dN=2\nfor %%f in (game io) do tasm %F% %%f\n"
              "if errorlevel 1 goto end\ngoto on\ntlink game\n:on\ntlink game io src\\draw\n:end"),
    ("a.cmd", 'cd /d "%~dp0"\nfor %%f in (game.asm io.asm src\\*.asm) do (\n'
              "  call :one %%f || exit /b\n  set ALL=!ALL! %%~nf\n)\ntlink %ALL%\ngoto :eof\n"
              ":one\nif exist %1 (tasm /iinc /dN=2 %1) else (tasm nothing)"),
    ("a.bat", "echo game+io+>l.rsp\necho src\\draw>>l.rsp\ntasm /iinc /dN=2 game\ntlink @l.rsp"),
    ("a.bat", "C:\\TASM\\TASM /iinc /dN=2 C:\\MY\\game\nC:\\TASM\\TLINK game io C:\\MY\\SRC\\draw"),
    ("Makefile", "O = game.obj io.obj \\\n  draw.obj\nvpath %.asm src\ngame.exe: $(O)\n"
                 "\tjwlink format dos $(^:%=file %) name $@\n%.obj: %.asm\n"
                 "\t@jwasm -Iinc -DN=2 -Fo$@ $<\nclean:\n\trm *.asm"),
    ("MAKEFILE", "!ifdef DEBUG\nN = 1\n!else\nN = 2\n!endif\n"
                 "game.exe: game.obj io.obj draw.obj\n  tlink @&&|\ngame+\nio draw\ngame\n|\n"
                 ".asm.obj:\n  tasm /iinc /dN=$(N) $&\n{src}.asm.obj:\n  tasm $<"),
    ("a.mak", "game.exe: $$(@B).obj io.obj src\\draw.obj\n\tlink $**,$@;\n"
              ".asm.obj:\n\t$(AS) /c /Iinc /DN=2 /Fo$@ $<"),
    ("run.sh", 'dosbox -c "mount d $(pwd)" -c d: -c "tasm /iinc /dN=2 game" \\\n'
               '  -c "tlink game io src\\draw"'),
    ("dosbox.conf", "[cpu]\ncycles=9\n[autoexec]\n# tasm\nmount c .\nc:\ncd src\ncd \\\n"
                    "tasm /i\\x /iinc /dN=2 game\ntlink game+io+draw"),
    (".vscode/tasks.json", '{"tasks": [ // link\n{"label": "l", "dependsOn": "a", "command": '
        '"tlink game io src\\\\draw"}, {"label": "a", "command": "tasm", "args": ["/iinc", '
        '"/dN=2", "${workspaceFolder}/game.asm",]},]}'),
    ("scripts/build.sh", "jwasm -I inc -DN=2 game.asm\nwlink sys dos file game,io,src/draw"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text"), LINKED)
def test_modules_folders_and_symbols(tmp_path, name, text):
    recipe = best(tmp_path, {name: text})
    assert (summary(recipe.made), recipe.skipped) == ("game+io+draw -Iinc -DN=2", ())


NASM = "nasm boot.asm -o boot.bin\nnasm -fbin -okernel.bin kernel.asm\n"
DISKS = [
    ("a.sh", "nasm kernel.asm; mcopy -i note.txt kernel ::K", "note@0 K=kernel"),
    ("a.bat", f"{NASM}for %%f in (kernel.bin) do set /a N=%%~zf+2\n"
              "dd if=kernel.bin of=boot.bin bs=512 seek=%N%", "boot@0 kernel@1536"),
    ("a.sh", f"{NASM}cat boot.bin kernel.bin > os.img", "boot@0 kernel@None"),
    ("a.bat", f"{NASM}copy /b boot.bin + kernel.bin /b os.img", "boot@0 kernel@None"),
    ("a.sh", f"{NASM}cp boot.bin o.img; dd if=kernel.bin of=o.img bs=1K seek=2",
             "boot@0 kernel@2048"),
    ("a.sh", f"{NASM}cat boot.bin kernel.bin /dev/zero | dd of=o.img count=2880",
             "boot@0 kernel@None"),
    ("a.bat", f"{NASM}partcopy boot.bin 0 200 a.flp 0\nimdisk -a -f a.flp -m B:\n"
              "copy kernel.bin b:\\\ncopy *.txt B:", "boot@0 KERNEL.BIN=kernel NOTE.TXT=note"),
    ("a.sh", f"{NASM}mkfs.fat -F 12 -C d 1440\ndd conv=notrunc if=boot.bin of=d\nmmd -i d ::/BIN\n"
             "for f in apps/*.asm; do\n nasm $f\n mcopy -i d ${f%.asm} ::BIN\ndone",
             "boot@0 BIN/= BIN/A=a BIN/B=b"),
    ("a.sh", f"{NASM}mformat -i d.img -B boot.bin ::\nmkdir m && sudo mount -o loop d.img m\n"
             "cp kernel.bin m/k.sys\numount m; rm -rf m", "boot@0 K.SYS=kernel"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text", "expected"), DISKS)
def test_disks(tmp_path, name, text, expected):
    assert summary(best(tmp_path, {name: text}).made) == expected


@pytest.mark.parametrize(
    ("command", "skipped"),
    [
        ("mkfs.fat -F 32 d", ("FAT32 (line 3)",)),
        ("mkdosfs -F16 d", ("FAT16 (line 3)",)),
        ("mformat -F -i d ::", ("FAT32 (line 3)",)),
        ("mkfs.fat -F 12 d", ()),
    ],
)
def test_a_volume_that_is_not_fat12_is_named(tmp_path, command, skipped):
    text = f"{NASM}{command}\ndd conv=notrunc if=boot.bin of=d\nmcopy -i d kernel.bin ::"
    assert best(tmp_path, {"a.sh": text}).skipped == skipped


# Each assembles boot.asm with the symbol V. What that is, the real tool says.
SHELL = [
    'f=src/draw.asm; v="${f##*/}-${f%.*}-${none:-x}-${f/dr/DR}"',
    'a=(one "two three"\n four); for w in "${a[@]}"; do v=$v$(echo $w | cut -d" " -f1); done',
    'f() { local n=$1; [ "$n" -gt 2 ] && return; v+=$n; }; for i in 1 3 2; do f $i; done',
    'case "$1" in clean|x) v=a;; "") v=b;; *) v=c;; esac',
    'if [ ! -f io.asm ]; then v=a\nelif [[ -d src && -z "$v" ]]; then v=b\nelse v=c; fi',
    "n=3; v=$(( (n + 511) / 512 * 2 ))`basename src/draw.asm .asm`",
    "cat <<END\nv=wrong\nEND\n(cd src); for f in apps/*; do v=$v${f#*/}; break; done # v=no",
    "v=$(find -L src/ inc -type f -name 'd*.inc')$(find -name draw.asm)$(find src -type f)",
]
MAKE = [
    "$(eval V := $(strip a ))",
    "S := $(wildcard apps/*.asm)\nV = $(subst $(E) ,-,$(notdir $(S:.asm=.o)))",
    "A = 1\nB := $(A)\nA = 2\nA ?= 3\nV = $(A)$(B)",
    "ifeq ($(OS),none)\nV = a\nelse ifneq (,$(findstring b,abc))\nV = b\nelse\nV = c\nendif",
    "F = $(2)$(1)\nV = $(call F,a,b)$(lastword $(foreach n,1 2,x$(n)))$(if $(NO),y,n)",
    "V = $(patsubst %.asm,o/%,$(filter-out b%,a.asm b.asm))$(shell echo hi)$(@F)$(<D)",
]


@pytest.mark.skipif(os.name == "nt", reason="needs Unix's tools")
@pytest.mark.parametrize(
    ("tool", "name", "text"),
    [("bash", "a.sh", f"{each}\nNASM -DV=$v boot.asm") for each in SHELL]
    + [
        ("make", "Makefile", f"{each}\no/b: apps/a.asm\n\t@NASM -DV=$(V) boot.asm") for each in MAKE
    ],
)
def test_values_are_those_of_the_real_tool(tmp_path, tool, name, text):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    ours = best(tmp_path, {name: text.replace("NASM", "nasm")}).made.defines
    (tmp_path / name).write_text(text.replace("NASM", "echo"))
    command = [tool, name] if tool == "bash" else [tool, "-s"]
    theirs = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert ours == (("V", re.search(r"-DV=(\S+)", theirs)[1]),)


def test_what_is_not_followed_is_named_and_never_run(tmp_path):
    text = "touch ran\npython3 gen.py\nnasm -DWHEN=$(date) boot.asm\nls -l"
    recipe = best(tmp_path, {"a.sh": text})
    assert recipe.skipped == ("python3 (line 2)", "the value of WHEN (line 3)")
    assert not (tmp_path / "ran").exists() and not (tmp_path / "boot").exists()


def test_a_disk_with_a_gap_is_not_taken(tmp_path):
    text = "nasm boot.asm\ngcc k.c -o k\ncat boot k > os.img"
    recipe = best(tmp_path, {"a.sh": text})
    assert summary(recipe.made) == "boot"
    assert recipe.gap == "the disk of a.sh cannot be made, as it needs what gcc makes, at line 2"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize(("name", "text"), [LINKED[4], LINKED[8], LINKED[11], LINKED[13]])
def test_however_it_was_saved(tmp_path, name, text, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    assert summary(best(tmp_path, {name: data}).made) == "game+io+draw -Iinc -DN=2"


def test_nothing_outside_the_folder_is_reached(tmp_path):
    project, secret = tmp_path / "p", tmp_path / "secret"
    project.mkdir()
    secret.write_text("nasm kernel.asm")
    names = ["../secret", secret.as_posix(), "../*", "../p/../secret"]
    if os.name != "nt":
        (project / "link").symlink_to(secret)
        (project / "up").symlink_to(tmp_path)
        names += ["link", "up/secret"]
    for name in names:
        text = f"nasm -I.. -Iup boot.asm\nmcopy -i boot {name} ::\nsh {name}\nnasm {name} -o x"
        found = findings(project, {"a.sh": text})
        assert {each.main.name for each in found.recipes} == {"boot.asm"}
        assert all(isinstance(made, Missing) for _, made in getattr(found[0][0].made, "files", ()))
        assert not any(each.include_dirs for each in found.recipes)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.sh", "f() { f; f; }; f"),
        ("a.sh", "sh a.sh; sh a.sh"),
        ("a.sh", "v=x\n" + "v=$v$v\n" * 99),
        ("a.sh", "cat boot.asm io.asm > x\n" + "cat x x > x\n" * 99),
        ("a.sh", "for i in 1 2 3 4 5 6 7 8; do " * 9 + "true; " + "done; " * 9),
        ("a.sh", "(" * 50_000),
        ("a.sh", "true && " * 20_000),
        ("a.bat", "call a.bat\ncall a.bat"),
        ("a.bat", "set v=x\n" + "set v=%v%%v%\n" * 99),
        ("Makefile", "A = $(B)\nB = $(A)\nall: $(A)"),
        ("Makefile", "include Makefile"),
        ("Makefile", "".join(f"V{n + 1} = $(V{n})$(V{n})\n" for n in range(30)) + "a: $(V30)"),
    ],
    ids=lambda text: text[:12],
)
def test_limits(tmp_path, name, text):
    found = findings(tmp_path, {name: f"{text}\nnasm boot.asm"})
    assert [*found.failures.values()] == [
        f"{name} cannot be followed: it is too long, or nests or repeats too much"
    ]


def test_no_script_breaks_a_reader(tmp_path):
    samples = [each[:2] for each in LINKED + DISKS]
    samples += [("a.sh", each) for each in SHELL] + [("Makefile", f"{e}\na: $(V)") for e in MAKE]
    pieces = [piece for _, text in samples for piece in re.findall(r"\w+|\W", text)] + ["\0", "é"]
    findings(tmp_path, {})
    chance = random.Random(22)
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 300))):
        name, text = chance.choice(samples)
        mutant = re.findall(r"\w+|\W", text)
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(mutant) + 1)
            mutant[at : at + chance.randint(0, 4)] = chance.choices(pieces, k=chance.randint(0, 2))
        script = tmp_path / name
        script.parent.mkdir(exist_ok=True)
        script.write_text("".join(mutant), encoding="utf-8")
        found = scripts.in_folder(tmp_path, Sources(project=tmp_path))
        for recipe in found.recipes if found else ():
            assert all(path.is_relative_to(tmp_path) for path in recipe.sources)
        script.unlink()


def test_a_program_that_is_copied_to_a_dos_disk_runs_by_itself(tmp_path):
    text = "nasm kernel.asm -o k.com\nmcopy -i dos.img k.com ::\nqemu-system-i386 dos.img"
    assert summary(best(tmp_path, {"a.sh": text, "dos.img": "x"}).made) == "kernel"
