; The bytes are those of FASM 1.73. No word here is FASM's alone, yet the file is taken for it.
;: image B40F26A180008A470289078F06800053EB000000
org 100h
        mov ah, $0F
        mov ax, word ptr es:80h
        mov al, ptr bx + 2
        mov ptr bx, ax
        pop word ptr 80h
        push bx
        jmp @f
@@:     dw 1 dup 0
