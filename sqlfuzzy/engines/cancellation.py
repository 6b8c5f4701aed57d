"""Ctrl-C for drivers that do not look up from a statement until it ends."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import TypeVar

T = TypeVar("T")


class Waiter:
    """Works on another thread, so that a signal reaches this one, which cancels the statement."""

    def __init__(self, cancel: Callable[[], object], cleanup: ExitStack) -> None:
        self._cancel = cancel
        self._worker: ThreadPoolExecutor | None = ThreadPoolExecutor(1)
        cleanup.callback(self._close)

    def __call__(self, work: Callable[[], T]) -> T:
        if self._worker is None:
            return work()
        future = self._worker.submit(work)
        try:
            return future.result()
        except BaseException:
            while not future.done():
                self._cancel()
                wait([future], timeout=0.5)
            raise

    def _close(self) -> None:
        if self._worker is not None:
            self._worker.shutdown(wait=False)
            self._worker = None
