"""Every block of code in the manual runs, in the order of its page."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import pytest
from checks import FIXTURES

from sqlfuzzy.model.spec import read_spec

ROOT = FIXTURES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# .ci/run installs and tests; the benchmarks take minutes; the servers' own tests cover their URLs.
ELSEWHERE = re.compile(r"pip install|pytest|benchmarks|://|\.ci/")


def run_shell(code):
    lines = re.sub(r"(?m)^python -m pip install \S+ && ", "", code.replace("\\\n", " ")).splitlines()
    commands = [line for line in lines if not ELSEWHERE.search(line)]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = ["bash", "-euc", "\n".join(commands)]
    done = subprocess.run(script, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{code}\n{done.stderr}"
    return done.stdout + done.stderr


def run_sql(code):
    latest = max(Path().glob("*.duckdb"), key=lambda path: path.stat().st_mtime)
    with duckdb.connect(latest, read_only=True) as connection:
        for statement in connection.extract_statements(code):
            assert connection.execute(statement).fetchall(), statement.query


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_blocks(page):
    Path("fixtures").symlink_to(FIXTURES)
    variables, printed = {}, ""
    for language, code in re.findall(r"^```(.*?)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S):
        if saved := re.match(r"# (\S+\.\w+)\n", code):
            Path(saved[1]).write_text(code, encoding="utf-8")
        if language == "sh":
            printed = run_shell(code)
        elif language == "output":
            assert [line for line in code.splitlines() if line not in printed.splitlines()] == []
        elif language == "python":
            exec(code, variables)
        elif language == "sql":
            if not code.startswith("GRANT"):  # those are for a server
                run_sql(code)
        elif language == "toml":
            read_spec(tomllib.loads(code))
        elif language == "json":
            json.loads(code)
        else:
            assert language in ("text", "jinja")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    def exists(path, heading):
        target = page.parent / path if path else page
        if not (heading and target.exists()):
            return target.exists()
        titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
        return heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not exists(*link)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_option_is_documented():
    from sqlfuzzy.cli.app import command

    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = [command.get_command(None, name) for name in command.list_commands(None)]
    options = {name for each in commands for parameter in each.params for name in parameter.opts if name[:2] == "--"}
    assert len(options) > 40
    assert {name for name in options if name not in manual} == set()
