; Far data goes first where it would take DGROUP past 64 KB.
;: dialect masm6
        .model large
        option proc:private
        .stack 2048
        .fardata?
        db   64000 dup (?)
        .data?
late    db   ?
        .code
start:  mov  al, late                   ;= A0 00 00
        mov  [bx], '0'                  ;? taken as a word
        end  start
