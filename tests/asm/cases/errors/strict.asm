;: dialect masm
.model small
.code
start:  inc  [bx]                           ;! write BYTE PTR or WORD PTR
        jmp short away                      ;! too far for a short jump
        db 200 dup (0)
away:   endp                                ;! no PROC
end begin                                   ;! 'begin' is not defined
