"""The macros that only baskets need, by engine."""

from sqlfuzzy.database import Database
from sqlfuzzy.render import Macros


def own_macros(db: Database) -> Macros:
    family = "mysql" if db.dialect.name == "mariadb" else db.dialect.name
    return db.render.macros(f"baskets/dialects/{family}", "baskets/dialects/standard")
