; Inferred from finished programs: DUP with no count, and a colon after ASSUME.
;: output ab
things segment
first   db dup('a')             ;? so 1 is taken
second  dw dup<'b'>             ;? so 1 is taken
things ends
work segment
        assume: cs:work, ds:things  ;? ASSUME takes no colon
begin:  mov ax, things
        mov ds, ax
        mov ah, 2
        mov dl, first
        int 21h
        mov dl, first + 1
        int 21h
        mov ax, 4C00h
        int 21h
work ends
end begin
