; when: check
    org 100h
    mov ax, 1234
    mov bx, 10
    xor dx, dx
    div bx
    mov [rest], ax
    mov ax, 0
%ifdef FIXED
    xor dx, dx
%endif
    mov ax, [rest]
    div bx                  ; hint: DX still holds 4
    ret
rest dw 0
