; Numbers: write one in decimal
; Dividing by ten gives the digits last first,
; so the stack turns them round.
        .model small
        .stack 100h

        .code
start:  mov  ax, 2024
        mov  bx, 10
        mov  cx, 0              ; digits so far
divide: mov  dx, 0              ; DIV divides DX:AX
        div  bx                 ; AX = quotient, DX = digit
        push dx
        inc  cx
        cmp  ax, 0
        jne  divide

write:  pop  dx
        add  dl, '0'            ; from 4 to the character '4'
        mov  ah, 02h
        int  21h
        loop write

        mov  ax, 4C00h
        int  21h
        end  start
