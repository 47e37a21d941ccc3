"""The table of INT 10h. The modules that fill it are imported at the first call."""

from __future__ import annotations

from bios.video.teletype import Teletype
from emu.services import Services

INT10: Services[Teletype] = Services(
    0x10,
    "video",
    absent={
        0x10: "palette",
        0x11: "fonts",
        0x1A: "display combination",
        0x1C: "save or restore the video state",
        0x4F: "VESA",
    },
    more_in=[
        f"bios.video.{name}"
        for name in ("character_sets", "drawing", "options", "palette", "saved_state")
    ],
)
# A 3270 PC; cards by Compaq, Video 7, Everex and Hercules; UltraVision; the mouse
# driver's EGA library; DESQview's screen. Then VESA's protected mode, power and monitor extensions.
INT10.probes(0x3000, 0xBF03, 0x6F00, 0x7000, 0xEF, 0xCC00, 0xFA, 0xFE, 0xFF)
INT10.probes(0x4F0A, 0x4F10, 0x4F11, 0x4F15)
