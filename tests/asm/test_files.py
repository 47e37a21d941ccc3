"""Sources as people save them, and the files that they include."""

import sys
import unicodedata

import pytest

from asm.assembler import assemble
from asm.program import AssemblyError
from tests.asm.building import build, errors

MASM = ".model tiny\n.code\norg 100h\nstart:\tmov ax, 1 ; {}\n\tdb 'a b'\nend start\n"
NASM = "[org 0x100]\nstart:\tmov ax, 1 ; {}\n\tdb 'a b'\n"
IMAGE = b"\xb8\x01\x00a b"
CATALAN = "posició, què, pàgina, l'adreça"


@pytest.fixture(params=[MASM, NASM], ids=["masm", "nasm"])
def source(request):
    return request.param


@pytest.mark.parametrize(
    ("codec", "comment"),
    [
        *((codec, CATALAN) for codec in ("utf-8", "utf-8-sig", "cp437", "cp850", "cp1252")),
        *((codec, CATALAN) for codec in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("cp1252", "it’s… “so”"),
        ("cp866", "привет, мир"),
        ("gbk", "显示字符串"),
        ("utf-8", "one\u2028line\x85still"),
    ],
)
def test_any_encoding(source, codec, comment):
    assert build(source.format(comment).encode(codec)).image == IMAGE


@pytest.mark.parametrize(
    ("old", "new", "codec"),
    [
        ("\n", "\r\n", "ascii"),
        ("\n", "\r", "ascii"),
        ("\n", "\r\r\n", "ascii"),
        ("\n", "\n\f\n", "ascii"),
        ("\t", "\xa0\xa0", "utf-8"),
        ("\t", "\xa0", "cp1252"),
        ("\t", "\u200f ", "utf-8"),
        ("'a b'", "‘a b’", "utf-8"),
        ("b'\n", "b'\x1a\n", "ascii"),
    ],
)
def test_line_ends_and_blanks(source, old, new, codec):
    assert build(source.replace(old, new).encode(codec)).image == IMAGE


@pytest.mark.parametrize("tail", [b"\x1a", b"\x1aleft over\xff", b"\0" * 100])
def test_what_follows_the_text(source, tail):
    assert build(source.encode() + tail).image == IMAGE


@pytest.mark.parametrize("dialect", ["masm", "nasm"])
def test_strings_of_a_legacy_file_keep_their_bytes(dialect):
    high = bytes(range(0x80, 0x100))
    assert build(b"db '" + high + b"'", dialect=dialect).image == high


@pytest.mark.parametrize("dialect", ["masm", "nasm"])
def test_strings_of_a_unicode_file_become_cp437(dialect):
    accent = unicodedata.normalize("NFD", "ç")
    program = build(f"db '╔═╗é{accent}♥' / db 'Ò€'", dialect=dialect)
    assert program.image == b"\xc9\xcd\xbb\x82\x87\x03O?"
    [warning] = program.warnings
    assert (warning.location.line, "has no 'Ò'" in warning.message) == (2, True)


def one_line(paths, **options):
    with pytest.raises(AssemblyError) as caught:
        assemble(paths, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b" \r\n\x1a", "is empty"),
        (b"; nothing", "no instructions"),
        (b"MZ\x90\0\3\0\0\0\4\0\0\0\xff\xff\0\0\xb8\0\0\0" * 9, "binary"),
        (b".386\n.model flat, stdcall\n.code\ns: ret\nend s", "Windows"),
        (b"INCLUDE Irvine32.inc\n.code", "Windows"),
        (b"section .text\nglobal _start\n_start: mov eax, 1\nint 0x80", "Linux"),
        (b"section .text\nmov rax, 60\nsyscall", "64-bit"),
    ],
)
def test_what_is_no_dos_source_gets_one_line(tmp_path, data, message):
    (tmp_path / "a.asm").write_bytes(data)
    assert message in one_line([tmp_path / "a.asm"])


def test_a_missing_file_a_folder_and_an_unknown_dialect(tmp_path):
    assert "cannot read" in one_line([tmp_path / "a.asm"])
    assert "folder" in one_line([tmp_path])
    assert "choose from" in one_line([tmp_path], dialect="gas")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / next(iter(files))]


def test_includes_are_found_in_any_case_with_either_slash(tmp_path):
    files = {
        "pràctica 1/main.asm": "include SUB\\One.INC\ninclude C:\\TASM\\three.inc",
        "pràctica 1/sub/one.inc": "db 1\ninclude two.inc",
        "pràctica 1/sub/TWO.inc": "db 2",
        "library/three.inc": "db 3",
    }
    program = assemble(write(tmp_path, files), include_dirs=[tmp_path / "library"])
    assert program.image == b"\1\2\3"


def test_the_users_own_emu8086_inc_comes_first(tmp_path):
    files = {"a.asm": "include emu8086.inc\nputc 1", "emu8086.inc": "putc macro c\ndb c\nendm"}
    assert assemble(write(tmp_path, files)).image == b"\1"


@pytest.mark.parametrize("directive", ["include {}", "%include '{}'", "incbin '{}'"])
@pytest.mark.parametrize("route", ["../secret.inc", "link.inc", "absolute"])
def test_confinement(tmp_path, directive, route):
    name = (tmp_path / "secret.inc").as_posix() if route == "absolute" else route
    paths = write(tmp_path, {"work/a.asm": directive.format(name), "secret.inc": "db 1"})
    if sys.platform == "win32" and route != "../secret.inc":
        pytest.skip("links need a privilege, and a drive letter is dropped")
    if route == "link.inc":
        (tmp_path / "work/link.inc").symlink_to(tmp_path / "secret.inc")
    assert assemble(paths).image in (b"\1", b"db 1")
    with pytest.raises(AssemblyError, match="program's own folder"):
        assemble(paths, confine_to=[tmp_path / "work"])


@pytest.mark.parametrize(
    "text", ["ifdef DEBUG / db LEVEL / endif", "%ifdef DEBUG / db LEVEL / %endif"]
)
def test_defines(text):
    assert build(text, defines={"DEBUG": "", "LEVEL": "7"}).image == b"\7"


def test_a_missing_include_is_reported_at_its_line():
    [error] = errors("nop / include nowhere.inc / undefined_macro")
    assert (error.location.line, "cannot find 'nowhere.inc'" in error.message) == (2, True)


def test_lines_after_a_ctrl_z_are_read_as_masm_and_tasm_read_them():
    assert build(b"org 100h\r\nnop\r\n\x1a\x1a\r\ncli\r\nsti\r\n").image == b"\x90\xfa\xfb"
