; The warning for line 8 is the other module's.
;: link nasm_two_starts.inc
;: output A
        extern  letter
        global  show
segment first
..start:
        call    letter                  ;? this start is ignored
        mov     ax, 4C00h
        int     21h
show:   mov     ah, 2
        int     21h
        ret
segment room spare                      ;? is ignored
        resb    100h
