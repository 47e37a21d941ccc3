;: output Hi
;: format exe
format MZ
entry main:start
stack 100h
segment text
hello   db 'Hi$'
segment main
        hlt
start:  mov ax, text
        mov ds, ax
        call extra:show
        mov ax, 4C00h
        int 21h
segment extra
show:   mov dx, hello
        mov ah, 9
        int 21h
        retf
