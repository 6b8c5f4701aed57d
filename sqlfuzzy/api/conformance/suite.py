"""Runs the checks one by one, and words their outcomes without anything that names a machine or a person."""

import platform
import re
import time
from collections.abc import Iterable
from contextlib import ExitStack
from decimal import Decimal
from importlib.metadata import version
from math import isclose
from pathlib import Path
from typing import Literal

from sqlfuzzy.api.conformance.checks import Answer, Case, cases
from sqlfuzzy.api.conformance.counting import Unsupported
from sqlfuzzy.api.conformance.sandbox import Sandbox
from sqlfuzzy.model.errors import InputError, SqlfuzzyError, listing
from sqlfuzzy.model.records import Results
from sqlfuzzy.model.selftest import Check, Selftest
from sqlfuzzy.sources.source import Source
from sqlfuzzy.store.job import Reporter

_SHOWN_VALUES = 4
_MAX_ERROR_LENGTH = 500
_PRIVATE = re.compile(
    r"""\w+://\S+                              # a URL
      | (?<![\w*)])(?:[A-Za-z]:\\|\\\\|~?/)[^\s'"*]+  # a path
      | [^\s@]+@[^\s@]+                        # user@host
      | \b\d{1,3}(?:\.\d{1,3}){3}\b            # an address
      | (?<![\w:])[\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?![\w:])""",
    re.VERBOSE,
)


def run_checks(source: Source, reporter: Reporter | None) -> Selftest:
    box, checks = Sandbox(source), []

    def clean() -> None:
        ours = f"objects named {box.prefix}…"
        try:
            checks.append(_run(Case("nothing is left behind", {ours: []}, lambda: {ours: box.clear()}), private))
        except KeyboardInterrupt:
            box.clear()
            raise

    with ExitStack() as cleanup, box.open(write=True) as db:
        versions = {"sqlfuzzy": version("sqlfuzzy"), "python": f"{platform.python_version()} on {platform.system()}"}
        versions |= db.versions()
        private = [*db.private_names(), platform.node(), Path.home().name]
        cleanup.callback(clean)  # after this connection has closed, since a failure may have left it unusable
        try:
            box.table({"x": "integer"}, [])
        except SqlfuzzyError as error:  # every check would fail, and say nothing about the engine
            raise InputError(
                f"Cannot create a table here: {error}\nName a schema that you may write to with --schema."
            ) from None
        for case in cases(box):
            if reporter:
                reporter.progress(case.name)
            checks.append(_run(case, private))
    return Selftest(versions, Results(Check._fields, checks))


def _run(case: Case, private: Iterable[str]) -> Check:
    started = time.perf_counter()

    def outcome(status: Literal["ok", "failed", "skipped"], expected: str, got: str) -> Check:
        return Check(case.name, status, expected, got, round(time.perf_counter() - started, 3))

    try:
        got = case.ask()
    except Unsupported as reason:
        return outcome("skipped", "", str(reason))
    except Exception as error:  # a driver or a template may raise anything, and the other checks must still run
        message = _without(private, " ".join(str(error).split()))[:_MAX_ERROR_LENGTH]
        return outcome("failed", _shown(case.expected, case.expected), f"{type(error).__name__}: {message}")
    keys = list({**case.expected, **got})
    wrong = [key for key in keys if not _agree(case.expected.get(key), got.get(key), case.tolerance)]
    return outcome("failed" if wrong else "ok", _shown(case.expected, wrong or keys), _shown(got, wrong or keys))


def _agree(expected: object, got: object, tolerance: float) -> bool:
    if isinstance(expected, int | float) and isinstance(got, int | float | Decimal):
        return isclose(expected, got, rel_tol=tolerance)
    return expected == got


def _shown(answer: Answer, keys: Iterable[str]) -> str:
    return listing((f"{key}: {answer.get(key, 'none')}" for key in keys), _SHOWN_VALUES)


def _without(private: Iterable[str], message: str) -> str:
    """Returns an engine's message with *** for these names, and for anything that looks like a path or an address."""
    for name in sorted(filter(None, private), key=len, reverse=True):
        message = re.sub(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])", "***", message)
    return _PRIVATE.sub("***", message)
