"""Where results are written: the folder that `out` names, or else a temporary one."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gtm import _core
from gtm._errors import Error
from gtm._sources import FilePath


def discard(path: Path, process: int) -> None:
    if os.getpid() != process or not path.exists():
        return
    has_crashed = hasattr(sys, "last_value") and not hasattr(sys, "ps1")
    is_unfinished = False
    with suppress(Error):
        is_unfinished = bool(_core.unfinished_note(path))
    if has_crashed or is_unfinished:
        print(f"gtm has kept {path}, since its work was cut short.", file=sys.stderr)
    else:
        shutil.rmtree(path, ignore_errors=True)


class Place:
    """A temporary folder lasts as long as this object, unless work would be lost with it."""

    def __init__(self, out: FilePath | None) -> None:
        self.is_temporary = out is None
        self.path = Path(tempfile.mkdtemp(prefix="gtm-") if out is None else out).absolute()
        self._removal: weakref.finalize[Any, Place] | None = None

    @contextmanager
    def being_written(self) -> Iterator[None]:
        """After a failure or Ctrl-C, whatever the library left there stays."""
        try:
            yield
        except BaseException:
            if self.is_temporary:
                with suppress(OSError):
                    self.path.rmdir()
            raise
        if self.is_temporary:
            self._removal = weakref.finalize(self, discard, self.path, os.getpid())

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle may be read after this process has ended, as a pool's results are.
        if self._removal is not None:
            self._removal.detach()
        return Place, (self.path,)

    def __deepcopy__(self, memo: object) -> "Place":
        return self
