;: dialect tasm
.model small
.data
room    db dup (0)                          ;! as in 10 DUP (0)
.code
        assume: ds:@data                    ;! ASSUME takes no colon
start:  ret
end start
