; It moves a part of itself down over start-up code, whose lines then say nothing of what runs.
    org 100h
    jmp start
room:
    times 12 int 21h
start:
    mov si, part
    mov di, room
    mov cx, finish - part
    rep movsb
    jmp room
part:
    mov dx, room + text - part
    mov ah, 9
    int 21h
    int 20h
text db "I have moved down", "$"
finish:
