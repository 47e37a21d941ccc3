; Graphics: a bouncing square
; Any key ends it. Pause, then drag the timeline back.
        .model small
        .stack 100h

SIDE    equ 16

        .data
x       dw 20
y       dw 110
x_step  dw 2
y_step  dw 1
colour  db 32

        .code
; Fills the square at x, y with the colour in AL.
square  proc
        push ax
        mov  ax, 320            ; a row is 320 bytes
        mul  y
        add  ax, x
        mov  di, ax
        pop  ax
        mov  dx, SIDE
row:    mov  cx, SIDE
        rep  stosb
        add  di, 320 - SIDE
        dec  dx
        jnz  row
        ret
square  endp

start:  mov  ax, @data
        mov  ds, ax

        mov  ax, 13h            ; 320 by 200, 256 colours
        int  10h
        mov  ax, 0A000h         ; where its pixels are
        mov  es, ax

frame:  mov  ax, x_step
        add  x, ax
        cmp  x, 320 - SIDE      ; below 0 counts as huge
        jbe  down
        sub  x, ax
        neg  x_step
down:   mov  ax, y_step
        add  y, ax
        cmp  y, 200 - SIDE
        jbe  draw
        sub  y, ax
        neg  y_step
draw:   inc  colour
        and  colour, 31
        add  colour, 32         ; 32 to 63 are a rainbow
        mov  al, colour
        call square

        mov  ah, 86h            ; wait CX:DX microseconds
        mov  cx, 0
        mov  dx, 15000
        int  15h
        mov  ah, 01h            ; is there a key?
        int  16h
        jz   frame

        mov  ah, 00h            ; take it
        int  16h

        mov  ax, 4C00h
        int  21h
        end  start
