"""Notes and progress, on standard error."""

import sys
import threading
import time
from types import TracebackType
from typing import Self

from sqlfuzzy.model.text import printable

_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """Prints notes. On a terminal it also keeps one line with the current step and a running clock."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._live = sys.stderr.isatty()
        self._step = ""
        self._said: set[str] = set()
        self._done = threading.Event()
        self._clock = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        if self._live:
            self._clock.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._live:
            self._done.set()
            self._clock.join()
            self._write(_CLEAR_LINE)

    def note(self, text: str) -> None:
        if text not in self._said:  # a file that misled its sample is read again
            self._said.add(text)
            self._write(f"{_CLEAR_LINE * self._live}{printable(text)}\n")

    def progress(self, text: str) -> None:
        self._step = text
        if self._live:
            self._write(f"{_CLEAR_LINE}{printable(text)}, {time.perf_counter() - self._started:.1f} s")

    def _tick(self) -> None:
        while not self._done.wait(0.2):
            self.progress(self._step or "starting")

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
