;: output
.model small
.code
s:      test ax, 100000                 ;? Only MASM 6 builds this
        mov ax, 65536 + 4C00h           ;? Only MASM 6 builds this
        int 21h
        end s
