"""The exceptions that users see, and the exit statuses that go with them."""

from __future__ import annotations

TYPE_CHECKING = False  # as in `__init__.py`
if TYPE_CHECKING:
    from realmode.messages import Message

USAGE_STATUS = 2
LIMIT_STATUS = 124
LOAD_STATUS = 125
FAULT_STATUS = 126
BREAK_STATUS = 130


class RealmodeError(Exception):
    """The base of every error that realmode raises on purpose."""


class UsageError(RealmodeError, ValueError):
    """A request makes no sense: an unknown key or symbol, a value out of range."""


class LoadError(RealmodeError):
    """A program could not be found, assembled or loaded."""

    messages: tuple[Message, ...] = ()  # the same as data, if it is about a program

    @classmethod
    def of(cls, *messages: Message) -> LoadError:
        error = cls("\n".join(map(str, messages)))
        error.messages = messages
        return error


class CheckFailed(RealmodeError, AssertionError):
    """A program does not do what a case expects."""


class RunError(RealmodeError):
    """A run did not get where it was told to go."""


class Fault(RunError):
    """The program cannot go on: a divide error without a handler, an invalid opcode."""


class LimitReached(RunError):
    """The program was still running when its emulated time was up."""
