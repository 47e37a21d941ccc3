; Quinze-Puzle: slide the letters until they stand in alphabetical order.
;
; This is a RECONSTRUCTION. Joaquim Virgili Llop wrote the original for DOS around 2008, as a
; university assignment. Its source is not available to us: this program was written anew from
; what is known of it, which is the declaration of the board, the Catalan names of its routines
; and variables, and its behaviour.
;
;       i j k l   move the pointer up, left, down and right
;       Space     slides the letter under the pointer into the gap, if they are neighbours
;       q         quits
;
; Run it with "realmode puzzle.asm". It is a COM program in the syntax that MASM and TASM share.
; Every routine gives the registers back as it found them, except for its result.
; realmode keys: j=Left i=Up k=Down l=Right, Space q
        .model tiny

SIDE            equ 4                   ; cells in a row, and in a column
CELLS           equ SIDE * SIDE
GAP             equ ' '
MOST_MOVES      equ 99
MOST_SECONDS    equ 99
TICKS_A_SECOND  equ 19                  ; the timer really ticks 18.2 times a second

; Where things are on the screen. Rows and columns count from 0.
TITLE_ROW       equ 2
BOARD_ROW       equ 5
BOARD_COLUMN    equ 27
CELL_HEIGHT     equ 2
CELL_WIDTH      equ 6
COUNTER_ROW     equ 15
MOVES_COLUMN    equ 38
SECONDS_COLUMN  equ 50
HELP_ROW        equ 17
MESSAGE_ROW     equ 19

; Colours, all on black.
CYAN            equ 0Bh
YELLOW          equ 0Eh
WHITE           equ 0Fh

; How the game stands.
PLAYING         equ 0
WON             equ 1
NO_MOVES        equ 2
NO_TIME         equ 3
GAVE_UP         equ 4

        .data

Fitxa   db 'ABCD'                       ; the board, row by row
        db 'FGHI'
        db 'JK Z'
        db 'OPNM'
Solucio db 'ABCDFGHIJKMNOPZ '           ; the board that wins

Fila      db 0                          ; the pointer's row, 0 to 3
Columna   db 0                          ; and its column
Moviments db MOST_MOVES                 ; slides left
Segons    db 0                          ; seconds gone
Tics      db 0                          ; timer ticks since the last whole second
Estat     db PLAYING
RAIantiga dd 0                          ; the clock handler that was there before ours

; The frame, in the line characters of code page 437: left end, line, crossing, right end.
TopEdge    db 0C9h, 0CDh, 0D1h, 0BBh
CellRow    db 0BAh, ' ',  0B3h, 0BAh
Divider    db 0C7h, 0C4h, 0C5h, 0B6h
BottomEdge db 0C8h, 0CDh, 0CFh, 0BCh

; DOS prints a string up to its dollar sign.
TitleText   db 'QUINZE-PUZLE$'
CounterText db 'Moviments:     Segons:$'
HelpText    db 'i j k l: move    Space: slide    q: quit$'
WonText     db 'You win! The letters are in order.$'
MovesText   db 'You lose: there are no moves left.$'
TimeText    db 'You lose: your time has run out.$'
QuitText    db 'You quit the game. See you soon!$'
NewLine     db 13, 10, '$'
Endings     dw WonText, MovesText, TimeText, QuitText   ; in the order of WON to GAVE_UP

        .code
        org 100h

Inici:  call MostraTauler
        call ActualitzaTauler
        call PosIni
        call StartClock

NextKey:
        call LlegirTecla
        cmp  Segons, MOST_SECONDS       ; a key that comes too late does nothing
        jae  Judge
        call MouCursor
        call MouFitxa
        call ActualitzaTauler
Judge:  call VerificaFi
        cmp  Estat, PLAYING
        je   NextKey

        call StopClock
        call ShowEnding
        mov  ax, 4C00h                  ; DOS: exit with code 0
        int  21h

; ---------------------------------------------------------------------------------------------
; The rules
; ---------------------------------------------------------------------------------------------

; Put the pointer on the top left cell.
PosIni proc
        mov  Fila, 0
        mov  Columna, 0
        call ShowPointer
        ret
PosIni endp

; Wait for a key. Result: AL is its character, or 0 for a key that has none.
LlegirTecla proc
        push bx
        mov  bh, ah
        mov  ah, 08h                    ; DOS: read a key without showing it
        int  21h
        cmp  al, 0
        jne  KeyRead
        mov  ah, 08h                    ; An arrow or a function key comes as 0 and then a
        int  21h                        ; code, which could be mistaken for a letter.
        mov  al, 0
KeyRead:
        mov  ah, bh
        pop  bx
        ret
LlegirTecla endp

; If the key in AL is i, j, k or l, move the pointer, but not over an edge.
MouCursor proc
        cmp  al, 'i'
        jne  NotUp
        cmp  Fila, 0
        je   Moved
        dec  Fila
NotUp:  cmp  al, 'k'
        jne  NotDown
        cmp  Fila, SIDE - 1
        je   Moved
        inc  Fila
NotDown:
        cmp  al, 'j'
        jne  NotLeft
        cmp  Columna, 0
        je   Moved
        dec  Columna
NotLeft:
        cmp  al, 'l'
        jne  Moved
        cmp  Columna, SIDE - 1
        je   Moved
        inc  Columna
Moved:  call ShowPointer
        ret
MouCursor endp

; If the key in AL is Space and the gap is beside the pointer, slide the letter into the gap.
MouFitxa proc
        push ax
        push bx
        push si
        cmp  al, ' '
        jne  NoSlide

        mov  al, SIDE                   ; BX = Fila * SIDE + Columna, the pointer's cell
        mul  Fila
        add  al, Columna
        mov  bx, ax

        cmp  Fila, 0                    ; SI = each neighbour in turn, where there is one
        je   TryBelow
        lea  si, [bx - SIDE]
        cmp  Fitxa[si], GAP
        je   Slide
TryBelow:
        cmp  Fila, SIDE - 1
        je   TryLeft
        lea  si, [bx + SIDE]
        cmp  Fitxa[si], GAP
        je   Slide
TryLeft:
        cmp  Columna, 0
        je   TryRight
        lea  si, [bx - 1]
        cmp  Fitxa[si], GAP
        je   Slide
TryRight:
        cmp  Columna, SIDE - 1
        je   NoSlide
        lea  si, [bx + 1]
        cmp  Fitxa[si], GAP
        jne  NoSlide

Slide:  mov  al, Fitxa[bx]
        mov  Fitxa[si], al
        mov  Fitxa[bx], GAP
        dec  Moviments
NoSlide:
        pop  si
        pop  bx
        pop  ax
        ret
MouFitxa endp

; Set Estat from the key in AL, the board and the counters. A win with the last move is a win.
VerificaFi proc
        push cx
        push si
        push di

        mov  Estat, GAVE_UP
        cmp  al, 'q'
        je   Judged

        mov  Estat, WON
        mov  si, offset Fitxa
        mov  di, offset Solucio
        mov  cx, CELLS
        cld
        repe cmpsb
        je   Judged

        mov  Estat, NO_MOVES
        cmp  Moviments, 0
        je   Judged

        mov  Estat, NO_TIME
        cmp  Segons, MOST_SECONDS
        jae  Judged

        mov  Estat, PLAYING
Judged: pop  di
        pop  si
        pop  cx
        ret
VerificaFi endp

; ---------------------------------------------------------------------------------------------
; The clock
; ---------------------------------------------------------------------------------------------

; Make RAIrellotge the handler of INT 8, the timer's interrupt.
StartClock proc
        push ax
        push bx
        push dx
        push es
        mov  ax, 3508h                  ; DOS: get vector 8 in ES:BX
        int  21h
        mov  word ptr RAIantiga, bx
        mov  word ptr RAIantiga + 2, es
        mov  dx, offset RAIrellotge
        mov  ax, 2508h                  ; DOS: set vector 8 to DS:DX
        int  21h
        pop  es
        pop  dx
        pop  bx
        pop  ax
        ret
StartClock endp

; Put the old handler back. Left in place, ours would run on in memory that DOS has reused.
StopClock proc
        push ax
        push dx
        push ds
        lds  dx, RAIantiga
        mov  ax, 2508h
        int  21h
        pop  ds
        pop  dx
        pop  ax
        ret
StopClock endp

; The clock handler. It can interrupt anything, even DOS, so it trusts no segment register but
; CS, and calls neither DOS nor the BIOS.
RAIrellotge proc far
        push ds
        push cs
        pop  ds
        inc  Tics
        cmp  Tics, TICKS_A_SECOND
        jb   PassOn
        mov  Tics, 0
        cmp  Segons, MOST_SECONDS
        jae  PassOn
        inc  Segons
        call ShowSeconds
PassOn: pushf                           ; The old handler keeps the time of day, and tells the
        call RAIantiga                  ; interrupt controller that this tick is over.
        pop  ds
        iret
RAIrellotge endp

; ---------------------------------------------------------------------------------------------
; The screen
; ---------------------------------------------------------------------------------------------

; Clear the screen, and draw everything that never changes.
MostraTauler proc
        push ax
        push cx
        push dx
        push si
        mov  ax, 0003h                  ; BIOS: 80x25 colour text, which also clears it
        int  10h

        mov  dx, TITLE_ROW * 256 + 34
        mov  si, offset TitleText
        call PrintAt
        mov  dx, COUNTER_ROW * 256 + BOARD_COLUMN
        mov  si, offset CounterText
        call PrintAt
        mov  dx, HELP_ROW * 256 + 20
        mov  si, offset HelpText
        call PrintAt

        mov  dh, BOARD_ROW
        mov  si, offset TopEdge
        mov  cx, SIDE
NextRow:
        call DrawLine
        mov  si, offset CellRow
        call DrawLine
        mov  si, offset Divider
        loop NextRow
        mov  si, offset BottomEdge
        call DrawLine

        pop  si
        pop  dx
        pop  cx
        pop  ax
        ret
MostraTauler endp

; Draw the letters and the counters as they stand, and leave the cursor on the pointer's cell.
ActualitzaTauler proc
        push ax
        push bx
        push dx
        push si
        mov  si, 0
NextCell:
        mov  ax, si
        mov  dl, SIDE
        div  dl                         ; AL = the cell's row, AH = its column
        call CellPosition
        mov  al, Fitxa[si]
        mov  bl, YELLOW
        call PutCharacter
        inc  si
        cmp  si, CELLS
        jb   NextCell

        mov  al, Moviments
        mov  dl, MOVES_COLUMN
        call ShowCounter
        pushf
        cli                             ; or a tick could draw a newer number just before ours
        call ShowSeconds
        popf
        call ShowPointer
        pop  si
        pop  dx
        pop  bx
        pop  ax
        ret
ActualitzaTauler endp

; Say how the game ended, below the board.
ShowEnding proc
        push ax
        push bx
        push dx
        push si
        mov  bl, Estat
        mov  bh, 0
        shl  bx, 1
        mov  si, Endings[bx - 2]
        mov  dx, MESSAGE_ROW * 256 + 23
        call PrintAt
        mov  dx, offset NewLine
        mov  ah, 09h
        int  21h
        pop  si
        pop  dx
        pop  bx
        pop  ax
        ret
ShowEnding endp

; Draw on row DH the line of the frame whose four characters are at SI. Result: DH is one more.
DrawLine proc
        push ax
        push bx
        push cx
        push di
        mov  dl, BOARD_COLUMN
        mov  bl, CYAN
        mov  al, [si]
        mov  di, SIDE
NextStretch:
        call PutCharacter               ; the left end, or a crossing
        inc  dl
        mov  al, [si + 1]
        mov  cx, CELL_WIDTH - 1
NextDash:
        call PutCharacter
        inc  dl
        loop NextDash
        mov  al, [si + 2]
        dec  di
        jnz  NextStretch
        mov  al, [si + 3]
        call PutCharacter
        inc  dh
        pop  di
        pop  cx
        pop  bx
        pop  ax
        ret
DrawLine endp

; Find the middle of the cell in row AL and column AH. Result: its screen row DH and column DL.
CellPosition proc
        push ax
        mov  dl, ah
        mov  ah, CELL_HEIGHT
        mul  ah
        add  al, BOARD_ROW + 1
        mov  dh, al
        mov  al, CELL_WIDTH
        mul  dl
        add  al, BOARD_COLUMN + CELL_WIDTH / 2
        mov  dl, al
        pop  ax
        ret
CellPosition endp

; The pointer is the blinking text cursor.
ShowPointer proc
        push ax
        push dx
        mov  al, Fila
        mov  ah, Columna
        call CellPosition
        call MoveTo
        pop  dx
        pop  ax
        ret
ShowPointer endp

ShowSeconds proc
        push ax
        push dx
        mov  al, Segons
        mov  dl, SECONDS_COLUMN
        call ShowCounter
        pop  dx
        pop  ax
        ret
ShowSeconds endp

; Show AL, 0 to 99, at column DL of the counters' row. This writes straight to video memory, so
; that the clock handler can use it and the cursor stays where it is.
ShowCounter proc
        push ax
        push di
        push es
        mov  di, 0B800h
        mov  es, di
        mov  di, dx
        and  di, 00FFh
        add  di, COUNTER_ROW * 80
        shl  di, 1                      ; two bytes a cell: the character, then its colour
        aam                             ; AH = the tens, AL = the units
        add  ax, '00'
        cmp  ah, '0'
        jne  TwoDigits
        mov  ah, ' '
TwoDigits:
        mov  es:[di], ah
        mov  byte ptr es:[di + 1], WHITE
        mov  es:[di + 2], al
        mov  byte ptr es:[di + 3], WHITE
        pop  es
        pop  di
        pop  ax
        ret
ShowCounter endp

; Move the cursor to row DH, column DL.
MoveTo proc
        push ax
        push bx
        mov  bh, 0                      ; the video page
        mov  ah, 02h                    ; BIOS: set the cursor's position
        int  10h
        pop  bx
        pop  ax
        ret
MoveTo endp

; Show the character AL in the colour BL at row DH, column DL.
PutCharacter proc
        push ax
        push bx
        push cx
        call MoveTo
        mov  bh, 0
        mov  cx, 1                      ; how many times
        mov  ah, 09h                    ; BIOS: write a character and its colour
        int  10h
        pop  cx
        pop  bx
        pop  ax
        ret
PutCharacter endp

; Print the string at SI from row DH, column DL.
PrintAt proc
        push ax
        push dx
        call MoveTo
        mov  dx, si
        mov  ah, 09h                    ; DOS: print the string at DS:DX
        int  21h
        pop  dx
        pop  ax
        ret
PrintAt endp

        end Inici
