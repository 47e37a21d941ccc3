"""What a folder tells of its build, where no script says it right."""

import pytest

from realmode.computer.program import BuildOptions, read
from realmode.errors import LoadError
from tests.nasm import nasm

BOOT = "org 7C00h / int 13h / {} / times 510 - ($ - $$) db 0 / dw 0AA55h"
UNSIZED = ".model small / .stack / .code / s: mov [bx], 5 / end s"
AS_BYTE, AS_WORD = b"\xc6\x07\x05", b"\xc7\x07\x05\x00"  # as from NASM


@pytest.fixture
def built(tmp_path):
    def build(files, name=""):
        for file, content in files.items():
            data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(data)
        return read(tmp_path / name, BuildOptions())

    return build


def said(program):
    return "\n".join(each.message for each in program.warnings)


COMMANDS = [
    "nasm -f bin boot.asm -o boot.bin",
    "nasm -f bin game.asm -o game.bin",
    "dd if=boot.bin of=os.img",
    "dd if=game.bin of=os.img seek=4 conv=notrunc",
]


@pytest.mark.parametrize("form", ["{}", "    $ {}", "1. Type `{}` there.", "- {}"])
def test_a_readme_says_how_a_disk_is_put_together(built, form):
    readme = " / ".join(["Install NASM first.", "cd os", *map(form.format, COMMANDS)])
    program = built({"README.md": readme, "src/boot.asm": BOOT.format(""), "src/game.asm": "db 7"})
    assert (program.image[512], program.image[4 * 512]) == (0, 7)
    assert "took from README.md" in said(program)


def test_a_script_counts_before_a_readme(built):
    script = " / ".join(COMMANDS).replace("seek=4", "seek=2")
    files = {"README": " / ".join(COMMANDS), "build.sh": script}
    image = built(files | {"boot.asm": BOOT.format(""), "game.asm": "db 7"}).image
    assert (image[2 * 512], image[4 * 512]) == (7, 0)


def test_a_readme_gives_the_modules(built):
    main = ".model small / .stack / extrn f:near / .code / s: call f / end s"
    module = ".model small / public f / .code / f: db '{}' / end"
    files = {"main.asm": main, "one.asm": module.format("first"), "two.asm": module.format("other")}
    assert b"other" in built(files | {"readme.txt": "TLINK MAIN TWO"}).image


def test_a_module_named_like_the_name_that_is_missing_is_taken(built):
    main = ".model small / .stack / extrn draw:near / .code / s: call draw / end s"
    module = ".model small / public draw / .code / draw: db '{}' / end"
    files = {"draw.asm": module.format("first"), "draw2.asm": module.format("other")}
    assert b"first" in built(files | {"main.asm": main}).image


def test_a_script_finds_sources_that_have_moved(built):
    files = {"src/boot.asm": BOOT.format(""), "src/game.asm": "db 7"}
    assert built(files | {"make.sh": " / ".join(COMMANDS)}).image[4 * 512] == 7


@pytest.mark.parametrize("suffix", ["s", "nasm", "S"])
def test_sources_may_have_other_suffixes(built, suffix):
    files = {f"boot.{suffix}": BOOT.format(""), f"kernel.{suffix}": "db 7"}
    assert built(files).image[512] == 7


def test_a_boot_sector_that_looks_for_a_file_need_not_describe_the_volume(built):
    files = {"boot.asm": BOOT.format('db "KERNEL  BIN"'), "kernel.asm": "db 7"}
    root = built(files).image[19 * 512 :]
    assert root.startswith(b"KERNEL  BIN")


def test_a_kernel_may_offer_the_services_of_dos(built):
    kernel = "org 100h / mov ah, 4Ch / int 21h"
    program = built({"boot.asm": BOOT.format(""), "kernel.asm": kernel})
    assert program.boots
    assert program.image[512:516] == nasm("mov ah, 4Ch / int 21h")


@pytest.mark.parametrize(("tool", "takes_in"), [("nasm {} -o", "incbin"), ("fasm {}", "file")])
def test_a_source_may_put_the_disk_together(built, tool, takes_in):
    names = {"boot": "b.bin", "kernel": "k.bin", "all": "os.img", "dosboot": "dosboot.com"}
    files = {
        "go.sh": " / ".join(f"{tool.format(f'{name}.asm')} {to}" for name, to in names.items()),
        "boot.asm": BOOT.format(""),
        "kernel.asm": "db 7",
        "all.asm": f"{takes_in} 'b.bin' / times 512 db 0 / {takes_in} 'k.bin'",
        "dosboot.asm": "org 100h / int 20h",
    }
    image = built(files).image
    assert (image[:2], image[512], image[1024]) == (nasm("int 13h"), 0, 7)


@pytest.mark.parametrize(("kind", "entry"), [("msdos", 0), ("vfat", 1)])
def test_only_vfat_puts_a_long_name_first(built, kind, entry):
    script = (
        "nasm boot.asm -o boot.bin / nasm kernel.asm -o kernel.bin / mkdosfs -C os.img 1440 / "
        f"dd if=boot.bin of=os.img conv=notrunc / mount -o loop -t {kind} os.img /mnt / "
        "cp kernel.bin /mnt"
    )
    image = built({"go.sh": script, "boot.asm": BOOT.format(""), "kernel.asm": "db 7"}).image
    assert image[19 * 512 :].index(b"KERNEL  BIN") == 32 * entry


@pytest.mark.parametrize(
    ("sign", "code"),
    [
        ({}, AS_BYTE),
        ({"README.md": "Built with Turbo Assembler."}, AS_WORD),
        ({"README.md": "For TASM or emu8086."}, AS_BYTE),
        ({"GAME.OBJ": b"\x80\x0a\x00\x08game.asm"}, AS_WORD),
        ({"GAME.EXE": b"MZ".ljust(28) + b"\x01\x00\xfb\x71jr"}, AS_WORD),  # as TLINK 7.1 signs
    ],
)
def test_a_readme_or_a_built_file_tells_the_assembler(built, sign, code):
    assert built({"game.asm": UNSIZED} | sign).image[512:].startswith(code)


def test_a_folder_may_rely_on_nasm_3_for_a_size(built):
    files = {"game.asm": "[org 100h] / mov [bx], 5"}
    program = built(files)
    assert program.image == AS_BYTE
    assert "taken as a byte" in said(program)
    with pytest.raises(LoadError, match="size of this operand"):
        built(files, "game.asm")


def test_nasm_modules_with_a_stack_need_no_start(built):
    main = "segment code / extern f / mov ax, stack / call f / segment stack stack / resb 64"
    files = {"a.asm": main, "b.asm": "segment code / global f / f: ret", "l.bat": "link a b"}
    assert built(files).image.startswith(b"MZ")


@pytest.mark.parametrize("switch", ["-d N=3", "-dN=3"])
def test_fasm_takes_symbols_from_a_script(built, switch):
    files = {"p.asm": "org 100h / db N", "build.bat": f"fasm {switch} p.asm p.com"}
    assert built(files).image == b"\3"
