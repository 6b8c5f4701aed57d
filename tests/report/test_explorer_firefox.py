"""The explorer in a second browser. Playwright cannot drive Debian's Firefox, so Mozilla's Marionette does."""

import shutil
import socket

import pytest
from checks import FIXTURES

import sqlfuzzy

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(FIREFOX is None, reason="Firefox is not on the PATH")]
pytest.importorskip("marionette_driver")

from marionette_driver import By, Wait  # noqa: E402
from marionette_driver.marionette import Marionette  # noqa: E402


@pytest.fixture
def firefox(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    client = Marionette(bin=FIREFOX, port=port, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    try:
        client.start_session()
        client.timeout.implicit = 30
        client.set_window_rect(width=1280, height=900)
        yield client
    finally:
        client.cleanup()


def test_a_reader_goes_through_the_page(firefox):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def wait_until(condition):
        Wait(firefox, timeout=30).until(lambda _: condition())

    run = sqlfuzzy.mine(FIXTURES / "penguins.csv")
    firefox.navigate(run.explore("page.html").resolve().as_uri())
    assert find(".plain").text.startswith("Among the")
    find(".evidence .chart svg")

    find("#tab-rules").click()
    find("[name=search]").send_keys("sex is male")
    rules = run.rules(containing="sex=male")
    matches = f"{len(rules):,} of {run.rule_count:,} rules"
    wait_until(lambda: find("#matches").text == matches)
    plot, mouse = find("#plot canvas"), firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, -120, origin=plot).pointer_down().pointer_move(120, 0, origin=plot).pointer_up().perform()
    assert find("#choices button").text.startswith("support") and find("#matches").text != matches
    find("#choices button").click()

    find("#table tbody button").click()
    assert find("#rule-name").text == f"Rule {rules[0].rule}"
    firefox.go_back()
    wait_until(lambda: not find("#rule").is_displayed())
    firefox.refresh()
    wait_until(lambda: find("#matches").text == matches)
    find("#tab-terms").click()
    assert find("#terms svg").is_displayed()
