import tomllib
from fnmatch import fnmatch

from checks import FIXTURES

ROOT = FIXTURES.parent


def test_a_wheel_would_hold_every_file():
    """An editable install finds files that a wheel leaves out."""
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = ["*.py", "*.pyc", *setup["package-data"]["*"]]
    files = [path for folder in setup["package-dir"].values() for path in (ROOT / folder).rglob("*") if path.is_file()]
    assert len(files) > 100
    assert [path for path in files if not any(fnmatch(path.name, each) for each in patterns)] == []
