"""An exception for each exit status of the command."""

import re


class Error(Exception):
    """The base of them all. The message gives the cause and the remedy, and no secret."""

    status: int


class CheckFailed(Error):
    """A peer cheated, or two things do not belong together."""

    status = 1


class BadInput(Error, ValueError):
    """An argument or a file is wrong."""

    status = 2


class SystemFailure(Error):
    """The system refused, as for a missing file or a full disk."""

    status = 3


class PeerError(Error):
    """The peer is absent, has left, or has refused."""

    status = 4


class Cancelled(SystemFailure):
    """The job was told to stop."""

    status = 5


BY_STATUS = {
    error.status: error for error in (CheckFailed, BadInput, SystemFailure, PeerError, Cancelled)
}


def respell(message: bytes) -> str:
    """Names the options of one of the library's messages as keyword arguments."""
    text = message.decode(errors="replace").replace("`from`", "`from_`")
    return re.sub(r"`[a-z0-9-]+`", lambda option: option[0].replace("-", "_"), text)
