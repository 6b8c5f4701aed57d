"""The method from end to end: fuzzy materialization, frequent itemsets, rules."""

from dataclasses import asdict, replace

from sqlfuzzy.catalog import Entry
from sqlfuzzy.mining.apriori import find_frequent_itemsets
from sqlfuzzy.mining.data import Data
from sqlfuzzy.mining.job import Job
from sqlfuzzy.mining.publish import advise, publish, weigh_evidence, write_statements
from sqlfuzzy.mining.rules import find_rules, number_itemsets, number_rules
from sqlfuzzy.mining.search import Search
from sqlfuzzy.sources.relation import Relation
from sqlfuzzy.terms import Attribute


def mine(job: Job, relation: Relation, spec: list[Attribute] | None) -> Entry:
    """Makes a whole run or, on any failure, none."""
    try:
        with job.db.step("fuzzy materialization"):
            if relation.fleeting:
                copy = job.owner.table_as("source", job.db.render("source/all_rows", relation=relation.sql))
                relation = replace(relation, sql=job.db.render.spell(copy))
            data = _materialize(job, relation, spec)
        search = Search.of(job, data)
        levels = find_frequent_itemsets(job, data, search)
        with job.db.step("rules"):
            itemsets = number_itemsets(job, levels)
            rules = number_rules(job, find_rules(job, data, search, itemsets))
            evidence = weigh_evidence(job, data, search, levels)
            publish(job, data, evidence, itemsets, rules)
        advise(job, search, levels, rules.count)
        write_statements(job)
        return job.owner.finish(
            {
                "settings": asdict(job.settings),
                "source": relation.label,
                "relation": {"sql": str(relation.sql), "columns": [asdict(each) for each in relation.columns]},
                "rows": data.row_count,
                "evidence": evidence._asdict(),
                "min_support": search.min_support,
                "min_confidence": search.min_confidence,
                "itemset_count": itemsets.count,
                "rule_count": rules.count,
                "longest": itemsets.longest,
                "levels": [level.summary() for level in levels],
                "seconds": job.seconds,
                "notes": job.notes,
                **data.details(),
            }
        )
    except BaseException:
        job.owner.abandon()
        raise


def _materialize(job: Job, relation: Relation, spec: list[Attribute] | None) -> Data:
    if {job.settings.basket, job.settings.item, job.settings.quantity, job.settings.taxonomy} != {None}:
        from sqlfuzzy.baskets.materialize import materialize as baskets

        return baskets(job, relation, spec)
    from sqlfuzzy.mining.materialize import materialize as table

    return table(job, relation, spec)
