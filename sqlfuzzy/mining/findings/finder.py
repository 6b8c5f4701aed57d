"""From a run's rules and its records to its findings. docs/findings.md gives the reasons."""

from collections.abc import Sequence

from sqlfuzzy.datasets.dataset import SourceUnavailableError
from sqlfuzzy.datasets.kinds import open_dataset
from sqlfuzzy.datasets.records import PRODUCT, DegreeRecords, Records, ValueRecords
from sqlfuzzy.mining.findings.cautions import concentrations, count_repeats
from sqlfuzzy.mining.findings.contenders import Contender, find_contenders
from sqlfuzzy.mining.findings.selection import Selection
from sqlfuzzy.mining.findings.significance import (
    ALPHA,
    CHOICES_OF_A_CUT,
    MAX_CONDITIONS,
    Moments,
    p_value,
    possible_rules,
)
from sqlfuzzy.mining.findings.twins import Correlations, Store
from sqlfuzzy.model.errors import listing
from sqlfuzzy.model.manifest import Finding, ShortList
from sqlfuzzy.store.run import StoredRun

MAX_SAMPLE = 60_000  # the records that findings are chosen on. They are tested on all
FEW_RECORDS = 100


class Finder:
    def __init__(self, run: StoredRun, records: Records, store: Store, correlations: Correlations) -> None:
        self.run, self.records, self.store, self.correlations = run, records, store, correlations
        self.dataset = open_dataset(run)
        self.items = list(run.itemset(run.frequent_item_rows))
        # Other t-norms make independent columns look related, so rules are judged under product, but for means.
        self.tnorm = run.tnorm if run.evidence.mean else PRODUCT
        self._tried = {n: MAX_CONDITIONS * possible_rules(self.items, n) for n in range(1, MAX_CONDITIONS + 1)}
        self.repeats = 1.0
        self.notes: list[str] = []

    def short_list(self, length: int, incumbents: Sequence[Contender] = ()) -> ShortList:
        """The findings. `incumbents` are those of the run before a refresh, which stay unless the data moved."""
        contenders = list(dict.fromkeys([*find_contenders(self.run, self.store), *incumbents]))
        if not contenders:
            return ShortList((), (self._why_empty(None, 1.0),))
        moments = self._measure(contenders)
        twins = self.correlations.twins_among({item.o for rule in contenders for item in (*rule.left, rule.right)})
        has_outcome = self.run.settings.has_outcome
        selection = Selection(moments, twins, has_outcome=has_outcome, repeats=self.repeats)
        p_values = {rule: self._p_value(moments, rule) for rule in contenders}
        clear = [rule for rule in contenders if p_values[rule] <= ALPHA]
        moments.fetch(
            each for rule in clear for parent in rule.parents for each in ((parent,), (parent, (rule.right,)))
        )
        fixes = set(self.run.manifest.fixes)
        selection.choose(
            [rule for rule in clear if rule in incumbents or selection.earns_its_conditions(rule, len(self.items))],
            length,
            is_fixed=lambda rule: (rule.left[0].column, rule.right.column) in fixes,
            incumbents=incumbents,
        )
        if groups := "; ".join(listing(twins.names(o)) for o in selection.plain_columns):
            self.notes.append(f"These move together so closely that rules between them are left out: {groups}.")
        # A sharp finding reads better than a broad, weak one, though that may explain more.
        chosen = sorted(
            selection.chosen, key=lambda rule: -round(moments.mean(rule.left) ** 0.25 * selection.effect(rule), 9)
        )
        if moments.records.size != self.records.size:
            moments = Moments(self.records, self.tnorm)
            moments.prepare([(rule.left, rule.right) for rule in chosen])
            p_values.update((rule, self._p_value(moments, rule)) for rule in chosen)
            chosen = [rule for rule in chosen if p_values[rule] <= ALPHA]
        if not chosen:
            closest = min(contenders, key=lambda rule: (p_values[rule], rule.rule))
            self.notes.append(self._why_empty(closest, p_values[closest]))
        cautions = self._cautions(chosen, selection.restating, moments)
        return ShortList(
            tuple(Finding(rule.rule, p_values[rule], cautions.get(rule)) for rule in chosen), tuple(self.notes)
        )

    def _measure(self, contenders: list[Contender]) -> Moments:
        """Stores a sample's degrees in the contenders' items, and fetches the sums that every one of them needs."""
        outcome = contenders[0].right if self.run.settings.has_outcome else None
        rare = outcome if len({rule.right for rule in contenders}) == 1 and not self.run.evidence.mean else None
        sample = self.records.sample(MAX_SAMPLE, rare)
        items = list(dict.fromkeys(item for rule in contenders for item in (*rule.left, rule.right)))
        if not self.dataset.absence_is_a_value:  # equal baskets are no copies
            assert isinstance(self.records, ValueRecords) and isinstance(sample, ValueRecords)
            self.repeats = count_repeats(self.records, sample, self.items, outcome)
        if self.repeats > 1:
            self.notes.append(
                f"The average row is there {self.repeats:.3g} times, as after a join. Copies are no evidence."
            )
        table = self.store("contenders", sample.degrees_layout(items), sample.degrees(items), [])
        size = self.records.size if sample is self.records else None
        moments = Moments(DegreeRecords(self.run.db, table, sample.weighted, size), self.tnorm)
        moments.prepare([(rule.left, rule.right) for rule in contenders])
        return moments

    def _p_value(self, moments: Moments, rule: Contender) -> float:
        """Corrected for every rule of its length that the items could make, and for the choice of break points."""
        test = moments.test(rule.left, rule.right)
        if test.covariance <= 0 and not self.run.evidence.mean:
            return 1.0
        tried = self._tried[len(rule.left)] * (2 if self.run.evidence.mean else 1)
        tried *= CHOICES_OF_A_CUT ** sum(item.definition.fitted for item in rule.left)
        return p_value(test.surprise / self.repeats, tried)

    def _cautions(self, chosen: list[Contender], restating: list[Contender], moments: Moments) -> dict[Contender, str]:
        cautions = {}
        if self.run.settings.has_outcome:
            try:
                cautions = concentrations(self.dataset, chosen, moments)
            except SourceUnavailableError:  # a column that was not mined may not be readable
                cautions = {}
        for rule in restating:
            column = rule.left[0].column
            cautions[rule] = (
                f"{column} all but restates {rule.right.column}. If it is known only afterwards, --exclude it."
            )
        return cautions

    def _why_empty(self, closest: Contender | None, p: float) -> str:
        manifest, unit = self.run.manifest, self.dataset.unit
        if not manifest.rule_count:
            return "There are no rules to choose from."
        if manifest.rows / self.repeats <= FEW_RECORDS:
            records = f"{manifest.rows / self.repeats:,.0f} {'different ' if self.repeats > 1 else ''}{unit}s"
            return f"{records} are too few to tell these rules from chance. More would help."
        if p <= ALPHA:
            return "The rules that beat chance are too weak, or hold by construction. Try other --columns."
        reason = f"No rule clearly beats chance, given that {manifest.evidence.tried:,.0f} were tried."
        if closest:
            reason += f" The nearest is rule {closest.rule}."
        advice = (
            "Fewer --columns make the test less strict"
            if self.run.settings.has_outcome
            else "Name a --target or --mean"
        )
        lower = ", and a lower --min-support lets in rarer rules" if self.run.settings.states_support else ""
        return f"{reason} {advice}{lower}."
