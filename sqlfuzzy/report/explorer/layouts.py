"""The kinds of page. To add one, give it a `Layout` here, its files in page/, and its content in `explore`."""

from typing import NamedTuple


class Layout(NamedTuple):
    """What a kind of page is made of. The frame, the tabs, the address and the drawing of charts are common to all."""

    heading: str  # it is followed by the source's name
    sections: dict[str, str]  # each tab's label, by its id, which also names its template
    dialogs: tuple[str, ...]  # templates that lie over the page
    scripts: tuple[str, ...]  # in the order in which they run


RULES = Layout(
    heading="Rules in",
    sections={"findings": "Findings", "rules": "All rules", "terms": "Terms", "mining": "How it was mined"},
    dialogs=("rule",),
    scripts=(
        *("data", "words", "select", "pictures", "findings", "terms", "search", "filters"),
        *("table", "export", "plot", "matrix", "rules", "rule"),
    ),
)
