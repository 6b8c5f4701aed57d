"""From a URL to an Engine, with no password in any message."""

import re
from importlib.util import find_spec
from urllib.parse import quote, quote_plus

import sqlalchemy as sa

from sqlfuzzy.model.errors import InputError

# A plain scheme: its dialect, the driver of our extra, and the extra.
_EXTRAS = {
    "postgresql": ("postgresql", "psycopg", "postgresql"),
    "postgres": ("postgresql", "psycopg", "postgresql"),
    "mysql": ("mysql", "pymysql", "mysql"),
    "mariadb": ("mysql", "pymysql", "mysql"),
    "firebird": ("firebird", None, "firebird"),
    "trino": ("trino", None, "trino"),
}
_PACKAGES = {
    "postgresql": "psycopg[binary]",
    "mysql": "pymysql[rsa]",
    "firebird": "sqlalchemy-firebird",
    "trino": "trino[sqlalchemy]",
}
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
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=_arguments(url))
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        if extra and url.drivername.partition("+")[2] in ("", driver):
            advice = f'Install sqlfuzzy with the extra "{extra}", or: pip install "{_PACKAGES[extra]}"'
        else:
            advice = f"Install {getattr(error, 'name', None) or 'its SQLAlchemy dialect'}."
        raise InputError(f"There is no driver for {url.drivername}:// here. {advice}") from None
    except (sa.exc.ArgumentError, ValueError, TypeError) as error:
        raise InputError(f"Cannot use the URL: {without_secrets(str(error), url)}") from None
    if engine.dialect.is_async:
        raise InputError(f"{url.drivername} is an asyncio driver. Leave out +{url.get_driver_name()}.")
    return engine


def _arguments(url: sa.URL) -> dict[str, object]:
    if url.get_backend_name() == "firebird":
        return {"charset": url.query.get("charset", "UTF8")}
    if url.get_backend_name() == "trino":
        # Its driver takes any port but 443 for plain HTTP, and its URL cannot say otherwise.
        signs_in = url.password or {"access_token", "cert", "externalAuthentication"} & set(url.query)
        return {"http_scheme": url.query.get("http_scheme", "https" if signs_in else None)}
    return {}


def without_secrets(text: str, url: sa.URL) -> str:
    options = [value for name, values in url.normalized_query.items() if _SECRET.search(name) for value in values]
    for secret in filter(None, [url.password, *options]):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            # A short password may be part of any word.
            text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", text)
    return text
