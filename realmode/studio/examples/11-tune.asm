; Sound: a scale on the speaker
; The timer divides 1,193,182 Hz by the number it is given.
        .model small
        .stack 100h

        .data
notes   dw 4561, 4063, 3620, 3417, 3044, 2712, 2416, 2280
BYTES   equ $ - notes

        .code
start:  mov  ax, @data
        mov  ds, ax

        mov  al, 0B6h           ; timer 2: a square wave
        out  43h, al
        in   al, 61h            ; connect it to the speaker
        or   al, 3
        out  61h, al

        mov  si, 0
play:   mov  ax, notes[si]
        out  42h, al            ; low byte, then high
        mov  al, ah
        out  42h, al
        mov  ah, 86h            ; wait a fifth of a second
        mov  cx, 3
        mov  dx, 0
        int  15h
        add  si, 2
        cmp  si, BYTES
        jb   play

        in   al, 61h            ; silence
        and  al, 11111100b
        out  61h, al

        mov  ax, 4C00h
        int  21h
        end  start
