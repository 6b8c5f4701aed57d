"""ARFF and KEEL, files with no header, missing values, folders, and lines of baskets."""

import datetime
import gzip
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import sqlfuzzy
from sqlfuzzy.model.errors import InputError
from sqlfuzzy.model.settings import Selection
from sqlfuzzy.sources.basket_file import rows_to_mine, with_basket_lines
from sqlfuzzy.sources.locate import locate

DAY = datetime.date
BEDS = "clay,shade,no\nsand,sun,yes\nsand,sun,yes\nclay,sun,no\nclay,shade,no\nsand,shade,yes\n"
BED_ROWS = [tuple(line.split(",")) for line in BEDS.split()]
BASKETS = [["glue", "tape", "wire"], ["glue", "tape"], ["wire"], ["tape", "nails", "glue"], ["nails", "wire"]]


def save(content, name="t.csv"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(given, **options):
    """The relation that `mine` would read, and its rows."""
    source = locate(given)
    selection = with_basket_lines(source, Selection(**options), False)

    def work():
        with source.reading() as db:
            relation = rows_to_mine(source, db, None, selection)
            names = ", ".join(f'"{column.name}"' for column in relation.columns)
            return relation, db.fetch(f"SELECT {names} FROM {relation.sql}")

    return source.attempt(work)


def kinds(relation):
    return {column.name: column.kind for column in relation.columns}


def first_column(content, **options):
    return [row[0] for row in read(save(content), **options)[1]]


ARFF = """% a comment
@RELATION beds
@attribute 'soil type' {clay, 'sand, fine'}
@attribute grade{1,2}
@Attribute depth NUMERIC % in cm
@attribute sown date "dd/MM/yyyy"
@data
clay,1,05,01/02/2024
% another
'sand, fine', 2, ?, ?
{1 2, 2 1.5}
{0 'sand, fine', 3 "02/02/2024"} % sparse
?,'1',3,?
"""


@pytest.mark.parametrize(("name", "encoding"), [("t.arff", "utf-8"), ("t.txt", "utf-8-sig"), ("t.dat", "utf-16")])
def test_arff(name, encoding):
    relation, rows = read(save(ARFF.encode(encoding), name))
    assert kinds(relation) == {"soil type": "text", "grade": "text", "depth": "number", "sown": "date"}
    assert rows == [
        ("clay", "1", 5, DAY(2024, 2, 1)),
        ("sand, fine", "2", None, None),
        ("clay", "2", 1.5, None),
        ("sand, fine", "1", 0, DAY(2024, 2, 2)),
        (None, "1", 3, None),
    ]


def test_keel():
    header = "@relation r\n@attribute a real [0.0, 9.0]\n@attribute b integer[1,4]\n@attribute c {y, n}\n"
    text = header + "@inputs a, b\n@outputs c\n@data\n1.5, 2, y\n<null>, 4, n\n"
    assert read(save(gzip.compress(text.encode()), "t.dat.gz"))[1] == [(1.5, 2, "y"), (None, 4, "n")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@attribute a real\n", "no @data"),
        ("@attribute a relational\n@data\n", "Only numeric, nominal"),
        ("@attribute a real\n@data\n1,2\n{4 1}\n", r"(?s)line 4 .* 2 values for 1 .*line 5 .*index"),
        ("@attribute a real\n@data\n{0 1}, {5}\n", "weight"),
    ],
)
def test_bad_arff(text, message):
    with pytest.raises(InputError, match=message):
        read(save("@relation r\n" + text, "t.arff"))


@pytest.mark.parametrize("separator", [", ", "\t", "  "])
def test_a_dat_file_with_a_header_is_a_table(separator):
    path = save(("soil,light,grew\n" + BEDS).replace(",", separator), "t.dat")
    assert read(path)[1] == BED_ROWS
    assert sqlfuzzy.mine(path, basket_lines=True).rows == 7


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", BEDS),
        ("t.csv", "?,clay\n1.5,sand\n2,clay\n3,sand\n"),
        ("t.csv", "a,?,3\nb,1.5,4\nc,2,7\n"),
        ("t.dat", "1.5 2 a\n2.5 3 b\n0.5 3 a\n1.5 1 b\n"),
        ("t.dat", "f,f,t\nt,f,t\nf,f,f\nt,t,f\n"),
        ("t.txt", "1.5 2\n2.5 3\n"),
    ],
)
def test_a_record_is_never_taken_for_the_header(name, text):
    with pytest.raises(InputError, match="name the columns with --names"):
        sqlfuzzy.mine(save(text, name))


@pytest.mark.parametrize(
    "text", ["tea,jam\ntea,\n,jam\ntea,jam\n", "team,A,B,C\nA,-,won,lost\nB,lost,-,won\nC,won,lost,-\n", "a\nb\nb\n"]
)
def test_a_header_whose_names_come_again_for_a_reason(text):
    assert read(save(text))[0].columns[0].name == text.replace("\n", ",").partition(",")[0]


@pytest.mark.parametrize(
    "text",
    [
        BEDS,
        "\n" + BEDS,
        "Soil,Light,Grew\n" + BEDS,
        "Beds\n" + BEDS,
        "Beds,,\n,,\n" + BEDS,
        "sep=,\n" + BEDS,
        BEDS.replace(",", " "),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_names(text, encoding):
    relation, rows = read(save(text.encode(encoding)), names="soil,light,grew")
    assert (list(kinds(relation)), rows) == (["soil", "light", "grew"], BED_ROWS)


@pytest.mark.parametrize("names", ["a,b", "a,b,c,d"])
def test_names_must_be_as_many_as_the_columns(names):
    with pytest.raises(InputError, match=r"--names gives . names, but the rows of t\.csv have 3 cells"):
        read(save(BEDS), names=names)


@pytest.mark.parametrize("cell", ["?", "#DIV/0!", "#VALUE!", "#NAME?", "#WERT!", "Err:502"])
def test_no_value_among_numbers(cell):
    assert read(save(f"x,y\n1,a\n{cell},{cell}\n3,b\n"))[1] == [(1, "a"), (None, cell), (3, "b")]


def test_error_cells_get_a_note():
    assert "'#REF!' on line 3" in read(save("x\n1\n#REF!\n"))[0].notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_missing_in_a_file(encoding):
    path = save("x,y\n1,a\n-999.0,it's gone\nit's gone, ? \n".encode(encoding))
    assert read(path, missing=["-999", "it's gone", "?"])[1] == [(1, "a"), (None, None), (None, None)]


def test_missing_in_a_database(engine):
    rows = [{"x": 1, "y": "none"}, {"x": -999, "y": "None"}, {"x": 2, "y": "None"}]
    engine.create("t", {"x": int, "y": str}, rows)
    spec = {"columns": {"x": {"categories": True}, "y": {"categories": True}}}
    run = sqlfuzzy.mine(engine.source, "t", spec=spec, missing=["-999", "none"], max_length=1)
    assert {each.items[0].term for each in run.itemsets()} == {"1", "2", "None"}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" $-   ", " $(1,250.00)", "($40.00)", "$ 5.50 "], [0, -1250, -40, 5.5]),
        (["- €", "(1.250,50 €)", "3,5 €"], [0, -1250.5, 3.5]),
        (["(40)", "1,200.5", "2.5-"], [-40, 1200.5, -2.5]),
        (["(4.5%)", "3%"], [-4.5, 3]),
    ],
)
def test_accounting_money(cells, values):
    assert first_column("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells)) == values


def test_a_line_may_lose_its_last_empty_cells():
    relation, rows = read(save("x,y,z\n1,a,b\n2,a\n3\n4,c,d\n5,c\n"))
    assert rows == [(1, "a", "b"), (2, "a", None), (3, None, None), (4, "c", "d"), (5, "c", None)]
    assert "3 lines with fewer cells" in relation.notes[0]


def test_dates_that_are_all_the_first_of_a_month():
    months = [DAY(2023, 12, 1), DAY(2024, 1, 1), DAY(2024, 2, 1)]
    assert first_column("x\n01/12/2023\n01/01/2024\n01/02/2024\n") == months
    assert first_column("x\n12/1/23\n1/1/24\n2/1/24\n") == months
    with pytest.raises(InputError, match="--date-order"):  # they may be the first days of January
        sqlfuzzy.mine(save("x\n01/01/2024\n01/02/2024\n01/03/2024\n"))


def test_date_order():
    assert first_column("x\n02/03/2024\n", date_order="dmy") == [DAY(2024, 3, 2)]
    assert first_column("x\n02/03/2024\n", date_order="mdy") == [DAY(2024, 2, 3)]
    with pytest.raises(InputError, match="'13/03/2024' on line 2, which does not fit --date-order mdy"):
        sqlfuzzy.mine(save("x\n13/03/2024\n"), date_order="mdy")


def test_decimal():
    assert first_column("x;y\n1.234;a\n", decimal="point") == [1.234]
    assert first_column("x;y\n1.234;a\n", decimal="comma") == [1234]
    assert first_column("x;y\n1,5;a\n", decimal="point") == [1.5]  # it shows its own mark
    with pytest.raises(InputError, match=r"'1\.500' on line 1.*--decimal"):
        sqlfuzzy.mine(save('{"x": "1.500", "y": "0,5"}', "t.jsonl"))


def test_all_problems_are_in_one_message():
    lines = [f"{n},{n}" for n in range(40)] + ["1,2,3", "oops,1", "gone,2", "4,5,6", "7,soon"]
    with pytest.raises(InputError) as caught:
        sqlfuzzy.mine(save("\n".join(["x,y", *lines, ""])))
    for words in "Line 42 ", "Line 45 ", "'oops' on line 43", "'gone'", "'soon' on line 46":
        assert words in str(caught.value)


@pytest.mark.parametrize("source", ["sales", "sales/*.csv", "sal*/**/?.csv"])
@pytest.mark.parametrize("second", ["x,y\n2.5,b\n", "y,x\nb,2.5\n", "Title\n\nx,y\n2.5,b\n"])
def test_several_csv_files(source, second):
    for name, text in {"a.csv": "x,y\n1,a\n", "b.csv": second, "_SUCCESS": "", ".c.csv": "x,y\n9,z\n"}.items():
        save(text, f"sales/{name}")
    assert sorted(read(source)[1]) == [(1, "a"), (2.5, "b")]
    sqlfuzzy.mine(source)
    assert sqlfuzzy.open_run(source).rows == 2


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_folders_of_partitions_are_columns(suffix):
    for year, x in (2023, 1), (2024, 2.5):
        path = save("", f"sales/year={year}/part.{suffix}")
        getattr(pd.DataFrame({"x": [x]}), f"to_{suffix}")(path, index=False)
    assert sorted(read("sales")[1]) == [(1, 2023), (2.5, 2024)]
    assert read("sales/year=2023")[1] == [(1,)]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_of_different_tables_are_refused(suffix):
    for name in "x", "y":
        getattr(pd.DataFrame({"k": [1], name: [2]}), f"to_{suffix}")(save("", f"all/{name}.{suffix}"), index=False)
    with pytest.raises(InputError, match=r"not .*one table.*'x'.*'y'"):
        sqlfuzzy.mine("all")


def test_faults_in_a_folder():
    save("x\n1\n2\n", "all/a.csv")
    save("x\n3\noops\n", "all/b.csv")
    with pytest.raises(InputError, match=r"'oops' on line 3 of b\.csv"):
        sqlfuzzy.mine("all")
    save("", "all/c.parquet")
    Path("none").mkdir()
    for source, message in ("all", "several kinds"), ("none", "no Parquet or CSV"), ("all/*.tsv", "No such file"):
        with pytest.raises(InputError, match=message):
            sqlfuzzy.mine(source)


LINES = {
    "ragged": [",".join(basket) for basket in BASKETS],
    "short first": [",".join(basket) for basket in BASKETS[1:] + BASKETS[:1]],
    "padded": [",".join([*basket, "", ""][:3]) for basket in BASKETS],
    "quoted": ['"' + ",".join(basket) + '"' for basket in BASKETS],
    "semicolons": [";".join(basket) for basket in BASKETS],
    "spaces": [" ".join(basket) for basket in BASKETS],
    "spmf": ["@CONVERTED_FROM_TEXT", "@ITEM=1=glue", "@ITEM=2=tape", "@ITEM=3=wire", "@ITEM=4=nails", "# a, b"],
}
LINES["utilities"] = [*LINES["spmf"], "1 2 3:9:2 3 4", "1 2:3:1 2", "3:1:1", "2 4 1:3:1 1 1", "4 3:2.5:1 1.5"]
LINES["spmf"] += ["1 2 3", "1 2", "3", "2 4 1", "4 3"]


@pytest.mark.parametrize("shape", LINES)
def test_basket_lines_are_read_only_as_such(shape):
    path = save("\n".join(LINES[shape]) + "\n")
    baskets = {}
    for basket, item in read(path, basket_lines=True)[1]:
        baskets.setdefault(basket, []).append(item)
    assert sorted(baskets.values()) == sorted(BASKETS)
    with pytest.raises(InputError, match="--basket-lines"):
        sqlfuzzy.mine(path)


def test_the_header_that_pandas_gives_to_baskets():
    path = save("0,1,2\n" + "\n".join(LINES["padded"]))
    with pytest.raises(InputError, match="--item '0,1,2'"):
        sqlfuzzy.mine(path, basket_lines=True)
    assert sqlfuzzy.mine(path, item="0,1,2").rows == 5
    assert sqlfuzzy.mine(save("0,1,2\n3,4\n5\n6,7\n"), basket_lines=True).rows == 4


def test_a_list_of_baskets_is_mined():
    run = sqlfuzzy.mine([*BASKETS, []], min_support=0.5)
    assert (run.rows, run.itemset_count, [rule.confidence for rule in run.rules()]) == (6, 4, [1, 1])


def test_items_may_start_as_the_comments_of_spmf_do():
    assert read(save("@ann #tea\n#jam 1\n", "t.dat"))[1] == [(1, "@ann"), (1, "#tea"), (2, "#jam"), (2, "1")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 -1 2 3 -1 -2\n", "SPMF sequence"), ("n,Item 1,Item 2\n2,a,b\n1,a,\n1,b,\n", "--item 'Item 1,Item 2'")],
)
def test_lines_that_are_no_baskets(text, message):
    with pytest.raises(InputError, match=message):
        sqlfuzzy.mine(save(text), basket_lines=True)


@pytest.mark.parametrize("form", [list, tuple, pd.Series, pl.Series, lambda baskets: list(map(tuple, baskets))])
def test_baskets_in_python(form):
    assert read(form([*BASKETS, []]))[1] == list(enumerate([*BASKETS, []]))


def test_a_series_names_its_baskets():
    assert read(pd.Series([{1}, [2.0, None], None], index=[*"abc"]))[1] == [("a", ["1"]), ("b", ["2"]), ("c", [])]


def test_pandas_types_that_duckdb_lacks():
    frame = pd.DataFrame(
        {
            "sparse": pd.arrays.SparseArray([True, False]),
            "cut": pd.cut([1, 9], [0, 5]),
            "grade": pd.Categorical([3, None]),
            "span": pd.arrays.IntervalArray.from_breaks([0, 1, 2]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
        }
    )
    assert read(frame)[1] == [
        (True, "(0, 5]", 3, "(0, 1]", datetime.datetime(2024, 1, 1)),
        (False, None, None, "(1, 2]", datetime.datetime(2024, 2, 1)),
    ]


def test_new_rows_are_read_as_the_mined_ones_were():
    spec = {"columns": {"x": {"terms": {"high": {"rising": [0, 10]}}}, "y": {"categories": True}}}
    options = {"names": "id,x,y", "target": "y=a", "min_support": 0.1}
    run = sqlfuzzy.mine(save("1,10,a\n2,10,a\n3,0,b\n4,-999,b\n"), spec=spec, missing=["-999", "99"], **options)
    assert run.apply(save("7,5,a\n8,99,b\n", "new.csv"), key="id", into="scored", rule=1).read() == [(7, 1, 0.5)]
