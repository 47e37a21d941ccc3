; when: always
    org 100h
    mov ax, 25
    mov bx, 2
    xor dx, dx
digit:
%ifdef FIXED
    xor dx, dx
%endif
    div bx                  ; hint: DX still holds 1, the remainder of `div bx`
    push dx
    test ax, ax
    jnz digit
    int 20h
