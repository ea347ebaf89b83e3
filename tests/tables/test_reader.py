"""A table as people save it gives the same rows as a clean one, or a message that says why not."""

import csv
import importlib
import io
import sys

import pytest

from grader.errors import UsageError

HEADER = ["größe", "price", "colour", "kind"]
ROWS = [
    [f"{1.25 + i / 2}", f"{900 + 37 * i}", ["red", "grün", ""][i % 3], ["ash", "elm"][i // 12]]
    for i in range(24)
]


@pytest.fixture
def reader(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "labs")
    monkeypatch.setattr(sys, "argv", ["lab"])
    return importlib.import_module("table_reader")


@pytest.fixture
def read(reader, tmp_path):
    def read(data, label=None):
        (tmp_path / "my table.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return reader.read_table(tmp_path / "my table.csv", label)

    return read


def saved(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


def changed(column, change, rows=ROWS):
    return [[change(cell) if j == column else cell for j, cell in enumerate(row)] for row in rows]


def with_cell(row, column, text):
    rows = [list(each) for each in ROWS]
    rows[row][column] = text
    return saved(rows)


def test_a_clean_table(read):
    table = read(saved())
    assert table.rows[1] == {"größe": "1.75", "price": "937.0", "colour": "grün"}
    assert (table.label, table.labels) == ("kind", ["ash"] * 12 + ["elm"] * 12)
    assert (table.numeric, table.textual, table.notes) == (["größe", "price"], ["colour"], [])


GERMAN = changed(0, lambda x: x.replace(".", ","), changed(1, lambda x: f"{int(x):_}"))
SAVED = {
    "with a byte order mark": saved().encode("utf-8-sig"),
    "by Excel on Windows": saved().encode("cp1252"),
    "as Unicode text": saved(delimiter="\t").encode("utf-16"),
    "on an old Mac": saved(lineterminator="\r"),
    "in Germany": saved(GERMAN, delimiter=";").replace("_", "."),
    "with a currency": saved(changed(1, lambda x: f"${int(x):,}.00")),
    "with a title and empty rows": f"Trees,,,\r\n,,,\r\n\r\n{saved()},,,\r\n",
    "with empty columns": saved().replace("\r\n", ",,\r\n"),
    "with spaces": saved().replace(",", " , "),
    "by R": saved([[i, *r] for i, r in enumerate(changed(2, lambda x: x or "NA"))], ["", *HEADER]),
    "with ids": saved([[7.0 * i, f"t{i}", *r] for i, r in enumerate(ROWS)], ["ID", "tag", *HEADER]),
    "in two parts": saved(ROWS[:9]) + saved(ROWS[9:]),
    "with a total": f"{saved()}Total,31812\r\n",
    "with a stray capital": with_cell(3, 3, "Ash"),
    "with a full stop": with_cell(3, 2, "red."),
    "with a rare class": f"{saved()}2.5,950,red,yew\r\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_table_saved_another_way(read, how):
    clean, table = read(saved()), read(SAVED[how])
    assert (table.rows, table.labels) == (clean.rows, clean.labels)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        (SAVED["by R"], "only number the rows: 'column 1'"),
        (SAVED["with ids"], "neither numbers nor a few categories: 'tag'"),
        (SAVED["with a total"], "want of a label: 1, from line 26"),
        (SAVED["with a rare class"], "under 5 rows: 'yew'"),
        (SAVED["with a stray capital"], "other spellings of a category: 'Ash'"),
        (with_cell(2, 1, "<900"), "gaps in 'price': 1, such as '<900' on line 4"),
        (saved(header=None), "Line 1 looks like data"),
    ],
)
def test_what_is_left_out_or_assumed_is_said(read, data, note):
    assert note in "\n".join(read(data).notes)


@pytest.mark.parametrize("text", ["-1.5", "−1.5", "–1.5", "1.5-", "($1.50)", "－１．５", "-15E-1"])
def test_ways_to_write_a_negative_number(read, text):
    assert read(with_cell(0, 0, text)).rows[0]["größe"] == "-1.5"


def test_any_column_can_be_the_label(read):
    table = read(saved(changed(2, lambda x: x or "None")), " Colour")
    assert set(table.labels) == {"red", "grün", "None"} and table.textual == ["kind"]


def test_float_reads_all_of_a_column_or_none_of_it(read):
    table = read(saved(changed(2, {"red": "3", "grün": "4+", "": "inf"}.get)))
    assert {row["colour"] for row in table.rows} == {'"3"', "4+", '"inf"'}


def test_a_large_table_is_sampled_and_keeps_its_rare_class(read):
    rows = [[i % 97, 1, "red", "elm" if i < 6 else "ash"] for i in range(5000)]
    table = read(saved(rows))
    assert table.labels.count("elm") == 5 and 990 < len(table.rows) < 1010
    assert "1,000 of the 5,000 rows" in table.notes[0]


@pytest.mark.parametrize(
    ("data", "label", "message"),
    [
        (b"", None, "needs a header"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", None, "not a text file"),
        (saved(ROWS[:19]), None, "at least 20 rows"),
        (saved(), "knid", "no column 'knid'. Did you mean `kind`"),
        (saved(), "price", "24 different values.* --label"),
        (saved(changed(3, lambda _: "ash")), None, "two classes"),
        (saved().replace("937", "9,37"), None, "line 3, has 5 cells"),
        (saved().replace("937", '"937'), None, "line 3, opens a quotation mark"),
        (saved([[f"t{i}", r[3]] for i, r in enumerate(ROWS)], "ab"), None, "no column of numbers"),
        ("a;b\n" + "1.250;x\n980;y\n" * 10, None, "line 2: '1.250' in 'a' could be 1.25 or 1250"),
    ],
)
def test_a_table_that_will_not_do_is_refused(read, data, label, message):
    with pytest.raises(UsageError, match=message):
        read(data, label)


def test_a_missing_or_huge_file_is_refused(reader, read, monkeypatch):
    with pytest.raises(UsageError, match="cannot be read"):
        reader.read_table("no such table.csv")
    monkeypatch.setattr(reader, "MAX_MEGABYTES", 1)
    with pytest.raises(UsageError, match="over 1 MB"):
        read(saved() * 3000)


def test_the_two_class_lab_gets_text_columns_and_the_rarest_of_three_classes(
    reader, tmp_path, capsys
):
    (tmp_path / "trees.csv").write_text(saved() + "2.5,950,red,yew\n" * 5, encoding="utf-8")
    X, y, names = reader.two_class_table(tmp_path / "trees.csv")
    assert (X[1], y, names) == ([1, 0, 1.75, 937], [0] * 24 + [1] * 5, ["the rest", "yew"])
    assert capsys.readouterr().out.startswith("trees.csv.")
