        org  100h
        mov  digits + 2, '7'
        mov  dx, offset caption
        mov  ah, 9
        int  21h
        ret
caption db   'Count: '
digits  db   3 dup (0), '$'
