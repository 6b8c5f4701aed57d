"""From a URL to an Engine, with no password in any message."""

import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import quote, quote_plus

import sqlalchemy as sa

from sqlfuzzy.errors import InputError

# A plain scheme: its dialect, the driver of our extra, and the extra.
_EXTRAS = {
    "postgresql": ("postgresql", "psycopg", "postgresql"),
    "postgres": ("postgresql", "psycopg", "postgresql"),
    "mysql": ("mysql", "pymysql", "mysql"),
    "mariadb": ("mysql", "pymysql", "mysql"),
    "trino": ("trino", None, "trino"),
}
_OPTIONS: dict[str, dict[str, Any]] = {"firebird": {"charset": "UTF8"}}
_SECRET = re.compile(r"pass|pwd|secret|token|key|credential|odbc_connect", re.IGNORECASE)


def parse(text: str | sa.URL) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # A bare @ in a password puts the rest of it in the host or the database, which messages name.
    if url is None or (url.host is not None and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "Cannot read the URL. Write it as dialect://user:password@host:port/database, with %40 for an @ inside."
        )
    return url


def engine_for(url: sa.URL) -> sa.Engine:
    dialect, driver, extra = _EXTRAS.get(url.get_backend_name(), (None, None, None))
    if driver and "+" not in url.drivername:
        # Without our driver, SQLAlchemy's own choice may be there.
        url = url.set(drivername=f"{dialect}+{driver}" if find_spec(driver) else dialect)
    url = url.update_query_dict(_OPTIONS.get(url.get_backend_name(), {}) | dict(url.query))
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        if extra and url.drivername.partition("+")[2] in ("", driver):
            advice = f'Install sqlfuzzy with the extra "{extra}", or: pip install {_package(driver or extra)}'
        else:
            advice = f"Install {getattr(error, 'name', None) or 'its SQLAlchemy dialect'}."
        raise InputError(f"There is no driver for {url.drivername}:// here. {advice}") from None
    except (sa.exc.ArgumentError, ValueError, TypeError) as error:
        raise InputError(f"Cannot use the URL: {without_secrets(str(error), url)}") from None
    if engine.dialect.is_async:
        raise InputError(f"{url.drivername} is an asyncio driver. Leave out +{url.get_driver_name()}.")
    return engine


def _package(driver: str) -> str:
    return {"psycopg": '"psycopg[binary]"', "pymysql": '"pymysql[rsa]"'}.get(driver, driver)


def without_secrets(text: str, url: sa.URL) -> str:
    options = [value for name, values in url.normalized_query.items() if _SECRET.search(name) for value in values]
    for secret in filter(None, [url.password, *options]):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            # A short password may be part of any word.
            text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", text)
    return text
