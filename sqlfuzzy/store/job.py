"""A run in the making: where it writes, what it was asked, and what it tells the user."""

import time
from dataclasses import dataclass, field
from typing import Protocol

from sqlfuzzy.engines.database import Database
from sqlfuzzy.model.settings import Settings, TNorm
from sqlfuzzy.store.writer import RunWriter


class Reporter(Protocol):
    def note(self, text: str) -> None:
        """Something that the user should read. The run stores it too."""

    def progress(self, text: str) -> None:
        """What is happening now."""


@dataclass
class Job:
    db: Database
    writer: RunWriter
    settings: Settings
    reporter: Reporter | None = None
    defer_short_list: bool = False  # it is chosen when it is first asked for, from the source
    table: str | None = None  # TABLE, as it was given
    notes: list[str] = field(default_factory=list)
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        self.tnorm = TNorm.parse(self.settings.tnorm)
        self.db.log.clear()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def note(self, text: str) -> None:
        if text in self.notes:  # --top may search more than once
            return
        self.notes.append(text)
        if self.reporter:
            self.reporter.note(text)

    def progress(self, text: str) -> None:
        if self.reporter:
            self.reporter.progress(text)
