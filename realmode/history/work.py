"""Long jobs that one thread can do a little at a time, between serving its user."""

from collections.abc import Generator
from typing import TypeVar, cast

Result = TypeVar("Result")
Work = Generator[None, None, Result]
"""Something that may take long. It yields every few milliseconds, and can then be closed."""


def finish(work: Work[Result]) -> Result:
    """Do it all at once."""
    try:
        while True:
            next(work)
    except StopIteration as done:
        return cast(Result, done.value)
