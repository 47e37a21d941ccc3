; It comes later in memory, and calls back into the first segment.
        extern  show
        global  letter
segment second
letter: mov     dl, 'A'
        call    show
        ret
..start:
        hlt
