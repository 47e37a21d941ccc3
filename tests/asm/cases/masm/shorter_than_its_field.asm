; The bytes are those of MASM 6.11.
.model small, c
player  struct
alias   db 4 dup ('$')
scores  dw 1, 2
player  ends
.data
one     player <"x", <7>>               ;= 78 24 24 24 07 00 02 00
.code
show    proc letter:byte
        ret
show    endp
s:      invoke show, one.alias          ;= A0 00 00 50 E8 F4 FF 83 C4 02
        end s
