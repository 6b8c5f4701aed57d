"""`selftest`, the public function that checks an engine."""

from typing import TYPE_CHECKING

from sqlfuzzy.sources.locate import locate
from sqlfuzzy.store.job import Reporter

if TYPE_CHECKING:
    from sqlfuzzy.model.selftest import Selftest


def selftest(source: object, *, schema: str | None = None, reporter: Reporter | None = None) -> "Selftest":
    """Runs the method's worked example and the known traps on the engine of `source`, and says what holds.

    It works in tables of its own in `schema`, and leaves nothing behind. `reporter` is told which check is running.
    """
    from sqlfuzzy.api.conformance.suite import run_checks
    from sqlfuzzy.sources.basket_list import BasketList
    from sqlfuzzy.sources.workspace import Workspace

    located = locate(source, None, schema)
    if isinstance(located, Workspace):
        located = BasketList([], None, None)  # the same engine, in memory, so that no workspace is made
    return run_checks(located, reporter)
