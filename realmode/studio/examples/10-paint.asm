; The mouse: paint with the left button
; Any key ends it.
        .model small
        .stack 100h

        .code
start:  mov  ax, 12h            ; 640 by 480, 16 colours
        int  10h
        mov  ax, 0              ; reset the mouse
        int  33h

look:   mov  ax, 3              ; CX, DX = where; BX = buttons
        int  33h
        test bx, 1
        jz   key
        mov  ax, 0C0Eh          ; a yellow pixel at CX, DX
        mov  bh, 0
        int  10h
        inc  cx
        int  10h
        inc  dx
        int  10h
        dec  cx
        int  10h
key:    mov  ah, 01h
        int  16h
        jz   look

        mov  ah, 00h
        int  16h

        mov  ax, 4C00h
        int  21h
        end  start
