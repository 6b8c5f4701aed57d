"""Items as rows of <run>_items, and back."""

import json

from sqlfuzzy.engines.database import Row
from sqlfuzzy.model.spec import read_term
from sqlfuzzy.model.terms import Item

ITEMS_LAYOUT = {
    "item": "integer",
    "o": "integer",
    "column_name": "text",
    "term": "text",
    "definition": "document",
    "degree_column": "text",
    "side": "text",
}


def item_row(item: Item, degree_column: str | None) -> Row:
    definition = json.dumps(item.definition.definition(), ensure_ascii=False)
    if item.definition.shape == "between":
        definition = definition.replace("Infinity", "1e999")  # valid JSON that reads back as infinity
    return (item.item, item.o, item.column, item.term, definition, degree_column, item.side)


def read_item(item: int, o: int, column: str, term: str, definition: str, side: str) -> Item:
    return Item(item, o, column, read_term(term, json.loads(definition), f"item {item}"), side)
