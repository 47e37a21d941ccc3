;: output
.model small
.code
s:      test ax, 100000                 ;? drop the upper bits
        mov bl, 0FFFFh                  ;? drop the upper bits
        mov ax, 65536 + 4C00h           ;? drop the upper bits
        int 21h
        end s
