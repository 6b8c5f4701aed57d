"""The macros that only baskets need, by engine."""

from sqlfuzzy.database import Database
from sqlfuzzy.render import Macros


def own_macros(db: Database) -> Macros:
    return db.render.macros(f"baskets/dialects/{db.dialect.name}", "baskets/dialects/standard")
