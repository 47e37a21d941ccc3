;: dialect tasm
.model small
player  struc
alias   db 1, 2, 3
player  ends
.code
s:      nop
one     player <"x">                    ;= 78 20 20
        end s
