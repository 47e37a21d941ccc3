; when: always
; keys: abc{Enter}
    org 100h
    mov dx, line
    mov ah, 0Ah
    int 21h                 ; hint: this overwrites the `$` that ends `line`
    mov dx, line + 2
    mov ah, 9
    int 21h
    ret
line db 4, 0, "$$$$"
%ifdef FIXED
    db "$"
%endif
count dw 1
    db "$"
