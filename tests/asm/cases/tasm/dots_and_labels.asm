; The bytes are those of TASM 4.1.
;: dialect tasm
pair    struc
first   db ?
second  dw ?
pair    ends
mark    macro name
&name:  endm
code    segment
        assume cs:code, ds:code
.buffer db 20 dup (?)
s:      mov ch, length .buffer          ;= B5 14
        mov ax, s.second                ;= A1 15 00
        mov ax, offset s.second         ;= B8 15 00
        mark here
        jmp here                        ;= EB FE
        db 2 dup (1,)                   ;? so TASM puts a zero
code    ends
        end s
