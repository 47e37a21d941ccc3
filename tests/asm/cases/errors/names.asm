.model small
.data
counter dw 0
counter dw 1                                ;! already defined
buffer  80 dup (?)                          ;! it needs DB or DW
circle  equ square
square  equ circle                          ;! depends on itself
.code
start:  mov ax, countr                      ;! did you mean 'counter'?
        mvo ax, 1                           ;! did you mean 'mov'?
        mov al, FFh                         ;! write 0FFh
        mov al, 1F                          ;! ends in h
        mov al, 'a                          ;! no closing quote
        mov ax, circle
again   inc ax                              ;! needs a colon
        printn 'x'                          ;! include 'emu8086.inc'
        comm near x:byte                    ;! COMM is not supported
        .err <on purpose>                   ;! on purpose
if 1                                        ;! no ENDIF
end start
