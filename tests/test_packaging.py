import tomllib
from fnmatch import fnmatch

from checks import FIXTURES

ROOT = FIXTURES.parent


def test_a_wheel_would_hold_every_file():
    """An editable install finds files that a wheel leaves out."""
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "sqlfuzzy").rglob("*.py")}
    assert packages | {"sqlfuzzy_sql"} == set(setup["packages"])

    patterns = [
        "*.py",
        "*.pyc",
        *(f"*/{each.removeprefix('**/')}" for data in setup["package-data"].values() for each in data),
    ]
    files = [path for folder in ("sqlfuzzy", "sql") for path in (ROOT / folder).rglob("*") if path.is_file()]
    assert [path for path in files if not any(fnmatch(path.as_posix(), each) for each in patterns)] == []
