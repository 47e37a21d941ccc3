; when: always
        org  100h
        mov  ax, 30
IFDEF FIXED
        mov  bx, 10
        mov  dx, 0
        div  bx
ELSE
        mov  dx, 10
        div  dx                 ; hint: divide by another register
ENDIF
        ret
