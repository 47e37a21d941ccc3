.model tiny
.code
org 100h
start:  call twice
        ret
twice   proc
        call once
twice   endp                ; falls through
once    proc
        inc bx
        ret
once    endp
end start
