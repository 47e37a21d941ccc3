; A boot sector in a folder whose README names QEMU. It prints a digit for each thing that it finds.
        org  7C00h
        mov  ax, 3
        int  10h                ; QEMU's BIOS changes AL
        call digit
        in   al, 92h
        call digit
        int3
        call digit
        cli
        hlt

digit:  and  al, 7
        add  al, '0'
        mov  ah, 0Eh
        int  10h
        ret

        times 510 - ($ - $$) db 0
        dw   0AA55h
