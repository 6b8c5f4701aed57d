"""The report of `selftest`, in each format."""

import json
from collections import Counter
from typing import TextIO, get_args

from sqlfuzzy.model import names
from sqlfuzzy.model.selftest import Selftest
from sqlfuzzy.model.text import printable
from sqlfuzzy.report import formats
from sqlfuzzy.report.printing import Format


def write_selftest(result: Selftest, format: Format = "table", file: TextIO | None = None) -> None:
    """Writes the `result` of a selftest to `file`, or to standard output, in the `format` "table", "csv" or "json"."""
    print(_text(result, names.resolve("format", format, get_args(Format))), file=file, flush=True)


def _text(result: Selftest, format: str) -> str:
    if format == "json":
        checks = [each._asdict() for each in result.checks]
        return json.dumps({"passed": result.passed, "versions": result.versions, "checks": checks}, indent=1)
    if format == "csv":
        rows = ((*each, *result.versions.values()) for each in result.checks)
        return "".join(formats.csv_lines([*result.checks.columns, *result.versions], rows)).rstrip("\n")
    lines = [*(f"{name:9}{version}" for name, version in result.versions.items()), ""]
    for each in result.checks:
        if each.status == "failed":
            lines += [f"FAILED   {each.check}", f"{'':9}expected: {each.expected}", f"{'':9}got:      {each.got}"]
        else:
            lines.append(f"{each.status:9}{each.check}" + (f": {each.got}" if each.status == "skipped" else ""))
    counts = Counter(each.status for each in result.checks)
    seconds = sum(each.seconds for each in result.checks)
    lines += ["", f"{counts['ok']} ok, {counts['failed']} failed, {counts['skipped']} skipped, in {seconds:.1f} s."]
    return "\n".join(map(printable, lines))
