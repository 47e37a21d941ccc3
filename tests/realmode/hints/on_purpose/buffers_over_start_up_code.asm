; keys: hi{Enter}
; EQU lays them out, over code that is needed only once.
.model tiny
.code
org 100h
start:  jmp prepare
work:   mov dx, offset typed
        mov ah, 0Ah
        int 21h
        mov di, offset shown
        mov cx, 4
        rep stosb
        mov di, offset shown
        stosb
        mov cx, 4
fill:   stosb
        loop fill
        ret
typed   db 8, 0, 13
shown   equ typed + 10
prepare:
        rept 12
        mov ax, 0
        endm
        jmp work
end start
