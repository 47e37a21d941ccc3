org 100h
buffer rb 4
virtual at bx                   ;! FASM's VIRTUAL is not supported
end virtual
