"""Runs a call on another thread, so that this one can show progress and hear Ctrl-C."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from gtm import _core
from gtm._errors import Interrupted

if TYPE_CHECKING:
    from tqdm import tqdm

Result = TypeVar("Result")
SECONDS_BETWEEN_NEWS = 0.1


class News:
    """Passes on a call's messages and progress, to standard error or the user's function."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.watch = _core.Watch()
        self.is_quiet = options.get("quiet", False)
        self.progress = options.get("progress")
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.wants_bar = is_watched and not self.is_quiet and self.progress is None
        self.bar: tqdm[NoReturn] | None = None

    def tell(self, is_last: bool) -> None:
        messages = self.watch.take_messages()
        if messages and not self.is_quiet:
            print(messages, end="", file=sys.stderr)
        done, total = self.watch.progress()
        if total and self.progress:
            self.progress(done, total)
        if total and self.wants_bar and self.bar is None and not is_last:
            from tqdm import tqdm

            self.bar = tqdm(total=total, initial=done, unit=" sweeps", leave=False)
        if self.bar is not None:
            self.bar.update(done - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def follow(
    work: Callable[[_core.Watch], Result], options: Mapping[str, Any], run: Path | None = None
) -> Result:
    """If `work` samples `run`, an interruption waits for its checkpoint; a second does not."""
    news = News(options)
    outcome: Future[Result] = Future()

    def call() -> None:
        try:
            outcome.set_result(work(news.watch))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=call, name="gtm")
    try:
        worker.start()
        while wait([outcome], SECONDS_BETWEEN_NEWS).not_done:
            news.tell(is_last=False)
        news.tell(is_last=True)
    except BaseException as cause:
        news.watch.stop()
        if run is None or worker.ident is None:
            raise
        try:
            stop = outcome.exception()
        except KeyboardInterrupt:
            raise Interrupted(f"The fit in {run} is stopping, and will be saved.", run) from None
        if isinstance(cause, KeyboardInterrupt):
            raise stop or Interrupted(f"The fit had finished. It is in {run}.", run) from None
        if stop is not None:
            print(stop, file=sys.stderr)
        raise
    finally:
        news.close()
    return outcome.result()
