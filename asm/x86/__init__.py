"""From a mnemonic and evaluated operands to machine code. For `add total[bx], 5`:

    operands     types each value as a register, a constant or memory, and checks the address
    shorthands   rewrites other spellings, such as `imul ax, 5` or `lods byte ptr es:[si]`
    matching     finds the form in the table of `forms`, here `rm16,s16`, or says why none fits
    templates    asks Keystone for `add word ptr [bx+0x1234], 0x12`, and keeps the `83 87`
    instruction  adds the prefixes, the displacement and the constant, with range checks

Direct jumps and calls go through `branches`. Where Keystone does not load, `recorded` answers.
Keystone never sees the user's text: it crashes on some, and silently mis-encodes more.
"""
