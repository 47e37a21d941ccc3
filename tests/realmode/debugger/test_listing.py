from itertools import islice

from realmode.debugger import listing


def test_rows_have_their_names_lines_and_marks(debug_lines):
    rig = debug_lines("nop|here:  inc   ax|jmp here")
    rig.do("break 4")
    rows = listing.rows_from(rig, *listing.find(rig, "100h"))
    assert [
        (it.row.text, it.name, it.source, it.is_next, bool(it.breakpoint)) for it in islice(rows, 3)
    ] == [
        ("nop", "", "2: nop", False, False),
        ("inc ax", "here", "3: here: inc ax", True, False),
        ("jmp here", "", "4: jmp here", False, True),
    ]
    assert listing.find(rig, "here") == listing.next_place(rig) == (rig.regs.cs, 0x101)


def test_a_jump_into_an_instruction_is_listed_as_it_will_run(debug_lines):
    rig = debug_lines("jmp $+3|mov al, 40h")
    rig.go("step", by_line=False)
    rows = islice(listing.rows_from(rig, rig.regs.cs, 0x102), 2)
    assert [(it.row.text, it.is_next) for it in rows] == [("db 0B0h", False), ("inc ax", True)]


def test_after_the_end_the_instruction_that_ended_it_is_marked(debug_lines):
    rig = debug_lines("mov ah, 4Ch|int 21h")
    rig.go("run")
    assert listing.next_place(rig)[1] == 0x102


def test_a_known_start_is_not_hidden_by_the_bytes_before_it(debug_lines):
    rig = debug_lines("mov ax, 4090h|here: ret")
    rows = islice(listing.rows_from(rig, rig.regs.cs, 0x100, start=0x101), 3)
    assert [it.row.text for it in rows] == ["db 0B8h", "nop", "inc ax"]
