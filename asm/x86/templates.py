"""Canonical text for Keystone, and the ways round what it gets wrong in 16-bit mode.

Displacements and constants come last in every encoding. So Keystone is given a placeholder of
the right width for each, the placeholders are cut off its answer, and what remains serves for
every instruction of the same form.
"""

from functools import cache
from typing import NamedTuple

from asm.x86 import keystone
from asm.x86.forms import ADDRESS_SIZE, OPERAND_SIZE, SEGMENT_PREFIXES

_PLACEHOLDERS = {1: 0x12, 2: 0x1234, 4: 0x12345678}
_SIZE_WORDS = {1: "byte", 2: "word", 4: "dword", 8: "qword", 10: "tbyte"}

# In Intel syntax Keystone gives these, and the PUSH or POP of a segment register, the wrong size,
# or takes MOVSD for the SSE instruction.
# {} is the suffix for the mode's own operand size.
_ATT_SPELLINGS = {
    "ret": "ret{}",
    "retf": "lret{}",
    "retd": "retl",
    "pushw": "pushw",
    "pushd": "pushl",
    "movsd": "movsl",
}

# In 32-bit mode Keystone gives these, and some moves of a segment register, a needless prefix.
_WITHOUT_OPERAND_SIZE = ("lgdt", "lidt", "sgdt", "sidt")

# The forms that Keystone cannot spell in any syntax. Near jumps are in branches.py.
UNKNOWN_TO_KEYSTONE = {
    "fneni": b"\xdb\xe0",  # these four are of the 8087 only
    "feni": b"\x9b\xdb\xe0",
    "fndisi": b"\xdb\xe1",
    "fdisi": b"\x9b\xdb\xe1",
}


class Address(NamedTuple):
    size: int  # of the operand; 0 where the instruction needs none
    base: str
    indexer: str
    scale: int
    displacement_size: int


class Template(NamedTuple):
    wait: bytes  # the WAIT that is part of FSTSW and its kin, and goes before any prefix
    prefixes: tuple[int, ...]
    opcode: bytes  # with its ModR/M and SIB bytes


# A register's name, an address, or the size of a constant (0 for the 1 of a shift).
Shape = str | Address | int
SHORT_DISTANCE = ("short",)


@cache
def template(mnemonic: str, shapes: tuple[Shape, ...], bits: int) -> Template:
    code = UNKNOWN_TO_KEYSTONE.get(mnemonic) or _answer(mnemonic, shapes, bits)
    wait = code[:1] if code[0] == 0x9B and len(code) > 1 else b""
    opcode = code[len(wait) :].lstrip(bytes((OPERAND_SIZE, ADDRESS_SIZE)))
    prefixes = tuple(code[len(wait) : -len(opcode)])
    if mnemonic in _WITHOUT_OPERAND_SIZE or _moves_selector(mnemonic, shapes):
        prefixes = tuple(prefix for prefix in prefixes if prefix != OPERAND_SIZE)
    return Template(wait, prefixes, opcode)


@cache
def short_jump(mnemonic: str, bits: int) -> bytes:
    """Gives the bytes of a short jump, without its distance."""
    return _answer(mnemonic, SHORT_DISTANCE, bits)


def _answer(mnemonic: str, shapes: tuple[Shape, ...], bits: int) -> bytes:
    if keystone.loads():
        return ask_keystone(mnemonic, shapes, bits)
    from asm.x86 import recorded

    return recorded.answer(mnemonic, shapes, bits)


def _moves_selector(mnemonic: str, shapes: tuple[Shape, ...]) -> bool:
    """Whether it is a MOV with a segment register that is 16 bits wide in any mode."""
    if mnemonic != "mov":
        return False
    target, source = shapes
    return target in SEGMENT_PREFIXES or (
        source in SEGMENT_PREFIXES and isinstance(target, Address)
    )


def ask_keystone(mnemonic: str, shapes: tuple[Shape, ...], bits: int) -> bytes:
    if shapes == SHORT_DISTANCE:
        return keystone.assemble(f"{mnemonic} 0x0", bits)[:-1]
    suffix = "w" if bits == 16 else "l"
    if mnemonic in ("push", "pop") and shapes[0] in SEGMENT_PREFIXES:
        return keystone.assemble(f"{mnemonic}{suffix} %{shapes[0]}", bits, att=True)
    if mnemonic in _ATT_SPELLINGS:
        text = " $".join([_ATT_SPELLINGS[mnemonic].format(suffix), *map(_text, shapes)])
        return _without_placeholders(keystone.assemble(text, bits, att=True), shapes)
    stand_ins = tuple(
        _stand_in(each, bits) if isinstance(each, Address) else each for each in shapes
    )
    text = f"{mnemonic} {', '.join(map(_text, stand_ins))}"
    code = bytearray(_without_placeholders(keystone.assemble(text, bits), stand_ins))
    for wanted, stand_in in zip(shapes, stand_ins, strict=True):
        if wanted != stand_in and isinstance(stand_in, Address):
            code[-2 if stand_in.indexer.startswith("e") else -1] &= (
                0x3F  # ModR/M comes before any SIB
            )
    return bytes(code)


def _stand_in(address: Address, bits: int) -> Address:
    """Replaces an address that Keystone gets wrong by one that differs only in the mod bits."""
    if address.indexer.startswith("e") and not address.base:  # it would drop the index
        return address._replace(base="ebp")
    if not (address.base or address.indexer) and address.displacement_size * 8 != bits:
        return address._replace(base="ebp" if bits == 16 else "bp")  # it has no way to say so
    if address.base == "bp" and not address.displacement_size:  # it would add a zero to [bp+si]
        return address._replace(displacement_size=1)
    return address


def _without_placeholders(code: bytes, shapes: tuple[Shape, ...]) -> bytes:
    sizes = [shape.displacement_size for shape in shapes if isinstance(shape, Address)]
    sizes += [shape for shape in shapes if isinstance(shape, int)]
    tail = b"".join(_PLACEHOLDERS[size].to_bytes(size, "little") for size in sizes if size)
    if not code.endswith(tail):
        raise RuntimeError(f"Keystone gave {code.hex(' ')} for the operands {shapes}")
    return code.removesuffix(tail)


def _text(shape: Shape) -> str:
    if isinstance(shape, int):
        return hex(_PLACEHOLDERS.get(shape, 1))
    if isinstance(shape, str):
        return f"st({shape[2]})" if shape.startswith("st") else shape
    parts = [
        shape.base,
        f"{shape.indexer}*{shape.scale}" if shape.indexer.startswith("e") else shape.indexer,
        hex(_PLACEHOLDERS[shape.displacement_size]) if shape.displacement_size else "",
    ]
    cast = f"{_SIZE_WORDS[shape.size]} ptr " if shape.size else ""
    return f"{cast}[{'+'.join(filter(None, parts))}]"
