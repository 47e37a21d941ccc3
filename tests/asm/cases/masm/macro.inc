from_file macro
        sti
        endm
