.model tiny
.code
org 100h
start:  mov word ptr row, 0
        xor ax, ax
        mov word ptr row, ax
        mov al, column
        ret
row     db 1
column  db 1
end start
