; Strings: read a line and reverse it
        .model small
        .stack 100h

        .data
prompt  db 'Type a word: $'
room    db 20                   ; how many characters fit
count   db ?                    ; DOS says how many came
letters db 20 dup (?)
newline db 13, 10, '$'

        .code
start:  mov  ax, @data
        mov  ds, ax

        mov  dx, offset prompt
        mov  ah, 09h
        int  21h
        mov  dx, offset room
        mov  ah, 0Ah            ; read a line
        int  21h
        mov  dx, offset newline
        mov  ah, 09h
        int  21h

        mov  bl, count
        mov  bh, 0
back:   cmp  bx, 0
        je   done
        dec  bx
        mov  dl, letters[bx]
        mov  ah, 02h
        int  21h
        jmp  back

done:   mov  ax, 4C00h
        int  21h
        end  start
