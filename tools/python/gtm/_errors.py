"""The extension raises these, with the messages that the command prints."""

from pathlib import Path


class Error(Exception):
    """A fault in the model, the data or a run. It is also the base of the other errors."""

    __module__ = "gtm"


class UsageError(Error, ValueError):
    """A wrong call, such as an unknown option or a table with no data."""

    __module__ = "gtm"


class InternalError(Error):
    """A fault in gtm itself."""

    __module__ = "gtm"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a fit. `gtm.resume(path)` goes on; `path` is None if no sweep was made."""

    __module__ = "gtm"

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path
