;: dialect tasm
        .model small
skip    macro
        local .over
        jne  .over
        nop
.over:
        endm
        .code
start:  skip                            ;= 75 01 90
        skip                            ;= 75 01 90
        end  start
