;: nasm
org 100h
        mov si, section.moved.start
        mov di, section.moved.vstart
        mov bx, section..bss.start
section moved vstart=8000h, valign=4
        jmp $
section .bss
        resb 4
