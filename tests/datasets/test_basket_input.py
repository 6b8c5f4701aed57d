"""Files of baskets, bad input, and the published answers."""

import gzip

import duckdb
import pytest

import sqlfuzzy

SALES = "cart,sku,n,w,note\n1,a,1,1,x\n1,b,2,2,y\n2,a,3,1,z\n"
BASKETS = ["--basket", "cart", "--item", "sku"]


def supports(run):
    return {tuple(item.column for item in each.items): each.support * run.rows for each in run.itemsets()}


@pytest.mark.parametrize(
    ("name", "content", "options", "first"),
    [
        ("fimi.dat", b"007 2 \n007  2 2\n\n007\n", {}, "007"),
        ("fimi.dat.gz", gzip.compress(b"007 2\r\n007 2\r\n007", mtime=0), {}, "007"),
        ("shop.csv", b"\xef\xbb\xbf1 l milk, 2\n2,1 l milk,,\n1 l milk\n", {"basket_lines": True}, "1 l milk"),
        ("shop.basket", b'"1, ""big""",2\n2, "1, ""big"""\n"1, ""big"""\n', {}, '1, "big"'),
        ("shop.txt", b'12" pizza\t2\n2\t12" pizza\n12" pizza\n', {"basket_lines": True}, '12" pizza'),
        ("shop.txt", "1,5 café;2\n2;1,5 café\n1,5 café\n".encode("cp1252"), {"separator": ";"}, "1,5 café"),
    ],
)
def test_one_basket_on_each_line(tmp_path, name, content, options, first):
    (tmp_path / name).write_bytes(content)
    run = sqlfuzzy.mine(name, **options)
    assert supports(run) == pytest.approx({(first,): 3, ("2",): 2, (first, "2"): 2})
    with duckdb.connect(next(tmp_path.glob("*.duckdb"))) as workspace:
        assert workspace.execute("SELECT COUNT(*) FROM fuzzy1_degrees").fetchall() == [(5,)]


def test_a_run_of_baskets_says_how_its_file_was_read(tmp_path):
    (tmp_path / "sales.csv").write_text(f"Sales in May\n\n{SALES}")
    (tmp_path / "shop.dat").write_text("a b\n")
    assert any("Sales in May" in note for note in sqlfuzzy.mine("sales.csv", basket="cart", item="sku").notes)
    assert "Sales in May" in sqlfuzzy.suggest("sales.csv", basket="cart", item="sku", quantity="n")
    assert "Each line of shop.dat is a basket, with spaces between its items." in sqlfuzzy.mine("shop.dat").notes


def test_a_run_says_how_its_taxonomy_was_read(tmp_path):
    (tmp_path / "shop.dat").write_text("a b\n")
    (tmp_path / "tree.csv").write_text("Our range\n\nitem,group\na,letters\nb,letters\n")
    notes = sqlfuzzy.mine("shop.dat", taxonomy="tree.csv").notes
    assert any(note.startswith("In the taxonomy") and "Our range" in note for note in notes)


def test_only_the_last_ending_makes_a_file_one_of_baskets(tmp_path):
    (tmp_path / "survey.dat.csv").write_text("x,y\n" + "a,b\nc,d\n" * 3)
    (tmp_path / "shop.v2.dat.gz").write_bytes(gzip.compress(b"a,y\n" + b"a,b\nc,d\n" * 3))
    assert [sqlfuzzy.mine(name).rows for name in ("survey.dat.csv", "shop.v2.dat.gz")] == [6, 7]


def test_too_many_quantities_for_categories(tmp_path):
    (tmp_path / "sales.csv").write_text("cart,sku,n\n" + "".join(f"{n},a,{n + 1}\n{n},b,2\n" for n in range(1001)))
    options = {"basket": "cart", "item": "sku", "quantity": "n"}
    with pytest.raises(sqlfuzzy.LimitError, match="'a' comes in more than 1,000 quantities"):
        sqlfuzzy.mine("sales.csv", spec={"columns": {"n": {"categories": True}}}, **options)
    assert sqlfuzzy.mine("sales.csv", spec={"columns": {"b": {"categories": True}}}, **options).itemset_count == 1


@pytest.mark.parametrize(("mined", "later"), [("shop.dat", "later.basket"), ("shop.2024.txt", "later.TXT")])
@pytest.mark.slow
def test_scoring_a_file_with_one_basket_on_each_line(tmp_path, mined, later):
    (tmp_path / mined).write_text("tea;milk\ntea;milk\nmilk\nmilk\nmilk\n")
    (tmp_path / later).write_text("jam\n\nbread, white;tea\ntea\n")
    (tmp_path / "long.csv").write_text("cart,item\n8,tea\n9,milk\n")
    run = sqlfuzzy.mine(mined, separator=";")
    assert run.apply(later, key="basket", into="a", rule=1).read() == [(3, 1, 1), (4, 1, 1)]
    assert run.apply("long.csv", key="cart", into="b", rule=1).read() == [(8, 1, 1)]
    again = run.apply(query="SELECT * FROM data WHERE basket > 1", key="basket", into="c", rule=1)
    assert again.read() == [(2, 1, 1)]


@pytest.mark.parametrize(
    ("arguments", "files", "words"),
    [
        (["--basket", "cart"], {}, "both --basket and --item"),
        (["--quantity", "n"], {}, "both --basket and --item"),
        (["--basket", "kart", "--item", "sku"], {}, "Did you mean 'cart'?"),
        (["--basket", "sku", "--item", "sku"], {}, "name the same column"),
        ([*BASKETS, "--quantity", "note"], {}, "--quantity needs a column of numbers"),
        ([*BASKETS, "--weight", "w"], {}, "not the same on every line in 1 of the baskets"),
        ([*BASKETS, "--where", "cart > 2"], {}, "no rows to mine"),
        ([*BASKETS, "--query", "SELECT cart, '' AS sku FROM data"], {}, "No line has both"),
        ([*BASKETS, "--quantity", "n", "--query", "SELECT cart, sku, 1e308 * 9 AS n FROM data"], {}, "infinite in 3"),
        ([*BASKETS, "--plan", "cube"], {}, "no plan 'cube' for baskets"),
        ([*BASKETS, "--quantity", "n", "--plan", "bitmaps"], {}, "needs crisp terms"),
        ([*BASKETS, "--exclude", "a,b"], {}, "No item is left"),
        ([*BASKETS, "--columns", "c"], {}, "no item 'c'"),
        ([*BASKETS, "--taxonomy", "nowhere.csv"], {}, "no file 'nowhere.csv'"),
        ([*BASKETS, "--taxonomy", "t.csv"], {"t.csv": "child,parent\na,x\nx,y\ny,z\nz,x\n"}, "x → y"),
        ([*BASKETS, "--taxonomy", "t.csv"], {"t.csv": "item\na\nb\n"}, "a column for each level"),
        ([*BASKETS, "--taxonomy", "t.csv"], {"t.csv": "group,item\nx,a\nx,b\n"}, "first column, 'group'"),
        ([*BASKETS, "--spec", "s.toml"], {"s.toml": "[columns.a]\nauto = true"}, "Add --quantity"),
        ([*BASKETS, "--quantity", "n", "--spec", "s.toml"], {"s.toml": "[columns.c]\nauto = true"}, "no item 'c'"),
        ([*BASKETS, "--quantity", "n", "--spec", "s.toml"], {"s.toml": "columns.a.terms.t.degree = true"}, "reach 3.0"),
        ([*BASKETS, "--quantity", "n", "--spec", "s.toml"], {"s.toml": "columns.a.terms.t.values = ['x']"}, "numbers"),
        ([*BASKETS, "--basket-lines"], {}, "has no columns"),
        (["--separator", "::"], {}, "one character"),
        (["--basket-lines"], {"sales.csv": 'a,b\na,"b\n'}, "Line 2 of sales.csv"),
        (["--basket-lines"], {"sales.csv": "\n\n"}, "no baskets"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(cli, tmp_path, arguments, files, words):
    for name, text in {"sales.csv": SALES, **files}.items():
        (tmp_path / name).write_text(text)
    outcome = cli("mine", "sales.csv", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
    assert not list(tmp_path.glob("*.duckdb*"))


def test_a_return_cancels_its_purchase_exactly(engine):
    lines = [(1, "a", 0.1), (1, "a", 0.2), (1, "a", -0.3), (2, "a", 2), (3, "a", -1), (4, "a", None), (4, "b", 0)]
    types = {"cart": int, "sku": str, "n": float}
    engine.create("sales", types, [dict(zip(types, line, strict=True)) for line in lines])
    run = sqlfuzzy.mine(engine.source, "sales", basket="cart", item="sku", quantity="n")
    assert (run.rows, supports(run)) == (4, {("a",): 1})
    assert any("0 or less in 3 lines" in note for note in run.notes)


def test_a_group_may_have_the_name_of_its_item(tmp_path):
    (tmp_path / "b.dat").write_text("ham tea\nsalami tea\n")
    (tmp_path / "t.csv").write_text("item,kind\nham,ham\nsalami,ham\n")
    run = sqlfuzzy.mine("b.dat", taxonomy="t.csv", min_support=1)
    assert supports(run) == {("ham (kind)",): 2, ("tea",): 2, ("ham (kind)", "tea"): 2}


@pytest.mark.slow
def test_rules_keep_their_order_when_duckdb_need_not_keep_any():
    connection = duckdb.connect(config={"preserve_insertion_order": False, "threads": 4})
    connection.execute("CREATE TABLE t AS FROM range(90) b(cart), range(15) i(sku) WHERE hash(cart, sku) % 9 > 0")
    run = sqlfuzzy.mine(connection, "t", basket="cart", item="sku", max_length=0, max_consequent=1)
    assert run.rule_count > 200_000
    steps = "SELECT lift - LAG(lift) OVER (ORDER BY rule) AS step FROM fuzzy1_rules"
    assert connection.execute(f"SELECT MAX(step) FROM ({steps})").fetchall()[0][0] < 2e-9


@pytest.mark.parametrize(
    ("name", "options", "itemsets", "rules"),
    [
        ("groceries", {"min_support": 0.001, "min_confidence": 0.5}, 13_492, 5_829),
        ("groceries", {"min_support": 0.001, "min_confidence": 0.5, "max_consequent": 1}, 13_492, 5_668),
        ("groceries", {"min_support": 0.001, "min_confidence": 0.8, "max_consequent": 1}, 13_492, 410),
        ("chess", {"min_support": 0.6, "min_confidence": 0.9, "max_consequent": 1}, 254_944, 1_592_866),
        ("retail", {"min_support": 0.001, "min_confidence": 0.9, "max_consequent": 1}, 7_589, 251),
    ],
)
def test_published_answers(data, name, options, itemsets, rules):
    run = sqlfuzzy.mine(data / f"{name}.parquet", basket="basket", item="item", max_length=0, **options)
    assert (run.itemset_count, run.rule_count) == (itemsets, rules)
    if rules == 410:
        assert len(run.rules(non_redundant=True)) == 392


def test_a_column_of_items_may_be_empty_throughout(tmp_path):
    (tmp_path / "across.csv").write_text("n,a,b,c\n1,x,y,\n2,y,,\n")
    run = sqlfuzzy.mine("across.csv", item=["a", "b", "c"], max_length=1)
    assert {each.items[0].column: each.support for each in run.itemsets()} == {"x": 0.5, "y": 1.0}
