; Interrupts: count the timer's ticks
; The BIOS calls INT 1Ch 18.2 times a second.
; This one writes a dot each time, for two seconds.
        .model small
        .stack 100h

        .data
old     dd ?                    ; the handler that was there
ticks   dw 0

        .code
tick    proc
        push ax                 ; a handler changes nothing
        push ds
        mov  ax, @data
        mov  ds, ax
        inc  ticks
        mov  ax, 0E00h + '.'
        int  10h
        pop  ds
        pop  ax
        iret
tick    endp

start:  mov  ax, @data
        mov  ds, ax

        mov  ax, 351Ch          ; get the vector, in ES:BX
        int  21h
        mov  word ptr old, bx
        mov  word ptr old + 2, es
        push ds
        push cs
        pop  ds
        mov  dx, offset tick
        mov  ax, 251Ch          ; set it to DS:DX
        int  21h
        pop  ds

sleep:  hlt                     ; until the next interrupt
        cmp  ticks, 36
        jb   sleep

        lds  dx, old            ; always put the old one back
        mov  ax, 251Ch
        int  21h

        mov  ax, 4C00h
        int  21h
        end  start
