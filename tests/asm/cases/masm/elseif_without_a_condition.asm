;: exit 2
        .model small
        .stack
        .code
start:  mov  ax, 4C00h
        .if  al == 1
        mov  al, 1
        .elseif                 ;? taken as .ELSE
        mov  al, 2
        .endif
        int  21h
        end  start
