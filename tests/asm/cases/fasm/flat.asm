; The bytes are those of FASM 1.73.
;: output it's 7
format binary as 'com'
use16
org 100h
DOS equ 21h
SUM equ 1 + 2
macro put character {
        mov dl, character
        mov ah, 2
        int DOS
}
macro skip_if register, number
{
        local over
        cmp register, number
        je over
        nop
over:
}
start:  mov si, text                    ;= BE 30 01
@@:     lodsb                           ;= AC
        test al, al                     ;= 84 C0
        jz @f                           ;= 74 08
        put al                          ;= 88 C2 B4 02 CD 21
        jmp @b                          ;= EB F3
@@:     mov [count], 7                  ;= C7 06 36 01 07 00
        add [count], '0'                ;= 83 06 36 01 30
        put byte [count]                ;= 8A 16 36 01 B4 02 CD 21
n = 0
.done:  skip_if ax, 1                   ;= 83 F8 01 74 01 90
        skip_if bx, 2                   ;= 83 FB 02 74 01 90
        ret                             ;= C3

text    db 'it''s ', 0                  ;= 69 74 27 73 20 00
count   dw ?                            ;= 00 00
pointer dd 0                            ;= 00 00 00 00
        db SUM * 2, 2 * 7 and 3, 1 + 1 shl 4, 17 mod 5 * 2, not 1 and 0Fh, -7 / 2, -1 and 3, \
           $FF, 1 or 2 and 6, -8 shr 1  ;= 05 06 11 04 0E FD FF FF 02 FC
n = 1
        db n                            ;= 01
n = n + 1
        db n, later                     ;= 02 09
later = 9
        push ax bx [count]              ;= 50 53 FF 36 36 01
        pop cx                          ;= 59
        jmp [pointer]                   ;= FF 2E 38 01
        call [count]                    ;= FF 16 36 01
        jmp dword [bx]                  ;= FF 2F
        jmp dword 1:2                   ;= EA 02 00 01 00
        jmp 1234h:start.done            ;= EA 23 01 34 12
        mov ax, [ds:bx]                 ;= 8B 07
        mov ax, [es:count + 2]          ;= 26 A1 38 01
        add ax, word 5                  ;= 05 05 00
        add bx, 5                       ;= 83 C3 05
        int 3                           ;= CD 03
        xchg bx, cx                     ;= 87 D9
        xchg ax, bx                     ;= 93
        test bx, cx                     ;= 85 CB
        shl ax, 1                       ;= D1 E0
        movs byte [di], [si]            ;= A4
        lods word [es:si]               ;= 26 AD
        mov ax, 'ab'                    ;= B8 61 62
        times 2: inc ax                 ;= 40 40
        align 8                         ;= 90 90 90 90 90 90 90
org 0
low_one db 1                            ;= 01
        mov al, [bx + low_one + 1]      ;= 8A 47 01
        push low_one                    ;= 6A 00
        jmp low_one                     ;= EB F8
        dw $, $$                        ;= 08 00 00 00
        file 'flat.asm':3, 4            ;= 68 65 20 62
buffer  rb 100
        dw 4 dup (?)
