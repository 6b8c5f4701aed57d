"""An explanation as text for people."""

import re
from collections.abc import Iterator
from textwrap import indent

from sqlfuzzy.analysis.facts import Example, Facts
from sqlfuzzy.analysis.ranges import in_plain_words
from sqlfuzzy.model import terms
from sqlfuzzy.model.records import in_words, on_screen
from sqlfuzzy.model.terms import Term
from sqlfuzzy.model.text import aligned, measure, percent, printable, versus

# Characters. A longer SELECT would scroll the rest away.
_LONGEST_ON_A_SCREEN = 1500


def as_text(facts: Facts, *, on_a_screen: bool = False) -> str:
    name = "Not a rule" if facts.rule is None else f"Rule {facts.rule}"
    head = [
        f"{name} of {facts.run}: {on_screen(facts.antecedent)} ⇒ {on_screen(facts.consequent)}",
        sentence(facts),
        *facts.notes,
    ]
    sections = [f"{title}\n{indent(body, '  ')}" for title, body in _sections(facts) if body]
    # Indenting the SELECT, or spelling out its control codes, would change its literals.
    select = f"To recompute it\n{facts.select};"
    if any(printable(part) != part for part in re.split("[\t\n]", facts.select)):
        select = "To recompute it\n  The SELECT has control codes in it. Write it to a file with --format sql."
    elif on_a_screen and len(facts.select) > _LONGEST_ON_A_SCREEN:
        select = "To recompute it\n  The SELECT is long. Add --format sql to print it."
    return "\n\n".join(["\n".join(map(printable, head)), *sections, select])


def sentence(facts: Facts) -> str:
    if facts.is_about_a_mean:
        return _sentence_on_a_mean(facts)
    claim = f"When {in_words(facts.antecedent)}, {in_words(facts.consequent)}"
    confidence, base_rate = facts.measures.get("confidence"), facts.measures.get("base_rate")
    if confidence is None:
        return f"{claim}: but no {facts.unit} meets the condition." if facts.measures else f"{claim}."
    return f"{claim} in {percent(confidence)} of cases, against {percent(base_rate)} overall."


def _sentence_on_a_mean(facts: Facts) -> str:
    condition, mean, base = on_screen(facts.antecedent), facts.measures.get("mean"), facts.measures.get("base_mean")
    if mean is None or base is None:
        return f"No row has {condition}." if facts.measures else f"The mean when {condition} is not known."
    return f"When {condition}, {facts.consequent[0].column} averages {versus(mean, base)} overall."


def plain_rule(facts: Facts) -> str | None:
    if facts.is_about_a_mean and len(facts.plain) == len(facts.antecedent):
        return f"{in_plain_words(facts.plain[item] for item in facts.antecedent)} ⇒ {facts.consequent[0]}"
    if len(facts.plain) < len(facts.antecedent + facts.consequent):
        return None
    return " ⇒ ".join(
        in_plain_words(facts.plain[item] for item in side) for side in (facts.antecedent, facts.consequent)
    )


def _sections(facts: Facts) -> Iterator[tuple[str, str]]:
    yield "Why it was not found", "\n".join(printable(each.reason) for each in facts.missed)
    items = facts.antecedent if facts.is_about_a_mean else facts.antecedent + facts.consequent
    if not all(item in facts.plain and facts.plain[item].is_presence for item in items):
        yield "In plain ranges", printable(plain_rule(facts) or "")
        yield "Terms", "\n".join(printable(f"{item}: {_shape(item.definition)}") for item in items)
    yield "Measures", _measures(facts)
    truths = (f"{name} {truth:.4f}" for name, truth in facts.truths.items())
    yield "Truth as an implication", ", ".join(truths)
    yield "Simpler versions", _simpler(facts)
    if facts.is_about_a_mean:
        gains = (f"{measure('difference', gain):>9}  {item}" for item, gain in facts.gains.items())
    else:
        gains = (f"{100 * gain:+6.1f} points  {item}" for item, gain in facts.gains.items())
    yield (
        f"What each condition adds to the {'mean' if facts.is_about_a_mean else 'confidence'}",
        "\n".join(map(printable, gains)),
    )
    yield f"{facts.unit.title()}s for it", _examples(facts.rows_for, facts)
    yield f"{facts.unit.title()}s against it", _examples(facts.rows_against, facts)


def _shape(term: Term) -> str:
    at = [terms.as_text(each) for each in term.arguments]
    if term.shape == "points":
        at = [f"{y:g} at {terms.as_text(x)}" for x, y in term.points]
    pattern = {
        "falling": "1 up to {0}, falling to 0 at {1}",
        "rising": "0 up to {0}, rising to 1 at {1}",
        "triangle": "rising from 0 at {0} to 1 at {1}, and falling to 0 at {2}",
        "trapezoid": "rising from 0 at {0} to 1 at {1}, level to {2}, and falling to 0 at {3}",
        "between": "1 from {0} to {1}",
        "values": "1 for {all}",
        "degree": "the column's own value",
        "missing": "1 where there is no value",
    }.get(term.shape, "{all}")
    words = pattern.format(*at, all=", ".join(at))
    if term.hedges:
        words = f"{' '.join(term.hedges)} ({words})"
    return f"{words}; a degree below {term.threshold:g} counts as 0" if term.threshold else words


def _measures(facts: Facts) -> str:
    columns = {
        "fuzzy": facts.measures,
        "fuzzy now": facts.measures_now,
        "plain": facts.crisp_measures,
    }
    columns = {title: measures for title, measures in columns.items() if measures}
    rows = [
        [name.replace("_", " "), *(measure(name, each[name]) if name in each else "" for each in columns.values())]
        for name in facts.measures
    ]
    return aligned(["", *columns], rows, left=[""]) if rows else ""


def _simpler(facts: Facts) -> str:
    rows = [
        (
            each.rule,
            *(measure(name, value) for name, value in each.measures.items()),
            on_screen(each.antecedent) or "(no condition)",
        )
        for each in facts.simpler
    ]
    return aligned(["rule", *facts.simpler[0].measures, "if"], rows, left=["if"]) if rows else ""


def _examples(examples: list[Example], facts: Facts) -> str:
    if not examples:
        return ""
    rows = [
        [
            *(None if value is None else terms.as_text(value) for value in each.values.values()),
            f"{each.antecedent_degree:.2f}",
            f"{each.consequent_degree:.2f}",
        ]
        for each in examples
    ]
    header = [*map(printable, examples[0].values), "if", "then"]
    width = len(header) - 1 if facts.is_about_a_mean else len(header)  # a number has no degree
    return aligned(header[:width], [row[:width] for row in rows], left=[])
