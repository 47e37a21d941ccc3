; docs/pc.md lists these. Each digit is 1 where we do as Intel says that a 386 does.
;: output 1111111
%macro tell 0
        setz dl
        add dl, '0'
        mov ah, 2
        int 21h
%endmacro
org 100h
        push sp
        pop ax
        cmp ax, sp
        tell
        mov ax, 1
        mov cl, 33
        shl ax, cl
        cmp ax, 2
        tell
        push 0F202h
        popf
        pushf
        pop ax
        cmp ah, 72h
        tell
        mov ax, -256
        mov bl, 2
        idiv bl
        cmp al, 80h
        tell
        mov byte [patched + 1], 7
patched: mov al, 1
        cmp al, 7
        tell
        mov word [0FFFFh], 1234h
        cmp byte [0], 12h
        lahf
        xor ah, 40h
        sahf
        tell
        mov ax, 2500h
        mov dx, handler
        int 21h
        mov bl, 0
faulty: div bl
handler: pop ax
        cmp ax, faulty
        tell
        mov ax, 4C00h
        int 21h
