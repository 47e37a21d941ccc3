; Procedures: recursion on the stack
; Step into it with F7, and watch the Stack pane grow.
        .model small
        .stack 100h

        .data
result  dw ?

        .code
; Takes n on the stack, and gives n! in AX.
factorial proc
        push bp
        mov  bp, sp             ; n is now at [bp+4]
        mov  ax, 1
        cmp  word ptr [bp+4], 1
        jbe  done               ; 1! is 1
        mov  ax, [bp+4]
        dec  ax
        push ax
        call factorial          ; (n - 1)!
        mul  word ptr [bp+4]    ; times n
done:   pop  bp
        ret  2                  ; and drop n
factorial endp

start:  mov  ax, @data
        mov  ds, ax

        mov  ax, 5
        push ax
        call factorial
        mov  result, ax

        mov  ax, 4C00h
        int  21h
        end  start
