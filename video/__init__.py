"""The VGA adapter and the window. `bios/video/card.py` makes the adapter a device of the PC.

    vga, planes, super_vga, beam   its registers; its latches and write modes; its banks; its timing
    picture, render                read those into plain values; draw these

Text, CGA and mode 13h memory are plain RAM. So is VESA's window, which a change of bank copies out
and in. An access to the planes is a call into Python, unless woven code has the tables for it.
"""
