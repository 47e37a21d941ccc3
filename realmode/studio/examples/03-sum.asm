; A loop: add up an array
; Move the speed slider to the left, run it, and watch AX.
        .model small
        .stack 100h

        .data
numbers dw 12, 7, 30, 5, 46
COUNT   equ ($ - numbers) / 2   ; $ is the address here
total   dw ?

        .code
start:  mov  ax, @data
        mov  ds, ax

        mov  ax, 0
        mov  si, 0              ; the offset in the array
        mov  cx, COUNT
next:   add  ax, numbers[si]
        add  si, 2              ; a word is two bytes
        loop next               ; count CX down
        mov  total, ax

        mov  ax, 4C00h
        int  21h
        end  start
