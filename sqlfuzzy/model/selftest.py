"""What `selftest` found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlfuzzy.model.records import Results


class Check(NamedTuple):
    """One check. `got` is what came, or else the error, or why it was skipped."""

    check: str
    status: Literal["ok", "failed", "skipped"]
    expected: str
    got: str
    seconds: float


@dataclass(frozen=True)
class Selftest:
    """The checks of one engine, and the versions of what took part. It names no host, user or path."""

    versions: dict[str, str]
    checks: Results[Check]

    @property
    def passed(self) -> bool:
        return all(each.status != "failed" for each in self.checks)
