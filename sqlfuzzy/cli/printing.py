"""Prints a run's rules or itemsets in the format asked for."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import click

from sqlfuzzy.model.filters import ItemsetFilter, RuleFilter
from sqlfuzzy.model.records import SHOWN, Itemset, Rule
from sqlfuzzy.model.text import counted
from sqlfuzzy.report import formats, screens
from sqlfuzzy.store.reading import ITEMSET_COLUMNS, read_itemsets, read_rule_rows, read_rules, rule_columns
from sqlfuzzy.store.run import StoredRun


def print_rules(run: StoredRun, filter: RuleFilter, format: str, truths: bool = False) -> None:
    if format == "table" and filter == RuleFilter() and not truths:
        _print_findings(run)
    elif format == "table":
        _print_listed(run, filter, truths)
    else:
        spell = formats.items_csv if format == "csv" else formats.items_json
        columns = rule_columns(run)
        rows: Iterable[formats.SpelledRule]
        if truths:
            rules, more = _listed(run, filter, truths)
            rows = (
                (each.rule, spell(each.antecedent), spell(each.consequent), each.measures.values()) for each in rules
            )
            columns += more
        else:
            rows = read_rule_rows(run, filter, lambda numbers: spell(run.itemset(numbers)))
        head = _head(run, "rule_count")
        write(formats.rules_csv(columns, rows) if format == "csv" else formats.rules_json(head, columns, rows))


def _listed(run: StoredRun, filter: RuleFilter, truths: bool) -> tuple[list[Rule], list[str]]:
    """The rules, and the names of the measures added to them."""
    rules = list(read_rules(run, filter))
    if not truths:
        return rules, []
    from sqlfuzzy.analysis.truths import truth_names, with_truths

    return with_truths(run, rules), list(truth_names(run))


def _print_findings(run: StoredRun) -> None:
    from sqlfuzzy.mining.findings import LENGTH, short_list

    name, count, settings = run.entry.name, run.manifest.rule_count, run.settings
    if settings.top:
        _print_listed(run, RuleFilter(sort=settings.by, limit=count))
    elif count <= LENGTH:
        _print_listed(run, RuleFilter())
        if count and not short_list(run):
            click.echo("None of them clearly beats its base rate, so they may be chance.")
    elif rules := short_list(run):
        click.echo(screens.rules_table(rules) + "\n")
        click.echo(f"Run {name}: a short list of {len(rules)} from {counted(count, 'rule')}. {_rest(run, 'rule')}")
    else:
        click.echo(f"Run {name}: the short list is empty, as none of the {count:,} rules clearly beats chance.")
        click.echo(_rest(run, "rule"))


def _print_listed(run: StoredRun, filter: RuleFilter, truths: bool = False) -> None:
    limit = SHOWN if filter.limit is None else filter.limit
    rules, more = _listed(run, replace(filter, limit=limit), truths)
    if rules:
        click.echo(screens.rules_table(rules, [*(name for name in run.measures if name == filter.sort), *more]) + "\n")
    click.echo(_footer(run, len(rules), limit, "rule"))


def print_itemsets(run: StoredRun, filter: ItemsetFilter, format: str) -> None:
    if format == "csv":
        write(formats.csv_lines(ITEMSET_COLUMNS, map(Itemset.flat, read_itemsets(run, filter))))
    elif format == "json":
        write(formats.itemsets_json(_head(run), read_itemsets(run, filter)))
    else:
        limit = SHOWN if filter.limit is None else filter.limit
        itemsets = list(read_itemsets(run, replace(filter, limit=limit)))
        if itemsets:
            click.echo(screens.itemsets_table(itemsets) + "\n")
        click.echo(_footer(run, len(itemsets), limit, "itemset"))


def write(lines: Iterator[str]) -> None:
    while text := "".join(islice(lines, 1000)):
        sys.stdout.write(text)


def _head(run: StoredRun, *more: str) -> dict[str, Any]:
    return {"run": run.entry.name, **{key: getattr(run.manifest, key) for key in ("rows", "itemset_count", *more)}}


def _footer(run: StoredRun, shown: int, limit: int, noun: str) -> str:
    count = getattr(run.manifest, f"{noun}_count")
    if shown == count:
        return f"Run {run.entry.name}: {counted(count, noun)}."
    rest = _rest(run, noun) if shown == limit else "The filters leave out the rest."
    return f"Run {run.entry.name}: {shown:,} of {counted(count, noun)}. {rest}"


def _rest(run: StoredRun, noun: str) -> str:
    return f"See more with --limit N or --format csv, or in {run.entry.name}_{noun}s."
