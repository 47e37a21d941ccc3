; when: always
    org 100h
    mov di, digits
    mov cx, 3
    mov al, "7"
    rep stosb               ; hint: this overwrites the `$` that ends `digits`, so INT 21h/09h at line 9
    mov dx, digits
    mov ah, 9
    int 21h
    ret
%ifdef FIXED
digits db "   $"
%else
digits db "  $"
%endif
count dw 1
    db "$"
