; The bytes are those of MASM 6.11.
.model small
.code
        include macro.inc
twice   macro
        rept 2
        local again
again:  jmp again
        endm
        endm
restore macro
%       irp register, <ax, bx>
        pop register
        endm
        endm
value   macro number
        local number
        db number
        endm
s:      twice                           ;= EB FE EB FE
        restore                         ;= 58 5B
        value 5                         ;= 05
        from_file                       ;= FB
        if 0
        %ifdef unknown
        endif
        elseif 1 eq 2 or \
               1 eq 1
        cli                             ;= FA
        endif
limit   equ 5
limit   = 5
        db 2 dup (limit,)               ;= 05 05
        end s
