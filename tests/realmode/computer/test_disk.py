"""Floppy images from their description. mtools and dosfstools judge the FAT12."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from realmode.computer import fat12
from realmode.computer.building import BuildOptions, Source, assemble_stage
from realmode.computer.disk import Disk, File, Piece, build
from realmode.computer.program import read
from realmode.errors import LoadError


def image_of(*pieces, files=(), size=0):
    return build(Disk(pieces, files, size), partial(assemble_stage, BuildOptions()), Path()).image


def test_pieces_go_where_cat_and_dd_put_them():
    image = image_of(
        Piece(b"abc"),
        Piece(b"de"),
        Piece(b"f", align=512),
        Piece(b"0123456", start=1024, skip=2, limit=3),
        Piece(b"X", start=1),
    )
    assert image == (b"aXcde".ljust(512, b"\0") + b"f".ljust(512, b"\0") + b"234").ljust(
        1_474_560, b"\0"
    )


def test_a_source_has_its_own_symbols(tmp_path):
    (tmp_path / "part.asm").write_text("bits 16\ndb N")
    pieces = (Piece(Source(tmp_path / "part.asm", defines={"N": n})) for n in "12")
    assert image_of(*pieces)[:3] == b"\1\2\0"


@pytest.mark.skipif(not (shutil.which("mcopy") and shutil.which("fsck.fat")), reason="no mtools")
@pytest.mark.parametrize(
    "volume", [fat12.Volume(), fat12.Volume(512, 2, 3, 2, 112, 1440, 0xF9, 3, 9, 2)]
)
def test_other_tools_read_the_files(tmp_path, volume):
    files = {"kernel.bin": bytes(range(256)) * 9, "EMPTY": b"", "bin/sub/a.txt": b"deep"}
    files |= {f"bin/f{n}.bin": bytes([n]) * n * 40 for n in range(40)}
    long = {"a long name.text": b"1", "a long name too.text": b"2"}
    described = [File(*each) for each in (files | long).items()] + [File("none/")]
    disk = tmp_path / "disk.img"
    disk.write_bytes(image_of(Piece(volume.boot_sector()), files=described))
    assert disk.stat().st_size == volume.sectors * 512
    check = subprocess.run(["fsck.fat", "-n", disk], capture_output=True, text=True)
    assert f"{disk}: 48 files" in check.stdout
    assert check.stdout.count("\n/") == 1  # the summary; a complaint starts with its file's path
    (out := tmp_path / "out").mkdir()
    subprocess.run(["mcopy", "-s", "-i", disk, "::/*", out], check=True)
    copied = {
        p.relative_to(out).as_posix().upper(): p.read_bytes() for p in out.rglob("*") if p.is_file()
    }
    expected = {name.upper(): data for name, data in files.items()}
    assert copied == expected | {"ALONGN~1.TEX": b"1", "ALONGN~2.TEX": b"2"}
    subprocess.run(["mdel", "-i", disk, "::KERNEL.BIN"], check=True)
    (tmp_path / "new").write_bytes(new := bytes(range(251)) * 30)  # in the gap, and beyond it
    subprocess.run(["mcopy", "-i", disk, tmp_path / "new", "::Another name.txt"], check=True)
    del copied["KERNEL.BIN"]
    assert fat12.read(disk.read_bytes()) == copied | {"ANOTHE~1.TXT": new}


@pytest.mark.parametrize(
    ("disk", "words"),
    [
        ({"files": [File("BIG", bytes(1_457_665))]}, "room for 1,457,664 bytes"),
        ({"files": [File(f"F{n}") for n in range(225)]}, "room for 224 files"),
        ({"size": 1 << 40}, "a floppy has at most"),
    ],
)
def test_a_disk_with_no_room_is_refused(disk, words):
    with pytest.raises(LoadError, match=words):
        image_of(**disk)


@pytest.mark.skipif(not shutil.which("mdir"), reason="no mtools")
def test_files_lie_as_linux_puts_them_on_a_mounted_image(tmp_path):
    (tmp_path / "bpb").write_bytes(fat12.Volume().boot_sector()[:30])
    (tmp_path / "boot.asm").write_text("org 7C00h\nincbin 'bpb'")
    (tmp_path / "k").write_text("first")
    names = "kernel.bin", "PLAIN.TXT", "a_name_in_two_parts.text"
    copies = "".join(f"cp k mnt/{name}\n" for name in names)
    (tmp_path / "build.sh").write_text(f"nasm boot.asm\nmount -o loop boot mnt\n{copies}")
    (tmp_path / "d.img").write_bytes(image := read(tmp_path, BuildOptions()).image)
    # Seen in images that Linux wrote: the second entry of the root, and the second cluster.
    assert (image.index(b"KERNEL  BIN"), image.index(b"first")) == (19 * 512 + 32, 34 * 512)
    listing = subprocess.check_output(["mdir", "-b", "-i", tmp_path / "d.img"], text=True)
    assert listing.split() == [f"::/{name}" for name in names]
