"""Frames JSON messages as the debugging and language protocols do, and reads them back."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from realmode.errors import UsageError

Json = dict[str, Any]

LONGEST_MESSAGE = 4 << 20
_LONGEST_HEADER = 4096
_HEADER_END = b"\r\n\r\n"
_NO_LENGTH = "a message has no Content-Length: this is for an editor to talk to"


def frame(message: Json) -> bytes:
    body = json.dumps(message).encode()
    return b"Content-Length: %d%b%b" % (len(body), _HEADER_END, body)


def messages(read: Callable[[], bytes], longest: int = LONGEST_MESSAGE) -> Iterator[object]:
    """Yields each message until `read` gives nothing. A body that is not JSON comes as None."""
    pending = bytearray()
    while chunk := read():
        pending += chunk
        while (end := pending.find(_HEADER_END)) >= 0:
            start = end + len(_HEADER_END)
            end = start + _length(pending[:end], longest)
            if len(pending) < end:
                break
            yield _decoded(pending[start:end])
            del pending[:end]
        if end < 0 and len(pending) > _LONGEST_HEADER:
            raise UsageError(_NO_LENGTH)


def _length(header: bytearray, longest: int) -> int:
    match = re.search(rb"(?im)^content-length: *([0-9]{1,20}) *\r?$", header)
    if not match:
        raise UsageError(_NO_LENGTH)
    if int(match[1]) > longest:
        raise UsageError(f"a message is longer than {longest >> 20} MiB")
    return int(match[1])


def _decoded(body: bytearray) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
