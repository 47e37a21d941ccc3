    org 100h
    mov ax, 1
    mov bx, 2
    mov cx, 3
ready:
    mov sp, ready
    push ax
    push bx
    push cx
    int 20h
