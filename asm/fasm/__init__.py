"""The front end for the common part of FASM. Operands and data are parsed as NASM's are."""
