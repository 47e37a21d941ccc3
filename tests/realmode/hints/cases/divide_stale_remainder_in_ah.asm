; when: check
    org 100h
    mov ax, 123
    mov bl, 10
    div bl
    mov cl, ah
%ifdef FIXED
    mov ah, 0
%endif
    div bl                  ; hint: AH still holds 3, the remainder of `div bl` at line 5
    ret
