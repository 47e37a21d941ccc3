; As TASM 4.1 builds it with /ml.
;: output v
        .model small
        .stack
        .data
shot    db   'v'
        .code
main    proc
        mov  ax, @data
        mov  ds, ax
        jmp  SHOT
SHOT:   mov  si, offset shot    ;? 'shot' and 'SHOT' are taken as two names
        mov  dl, [si]
        mov  ah, 2
        int  21h
        mov  ax, 4C00h
        int  21h
main    endp
        end  main
