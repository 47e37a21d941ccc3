; Sorting: a bubble sort of bytes
; Run it. Then right-click a number under Variables,
; and ask "Who wrote this?"
        .model small
        .stack 100h

        .data
list    db 42, 7, 93, 18, 64, 3, 55, 21
COUNT   equ $ - list
swapped db ?

        .code
start:  mov  ax, @data
        mov  ds, ax

again:  mov  swapped, 0
        mov  si, offset list
        mov  cx, COUNT - 1
pair:   mov  al, [si]
        cmp  al, [si+1]
        jbe  keep               ; already in order
        xchg al, [si+1]
        mov  [si], al
        mov  swapped, 1
keep:   inc  si
        loop pair
        cmp  swapped, 0         ; until nothing moves
        jne  again

        mov  ax, 4C00h
        int  21h
        end  start
