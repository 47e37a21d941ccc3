; One segment and no stack, but it sets DS itself, so there is nothing to guess.
;: output A
include 'emu8086.inc'
code segment
        assume cs:code, ds:code
        mov cs:own, cs
        mov ds, cs:own
        mov dl, letter
        mov ah, 2
        int 21h
        hlt
own     dw 0
letter  db 'A'
code ends
end
