"""The explorer in headless Chromium, used as a reader would use it."""

import csv
import os
import shutil

import duckdb
import pytest
from checks import FIXTURES

import sqlfuzzy

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if os.environ.get("CI") != "true":
    pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")
    pytest.importorskip("playwright")

from playwright.sync_api import expect, sync_playwright  # noqa: E402


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "Install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test on any console message, dialog or request."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True), []

    def open_page(path, fragment=""):
        page, address = context.new_page(), path.resolve().as_uri()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address + fragment)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("penguins")
    run = sqlfuzzy.mine(FIXTURES / "penguins.csv", workspace=folder / "runs.duckdb")
    return run, run.explore(folder / "page.html")


def listed(page):
    return [int(text) for text in page.locator("#table tbody button").all_inner_texts()]


def expect_rules(page, run, rules):
    assert 0 < len(rules) < run.rule_count
    expect(page.locator("#matches")).to_have_text(f"{len(rules):,} of {run.rule_count:,} rules")
    assert listed(page) == [rule.rule for rule in rules[:25]]


def test_it_opens_on_the_findings(visit, penguins):
    run, path = penguins
    cards, findings = visit(path).locator("#short-list li"), run.short_list()
    expect(cards).to_have_count(len(findings))
    for text, rule in zip(cards.all_inner_texts(), findings, strict=True):
        assert rule.sentence.replace("⇒", "then") in text
        assert f"{rule.confidence:.1%}" in text and f"{rule.base_rate:.1%}" in text


def test_filters_and_sorting_agree_with_the_database(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    page.get_by_label("Search").fill("GENTOO")
    expect_rules(page, run, run.rules(containing="species=Gentoo"))
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")

    page.select_option("[name=left]", label="body_mass_g: any term")
    page.select_option("[name=right]", label="species is Adelie")
    page.get_by_label("Confidence ≥").fill("80")
    page.select_option("[name=measure]", "leverage")
    page.get_by_label("At least").fill("0.03")
    wanted = {"antecedent": "body_mass_g", "consequent": "species=Adelie", "min_confidence": 0.8}
    expect_rules(page, run, run.rules(**wanted, at_least="leverage=0.03"))
    page.get_by_role("button", name="Leverage").click()
    expect_rules(page, run, run.rules(**wanted, at_least="leverage=0.03", sort="leverage"))


def test_the_plot_and_the_matrix_narrow_the_table(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    page.locator("#matrix .mark-symbol path").first.click()
    left, right = (page.locator(f"[name={side}] :checked").inner_text() for side in ("left", "right"))
    expect_rules(page, run, run.rules(antecedent=left.replace(" is ", "="), consequent=right.replace(" is ", "=")))

    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")
    box = page.locator("#plot canvas").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 7)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.85, box["y"] + box["height"] * 0.3, steps=3)
    page.mouse.up()
    expect(page.locator("#matches")).to_contain_text(" of ")
    rules = run.rules()
    assert listed(page) and all(rules[n - 1].confidence > 0.8 and rules[n - 1].support > 0.1 for n in listed(page))
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")


def test_a_click_on_a_point_opens_its_rule(visit, penguins):
    page = visit(penguins[0].explore("page.html", limit=1, sort="support"), "#show=rules")
    [rule] = penguins[0].rules(limit=1, sort="support")
    page.locator("#matrix .mark-symbol path").first.wait_for()
    # The rule with the most support is the coloured spot furthest to the right, short of the legend.
    spot = page.locator("#plot canvas").evaluate("""(canvas) => {
        const pen = canvas.cloneNode().getContext("2d", { willReadFrequently: true });
        pen.drawImage(canvas, 0, 0);
        for (let x = canvas.width - 50; x > 0; x--) for (let y = 0; y < canvas.height; y++) {
            const [r, g, b] = pen.getImageData(x, y, 1, 1).data;
            if (Math.max(r, g, b) - Math.min(r, g, b) > 60) return { x: x - 2, y: y + 1 };
        }
    }""")
    page.locator("#plot canvas").click(position=spot)
    expect(page.locator("#rule-name")).to_have_text(f"Rule {rule.rule}")


def test_a_rule_shows_what_each_condition_adds_and_its_select(visit, penguins, monkeypatch):
    run, path = penguins
    rule = next(rule for rule in run.rules() if len(rule.antecedent) == 3)
    supports = {frozenset(each.items): each.support for each in run.itemsets()}
    page = visit(path, f"#rule={rule.rule}")
    expect(page.locator("#rule-ranges")).to_contain_text("≥")
    for text, item in zip(page.locator("#rule-simpler tbody tr").all_inner_texts(), rule.antecedent, strict=True):
        rest = frozenset(rule.antecedent) - {item}
        simpler = supports[rest | set(rule.consequent)] / supports[rest]
        assert str(item) in text and f"{simpler:.1%}" in text
        assert f"{100 * (rule.confidence - simpler):+.1f} points".replace("-", "−") in text
    page.get_by_role("button", name="Copy").click()
    monkeypatch.chdir(FIXTURES)
    [found] = duckdb.connect().execute(page.evaluate("getSelection().toString()")).fetchall()
    assert found == pytest.approx((rule.support, rule.confidence, rule.lift))


def test_the_select_recomputes_a_rule_on_every_engine(visit, patients):
    run = sqlfuzzy.mine(patients.source, "patients", spec=FIXTURES / "paper.toml", min_support=0.1, tnorm="yager:2")
    [rule, *_] = (rule for rule in run.rules() if len(rule.consequent) == 2)
    page = visit(run.explore("page.html"), f"#rule={rule.rule}")
    [found] = patients.sql(page.locator("#rule-select").text_content())
    assert tuple(found) == pytest.approx((rule.support, rule.confidence, rule.lift))


def test_it_works_by_keyboard(visit, penguins):
    run, path = penguins
    page = visit(path)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    first = run.short_list()[0].rule
    expect(page.locator("#rule-name")).to_have_text(f"Rule {first}")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name=f"Rule {first}", exact=True)).to_be_focused()
    for key in ("Shift+Tab", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("gentoo")
    expect_rules(page, run, run.rules(containing="species=Gentoo"))


def test_a_narrow_window_needs_no_sideways_scrolling(visit, penguins):
    page = visit(penguins[1])
    page.set_viewport_size({"width": 360, "height": 700})
    for tab, shown in [("findings", "li"), ("rules", "#matrix svg"), ("terms", "svg"), ("mining", "table")]:
        page.click(f"#tab-{tab}")
        page.locator(f"#{tab} {shown}").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, tab
    page.click("#tab-findings")
    page.locator("#short-list li", has_text=" and ").first.click()
    page.locator("#rule-simpler td").first.wait_for()
    assert page.locator("#rule").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")


def test_users_text_stays_text(visit):
    markup = "</script><img src=x onerror=alert(1)><!--"
    values = [markup, "__proto__", "constructor", "$& {{7*7}} \\'\""]
    with open("odd.csv", "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([["toString", f"a.b[0]{markup}"], *([values[n // 50], n // 2] for n in range(200))])
    page = visit(sqlfuzzy.mine("odd.csv", min_confidence=0.1).explore("page.html"))
    page.locator("#short-list li", has_text=f"toString is {markup}").first.click()
    expect(page.locator("#rule-select")).to_contain_text(markup)
    page.keyboard.press("Escape")
    page.click("#tab-rules")
    page.locator("#matrix .mark-symbol path[aria-label*=onerror]").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(markup)
    page.click("#tab-terms")
    for value in values[1:]:
        expect(page.locator("#terms svg text", has_text=value)).to_have_count(1)
    expect(page.locator("img")).to_have_count(0)


def test_baskets_whose_items_are_words_of_javascript(visit, duck):
    held = {"constructor": range(60), "__proto__": range(50), "valueOf": range(55, 100)}
    lines = [{"b": b, "item": item, "n": 1 + b % 9} for item, baskets in held.items() for b in baskets]
    duck.create("sales", {"b": int, "item": str, "n": int}, lines)
    spec = {"columns": {"n": {"terms": {"toString": {"rising": [0, 5]}}}}}
    for options in ({}, {"quantity": "n", "spec": spec}):
        run = sqlfuzzy.mine(duck.source, "sales", basket="b", item="item", **options)
        page, [rule, *_] = visit(run.explore("page.html"), "#show=rules"), run.rules()
        expect(page.locator("#matrix svg text", has_text="constructor")).to_have_count(2)
        page.locator("#table tbody button").first.click()
        expect(page.locator("#rule-terms svg text", has_text="toString")).to_have_count(2 if options else 0)
        [found] = duck.sql(page.locator("#rule-select").text_content())
        assert found == pytest.approx((rule.support, rule.confidence, rule.lift))


def test_a_run_without_rules_says_so(visit):
    page = visit(sqlfuzzy.mine(FIXTURES / "penguins.csv", min_support=0.99).explore("page.html"))
    expect(page.locator("#findings")).to_contain_text("found no rules")
    page.click("#tab-rules")
    page.locator("#matrix svg").wait_for()
    expect(page.locator("#matches")).to_have_text("0 rules")
