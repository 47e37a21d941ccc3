.model small
.stack64                                ;? a blank is missing
.code
s:      cmp byte ptr [es + si], 0       ;? write a colon
        hlt                             ;= F4
        end s
