"""Small programs to hand in, and a quick way to grade them in this process."""

import io
import struct
import zipfile
import zlib
from contextlib import ExitStack

import realmode
from realmode.cases import spec as specs
from realmode.cases.judge import Judge
from realmode.cases.readers import SpecFiles
from realmode.grading import roster
from realmode.grading.workspace import GradingWorkspace, private_paths


def program(body="", data="", end="end start"):
    text = (
        f".model small / .stack / .data / {data} / .code / start: {body} / mov ax, 4C00h / int 21h"
    )
    return f"{text} / {end}".replace(" / ", "\n")


SAY = "mov al, '7' / int 29h"
GOOD, BAD = program(SAY), program()
MODULE = f".model small / .code / public Say / Say proc / {SAY} / ret / Say endp / end"
MODULE = MODULE.replace(" / ", "\n")
USES_MODULE = program("extrn Say:near / call Say")
INCLUDES = program("nop / include {}")
READS = program(
    "mov ax, @data / mov ds, ax / mov dx, offset File / mov ax, 3D00h / int 21h / jc no / "
    f"{SAY} / no: nop",
    "File db '{}', 0",
)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def zipped_in(encoding, files, with_unicode_field=False):
    """As Windows packs them: the names are in a code page, and do not say which."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), 0  # Python 3.15 would flag every name as UTF-8

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            member = Member(name)
            if with_unicode_field:
                field = struct.pack("<BI", 1, zlib.crc32(name.encode(encoding))) + name.encode()
                member.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(member, content)
    return stream.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def outcomes(*paths, folder=None, case=None, **top):
    """For each student, whether the program prints 7, or why there is none."""
    document = {"version": 2, **top, "case": [case or {"expect": {"output": "7"}}]}
    spec, found = specs.of(document, SpecFiles(folder or paths[0].parent)), []
    with ExitStack() as stack:
        workspace = GradingWorkspace.create(spec, stack, private_paths(spec), submitted=paths)
        submissions = roster.find(paths, stack, workspace.withheld, spec.mains)
        for each in submissions:
            try:
                subject = workspace.ready(workspace.copy(each)).subject
                outcome = Judge(lambda _case: None).verdict(subject, spec.cases[0]).passed
            except realmode.LoadError as error:
                outcome = str(error)
            found.append((f"{each.student}#{each.id}".rstrip("#"), outcome))
    assert len(dict(found)) == len(found)
    return dict(found)


def assert_outcomes(found, expected):
    assert found.keys() == expected.keys()
    for name, outcome in expected.items():
        assert outcome in str(found[name]) if isinstance(outcome, str) else found[name] is outcome
