"""The rules that a user names by number."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from sqlfuzzy.model.chunks import chunks
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.filters import RuleFilter
from sqlfuzzy.model.records import Rule
from sqlfuzzy.store.reading import read_rules
from sqlfuzzy.store.run import StoredRun

_NUMBERS_IN_A_LIST = 1000


def numbered_rules(run: StoredRun, given: Iterable[Any]) -> list[Rule]:
    """Each is a number, or a rule that came from this run. They come back in that order, once each."""
    given, name, count = list(given), run.entry.name, run.manifest.rule_count
    numbers = [each.rule if isinstance(each, Rule) else each for each in given]
    for number in numbers:
        if isinstance(number, bool) or not isinstance(number, Integral) or not 1 <= int(number) <= count:
            has = f"rules 1 to {count:,}" if count else "no rules"
            raise InputError(f"There is no rule {number!r}: the run {name} has {has}.")
    wanted = list(dict.fromkeys(map(int, numbers)))
    rules = {
        rule.rule: rule for some in chunks(wanted, _NUMBERS_IN_A_LIST) for rule in read_rules(run, RuleFilter(), some)
    }
    for each in given:
        if isinstance(each, Rule) and each.sentence != rules[each.rule].sentence:
            raise InputError(f"{each.sentence} is not rule {each.rule} of {name}: it comes from another run.")
    return [rules[number] for number in wanted]
