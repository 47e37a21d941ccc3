; The name is there so that the prefix can be patched out.
.model tiny
.code
org 100h
start:  mov bx, 1
wide    label byte
        db 66h
        inc bx
        ret
end start
