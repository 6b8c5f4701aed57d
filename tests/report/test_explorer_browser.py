"""The explorer in headless Chromium, used as a reader would use it."""

import csv
import io
import os
import random
import re
import shutil
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import duckdb
import pytest
from checks import FIXTURES
from page_data import Page

import sqlfuzzy

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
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
    contexts, faults = [], []

    def open_page(path, fragment="", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}, offline=True))
        page, address = contexts[-1].new_page(), path.resolve().as_uri()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address + fragment)
        return page

    yield open_page
    for context in contexts:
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


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))


def drag_ends(page):
    """Two corners of an area of the plot, in which the rules have high support and confidence."""
    page.locator("#plot canvas").scroll_into_view_if_needed()
    box = page.locator("#plot canvas").bounding_box()
    return [{"x": box["x"] + box["width"] * x, "y": box["y"] + box["height"] * y} for x, y in ((0.5, 0.02), (0.9, 0.3))]


def drag(page):
    start, end = drag_ends(page)
    page.mouse.move(**start)
    page.mouse.down()
    page.mouse.move(**end, steps=3)
    page.mouse.up()
    expect(page.locator("#choices")).to_contain_text("support")


def in_area(page, rules):
    left, right, bottom, top = map(float, re.search("area=([^&]*)", page.url)[1].split("%2C"))
    assert left > 0.08 and bottom > 0.7
    return [rule for rule in rules if left <= rule.support <= right and bottom <= rule.confidence <= top]


def test_it_opens_on_the_findings_grouped_by_conclusion(visit, penguins):
    run, path = penguins
    page, findings = visit(path), run.short_list()
    expect(page.locator("#short-list li .evidence")).to_have_count(len(findings))
    expect(page.locator("#short-list h2")).to_have_count(len({rule.consequent for rule in findings}))
    for rule in findings:
        card = page.locator("#short-list li", has=page.get_by_label(f"Rule {rule.rule}", exact=True))
        assert rule.sentence.replace("⇒", "then") in card.inner_text()
        figures = f"confidence {rule.confidence:.1%} · base rate {rule.base_rate:.1%}"
        expect(card.locator(".figures")).to_contain_text(f"{rule.coverage * run.rows:.0f} rows meet the condition")
        expect(card.locator(".figures")).to_contain_text(figures)
        assert str(rule.consequent[0]) in card.locator("xpath=../preceding-sibling::h2[1]").inner_text()


def test_the_findings_fit_on_paper(visit, penguins):
    page = visit(penguins[1])
    page.locator(".evidence .chart svg").first.wait_for()
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, within its margins
    expect(page.locator("nav")).to_be_hidden()
    expect(page.locator("#print")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 3


def test_the_search_matches_whole_items_and_numbers(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    for typed, containing in [
        ("sex is Male", ["sex=male"]),
        ("mal", ["sex=male"]),
        ("body_mass_g is high", ["body_mass_g=high"]),
        ("gentoo, male", ["species=Gentoo", "sex=male"]),
        ("island is Dream and sex", ["island=Dream", "sex"]),
    ]:
        page.get_by_label("Search").fill(typed)
        expect_rules(page, run, run.rules(containing=containing))
    for typed, numbers in [("species is high", []), ("12", [12]), ("Rule 7", [7])]:
        page.get_by_label("Search").fill(typed)
        assert listed(page) == numbers
    page.get_by_label("Search").fill("no such item")
    expect(page.locator("#no-pairs")).to_be_visible()
    assert "NaN" not in page.locator("#rules").inner_text()


def test_filters_and_sorting_agree_with_the_database(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    page.get_by_label("Search").fill("GENTOO")
    expect_rules(page, run, run.rules(containing="species=Gentoo"))
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")

    page.select_option("[name=if]", label="body_mass_g: any term")
    page.select_option("[name=then]", label="species is Adelie")
    page.get_by_text("More filters").click()
    page.get_by_label("Confidence ≥").fill("80")
    page.select_option("[name=measure]", "leverage")
    page.get_by_label("At least").fill("0.03")
    wanted = {"antecedent": "body_mass_g", "consequent": "species=Adelie", "min_confidence": 0.8}
    expect_rules(page, run, run.rules(**wanted, at_least="leverage=0.03"))
    page.get_by_role("button", name="Leverage").click()
    expect_rules(page, run, run.rules(**wanted, at_least="leverage=0.03", sort="leverage"))


def test_the_matrix_narrows_the_filters(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    page.select_option("[name=if]", label="sex is male")
    expect(page.locator("#matrix th[scope=row]", has_text="sex is female")).to_have_count(0)
    cell = page.locator("#matrix tr", has_not_text="sex is male").locator("button").first
    page.wait_for_function("document.querySelector('#matrix').innerText.includes('sex is male')")
    left, right, count = re.match(r"(.*) ⇒ (.*): (\d+) rule", cell.get_attribute("title")).groups()
    cell.click()
    rules = run.rules(antecedent=["sex=male", left.replace(" is ", "=")], consequent=right.replace(" is ", "="))
    assert len(rules) == int(count)
    expect_rules(page, run, rules)
    page.locator("#choices button").click()
    expect_rules(page, run, run.rules(antecedent="sex=male"))


def test_the_address_keeps_the_view(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules")
    page.get_by_label("Search").fill("species")
    page.get_by_role("button", name="Support", exact=True).click()
    drag(page)
    rules = in_area(page, run.rules(containing="species", sort="support"))
    expect_rules(page, run, rules)
    page.click("#tab-terms")
    page.click("#tab-rules")
    expect_rules(page, run, rules)
    page.locator("#table tbody button").first.click()

    page.reload()
    for same in (page, visit(path, "#" + page.url.partition("#")[2])):
        expect(same.locator("#rule-name")).to_have_text(f"Rule {rules[0].rule}")
        same.go_back()
        expect(same.locator("#rule")).to_be_hidden()
        expect_rules(same, run, rules)
        expect(same.get_by_label("Search")).to_have_value("species")
        expect(same.locator("#area")).to_be_visible()
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")
    expect(page.locator("#area")).to_be_hidden()


def test_an_address_that_makes_no_sense_does_no_harm(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules&rule=0&sort=constructor&measure=x&bound=1&area=1,x&pairs=9999-1,7&page=-4")
    expect(page.locator("#matches")).to_have_text(f"{run.rule_count:,} rules")
    assert listed(page) == list(range(1, 26))


def test_all_the_filtered_rules_can_be_taken_in_full(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules&search=gentoo", permissions=["clipboard-read", "clipboard-write"])
    rules, rows = run.rules(containing="species=Gentoo"), downloaded(page)
    assert len(rules) > 25 and list(rows[0]) == rules.columns
    findings = {rule.rule: rule for rule in run.short_list()}  # they have the p-values of their own test
    for row, rule in zip(rows, (findings.get(rule.rule, rule) for rule in rules), strict=True):
        number, left, right, *measures = row.values()
        assert (int(number), left, right, *(float(text) if text else None for text in measures)) == rule.flat()
    page.click("#copy-rules")
    expect(page.locator("#exported")).to_have_text(f"Copied {len(rules):,} rules.")
    assert list(csv.DictReader(io.StringIO(page.evaluate("navigator.clipboard.readText()")), delimiter="\t")) == rows


def test_what_is_taken_is_safe_for_a_spreadsheet(visit, duck):
    names = ["=1+1", " @x;=2", 'a"\tb']
    lines = [{"b": b, "item": item} for b in range(40) for item in (names if b % 2 else ["other"])]
    duck.create("sales", {"b": int, "item": str}, lines)
    run = sqlfuzzy.mine(duck.source, "sales", basket="b", item="item", max_length=2)
    cells = {row["antecedent"] for row in downloaded(visit(run.explore("page.html"), "#show=rules"))}
    assert cells == {"'=1+1 is present", "' @x;=2 is present", 'a"\\tb is present'}


def test_groups_are_marked_and_their_select_runs_alone(visit):
    held = {"brie": range(30), "o'cheddar": range(30, 60), "red": range(10, 70), "tea": range(60, 100)}
    Path("sales.csv").write_text("b,item\n" + "".join(f"{b},{item}\n" for item in held for b in held[item]))
    Path("tree.csv").write_text(
        "item,kind,aisle\nbrie,cheese,food\no'cheddar,cheese,food\nred,wine,drink\ntea,hot,drink"
    )
    run = sqlfuzzy.mine("sales.csv", basket="b", item="item", taxonomy="tree.csv")
    page = visit(run.explore("page.html"), "#show=rules")
    levels = {"0": set(held), "1": {"cheese", "wine", "hot"}, "groups": {"cheese", "wine", "hot", "food", "drink"}}
    for level, names in levels.items():
        page.select_option("[name=level]", level)
        rules = [rule for rule in run.rules() if {item.column for item in rule.antecedent + rule.consequent} <= names]
        expect_rules(page, run, rules)
        marked = page.locator("#table .item.group").count()
        assert marked == (0 if level == "0" else page.locator("#table .item").count())
    for sentence in ("cheese (group) ⇒ red", "brie ⇒ red"):
        rule = next(rule for rule in run.rules() if rule.sentence == sentence)
        page.evaluate(f"location.hash = 'rule={rule.rule}'")
        expect(page.locator("#rule-name")).to_have_text(f"Rule {rule.rule}")
        assert ("holds brie, o'cheddar" in page.locator("#rule").inner_text()) == ("cheese" in sentence)
        [found] = duckdb.connect().execute(page.locator("#rule-select").text_content()).fetchall()
        assert found == pytest.approx((rule.support, rule.confidence, rule.lift))


def test_a_click_on_a_point_opens_its_rule(visit, penguins):
    page = visit(penguins[0].explore("page.html", limit=1, sort="support"), "#show=rules")
    [rule] = penguins[0].rules(limit=1, sort="support")
    page.locator("#matrix button").first.wait_for()
    # The rule with the most support is the coloured spot furthest to the right, short of the legend.
    spot = page.wait_for_function("""() => {
        const canvas = document.querySelector("#plot canvas");
        if (!canvas) return null;
        const pen = canvas.cloneNode().getContext("2d", { willReadFrequently: true });
        pen.drawImage(canvas, 0, 0);
        for (let x = canvas.width - 45; x > 0; x--) for (let y = 0; y < canvas.height; y++) {
            const [r, g, b] = pen.getImageData(x, y, 1, 1).data;
            if (Math.max(r, g, b) - Math.min(r, g, b) > 60) return { x: x - 2, y: y + 1 };
        }
    }""").json_value()
    page.locator("#plot canvas").click(position=spot)
    expect(page.locator("#rule-name")).to_have_text(f"Rule {rule.rule}")


def test_a_rule_shows_what_each_condition_adds_and_its_select(visit, penguins, monkeypatch):
    run, path = penguins
    rule = next(rule for rule in run.rules() if len(rule.antecedent) == 3)
    supports = {frozenset(each.items): each.support for each in run.itemsets()}
    page = visit(path, f"#rule={rule.rule}")
    expect(page.locator("#rule-meanings")).to_contain_text("as a plain range")
    for text, item in zip(page.locator("#rule-simpler tbody tr").all_inner_texts(), rule.antecedent, strict=True):
        rest = frozenset(rule.antecedent) - {item}
        simpler = supports[rest | set(rule.consequent)] / supports[rest]
        assert str(item) in text and f"{simpler:.1%}" in text
        assert f"{100 * (rule.confidence - simpler):+.1f} points".replace("-", "−") in text
    page.click("#copy")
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
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    first = run.short_list()[0].rule
    expect(page.locator("#rule-name")).to_have_text(f"Rule {first}")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name=f"Rule {first}", exact=True)).to_be_focused()
    for key in ("Shift+Tab", "Shift+Tab", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("gentoo")
    expect_rules(page, run, run.rules(containing="species=Gentoo"))


def test_a_narrow_window_needs_no_sideways_scrolling(visit, penguins):
    page = visit(penguins[1])
    page.set_viewport_size({"width": 360, "height": 700})
    for tab, shown in [("findings", "li"), ("rules", "#table td"), ("terms", "svg"), ("mining", "table")]:
        page.click(f"#tab-{tab}")
        page.locator(f"#{tab} {shown}").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, tab
    page.click("#tab-findings")
    page.locator("#short-list li", has_text=" and ").first.click()
    page.locator("#rule-simpler td").first.wait_for()
    assert page.locator("#rule").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")


def test_rules_show_without_scrolling(visit, penguins):
    for options in ({}, PHONE):
        page = visit(penguins[1], "#show=rules", **options)
        expect(page.locator("#matches")).to_be_in_viewport(ratio=1)
        expect(page.locator("#table tbody tr").first).to_be_in_viewport(ratio=1)


def test_it_works_by_touch(visit, penguins):
    run, path = penguins
    page = visit(path, "#show=rules", **PHONE)
    page.get_by_role("button", name="Next").last.tap()
    assert listed(page) == list(range(26, 51))
    expect(page.locator("#table tbody tr").first).to_be_in_viewport()
    page.locator("#table tbody button").first.tap()
    page.locator("#rule-select").scroll_into_view_if_needed()
    expect(page.locator("#close")).to_be_in_viewport(ratio=1)
    page.locator("#close").tap()

    page.get_by_text("Charts", exact=True).tap()
    page.wait_for_function("document.querySelector('#plot canvas')?.clientWidth > 250")
    start, end = drag_ends(page)
    screen = page.context.new_cdp_session(page)
    for kind, fingers in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator("#choices")).to_contain_text("support")
    expect_rules(page, run, in_area(page, run.rules()))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.fixture
def flights():
    """Late in the rain, from March on, and where the distance is missing. Long flights make up time."""
    draw, rows = random.Random(2), []
    for n in range(3000):
        day, weather = date(2023, 10, 1) + timedelta(days=n // 15), draw.choice(["rain", "sun", "fog"])
        distance = draw.randint(100, 3000) if draw.random() < 0.9 else None
        delay = draw.gauss(0, 5) + 30 * (weather == "rain") + 20 * (day.year == 2024 and day.month > 2)
        rows.append([day, weather, distance, round(delay + 25 * (distance is None) - 15 * ((distance or 0) > 1800), 1)])
    with Path("flights.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["day", "weather", "distance", "delay"], *rows])
    return rows


def test_a_run_about_a_mean(visit, flights):
    run = sqlfuzzy.mine("flights.csv", mean="delay")
    page = visit(run.explore("page.html"))
    expect(page.locator("#short-list h2", has_text="higher delay")).to_have_count(1)
    everyone = fmean(row[3] for row in flights)
    for condition, delays in [
        ("weather is rain", [row[3] for row in flights if row[1] == "rain"]),
        ("distance is missing", [row[3] for row in flights if row[2] is None]),
    ]:
        said = f"{len(delays):,} rows where {condition}, delay averages {fmean(delays):.1f}, against {everyone:.1f} in"
        expect(page.locator("#short-list")).to_contain_text(said)

    page.click("#tab-rules")
    page.get_by_text("More filters").click()
    page.get_by_label("Mean ≥").fill("30")
    rules = run.rules(at_least="mean=30")
    expect_rules(page, run, rules)
    assert [float(row["mean"]) for row in downloaded(page)] == [rule.mean for rule in rules]
    page.locator("#matrix button").first.wait_for()
    page.locator("#table tbody button").first.click()
    [found] = duckdb.connect().execute(page.locator("#rule-select").text_content()).fetchall()
    assert found == pytest.approx((rules[0].coverage, rules[0].mean, rules[0].difference))
    assert not re.search("NaN|undefined|onfidence", page.locator("#rule").inner_text().partition("SELECT")[0])


def test_dates_are_drawn_as_dates(visit, flights):
    spring = {"from": "day", "part": "date", "terms": {"spring": {"between": [20240301, 20240531]}}}
    run = sqlfuzzy.mine("flights.csv", mean="delay", spec={"columns": {"when": spring}})
    page = visit(run.explore("page.html"))
    expect(page.locator(".plain").first).to_contain_text("when ≥ 2024-03-01")
    expect(page.locator(".evidence svg").first).to_contain_text("2024-0")
    page.click("#tab-terms")
    expect(page.locator("#terms")).to_contain_text("spring: from 2024-03-01 up to 2024-05-31")
    bars = Page("page.html").histogram("when")
    assert all(left["to"] == right["x"] for left, right in pairwise(bars))
    assert sum(bar["share"] for bar in bars) == pytest.approx(1, abs=1e-3)


def test_a_finding_shows_its_caution(visit, flights):
    storm = date(2023, 11, 5)
    rows = [
        [day, "hail" if day == storm else weather, 300 * (day == storm) + n % 7]
        for n, (day, weather, *_) in enumerate(flights)
    ]
    with Path("storm.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["day", "weather", "delay"], *rows])
    run = sqlfuzzy.mine("storm.csv", mean="delay")
    caution = run.short_list()[0].caution
    assert caution and caution in run._repr_html_()
    expect(visit(run.explore("page.html")).locator(".caution").first).to_contain_text(caution)


def test_users_text_stays_text(visit):
    markup = "</script><img src=x onerror=alert(1)><!--"
    values = [markup, "__proto__", "constructor", "$& {{7*7}} \\'\""]
    with open("odd.csv", "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([["toString", f"a.b[0]{markup}"], *([values[n // 50], n // 2] for n in range(200))])
    page = visit(sqlfuzzy.mine("odd.csv", min_confidence=0.1).explore("page.html"))
    expect(page.locator("#short-list .plain").first).to_contain_text(markup)
    page.locator("#short-list li").first.click()
    expect(page.locator("#rule-select")).to_contain_text(markup)
    page.keyboard.press("Escape")
    page.click("#tab-rules")
    expect(page.locator("#matrix")).to_contain_text(markup)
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
        expect(page.locator("#matrix th", has_text="constructor")).to_have_count(2)
        page.locator("#table tbody button").first.click()
        expect(page.locator("#rule-terms svg text", has_text="toString")).to_have_count(2 if options else 0)
        [found] = duck.sql(page.locator("#rule-select").text_content())
        assert found == pytest.approx((rule.support, rule.confidence, rule.lift))


def test_a_run_without_rules_says_so(visit):
    page = visit(sqlfuzzy.mine(FIXTURES / "penguins.csv", min_support=0.99).explore("page.html"))
    expect(page.locator("#findings")).to_contain_text("found no rules")
    page.click("#tab-rules")
    page.locator("#no-pairs").wait_for()
    expect(page.locator("#matches")).to_have_text("0 rules")
