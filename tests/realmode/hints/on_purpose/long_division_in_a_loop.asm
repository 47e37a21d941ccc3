; The second word happens to equal the first quotient.
    org 100h
    mov si, number
    mov bx, 10
    mov cx, 3
    xor dx, dx
next:
    lodsw
    div bx
    loop next
    ret
number dw 25, 2, 0
