; Nothing tells which MASM this is for. Each handler returns only if it is built as its author's was.
;: exit 7
        .model small, c
        .stack
        .code
start:  mov  ax, 4C07h
        pushf
        call far ptr relies
        pushf
        call far ptr knows
        int  21h
relies  proc far uses ax
        inc  ax
        iret                            ;? This build does, as in MASM 6
relies  endp
knows   proc far uses ax
        pop  ax
        iret                            ;? This build does not, as in MASM 5
knows   endp
        end  start
