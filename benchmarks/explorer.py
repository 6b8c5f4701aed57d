"""Times the explorer on a page of 100,000 rules: python benchmarks/explorer.py DATA_FILE [OPTIONS OF mine]"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

ROUNDS = 3
# Milliseconds from the page's start, or from an action, until the next frame has been painted.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TYPE = "const f = document.forms.filters.{}; f.value = '{}'; f.dispatchEvent(new Event('input', {{bubbles: true}}))"
ACTIONS = {
    "show all rules": "document.querySelector('#tab-rules').click()",
    "search": TYPE.format("search", "i"),
    "filter by lift": TYPE.format("lift", "1.1"),
    "sort": "document.querySelector('#sort-confidence').click()",
    "open a rule": "document.querySelector('#table tbody button').click()",
}


def sqlfuzzy(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sqlfuzzy", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def one_round(browser, path):
    page = browser.new_page(offline=True)
    page.goto(path.as_uri())
    times = {"open": page.evaluate(f"async () => {{ {PAINTED}; return performance.now() }}")}
    for name, action in ACTIONS.items():
        timed = (
            f"async () => {{ const start = performance.now(); {action}; {PAINTED}; return performance.now() - start }}"
        )
        times[name] = page.evaluate(timed)
        page.wait_for_timeout(600)  # for the charts, which follow the table
    page.close()
    return times


def main(source, *options):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        where, path = [source, "--workspace", f"{folder}/runs.duckdb"], Path(folder, "page.html")
        sqlfuzzy("mine", *where, *options)
        print(f"write: {sqlfuzzy('explore', *where, '-o', path):.1f} s, {path.stat().st_size / 1e6:.1f} MB")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        rounds = [one_round(browser, path) for _ in range(ROUNDS)]
        for name in rounds[0]:
            print(f"{name}: {median(each[name] for each in rounds):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
