"""The video BIOS and the VGA behind it."""

from bios.video.video import Video

__all__ = ["Video"]
