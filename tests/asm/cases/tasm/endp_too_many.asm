; TASM 4.1 lets a bare ENDP too many pass in IDEAL mode.
;: exit 7
IDEAL
MODEL small
STACK 100h
CODESEG
proc Seven
        mov ax, 4C07h
        ret
endp
endp                                        ;? has no PROC to end
start:  call Seven
        int 21h
END start
