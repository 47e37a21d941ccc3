.model small
.code
pause   proto c
s:      mov ax, 2 (3) * 4               ;? added to the number before it
        db 13 (0)                       ;? added to the number before it
        db $ - s                        ;= 04
pause   proc c
        ret                             ;= C3
pause   endp
        end s
