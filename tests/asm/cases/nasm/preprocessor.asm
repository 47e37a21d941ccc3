;: nasm
%include "included.inc"
%define double(x) ((x) * 2)
%idefine Ten 10
%assign n 1
%xdefine frozen n
%assign n n + 1
%define glue(a, b) a %+ b
%strlen length 'four'
%substr letter 'xyz' 2
%defstr quoted hello
        db INCLUDED, double(1 + 1), TEN, frozen, n, length, letter, quoted
        inc glue(a, x)
%macro pushes 1-*
  %rep %0
        push %1
    %rotate 1
  %endrep
%endmacro
%macro unless 2+
        j%-1 %%skip
        %2
%%skip:
%endmacro
%macro pair 1-2 9
        db %1, %2
%endmacro
%macro push 2
        push %1
        push %2
%endmacro
%macro kind 1
  %ifstr %1
        db 's'
  %elifnum %1
        db 'n'
  %elifidni %1, AX
        db 'a'
  %else
        db '?'
  %endif
%endmacro
%macro forever 0
  %push loop
  %$top:
%endmacro
%macro again 0
        jmp %$top
  %pop
%endmacro
first:  pushes ax, bx, cx
        unless z, mov ax, 1
        unless c, nop
        pair 1
        pair {1, 2}, 3
        push ax, dx
        push si
        kind 'x'
        kind 5
        kind ax
        kind first
        forever
        nop
        again
%assign i 0
%rep 1000000
  %if i >= 3
    %exitrep
  %endif
entry%[i]: db i, \
           i * i
  %assign i i + 1
%endrep
        dw entry2
%undef n
%ifndef n
        db 1
%endif
%macro both 2
        db %1, %2
%endmacro
        call both 1, 2                      ;? is taken as a label
both:   jmp both
