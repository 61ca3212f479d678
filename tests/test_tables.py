"""A file as people save it reads as the clean one does, or is refused with the cause."""

import csv
import io
import json

import datasets
import openpyxl
import pandas as pd
import pytest

from textattack_relitc import InputError
from textattack_relitc.runs.rows import select
from textattack_relitc.runs.tables import Table

TEXTS = ["Café, not bad; really", "NA", 'a "quoted"\nline', " 007 ", "=1+1"]
ROWS = [[str(index), text] for index, text in enumerate(TEXTS)]


def texts_of(source, *columns, **options):
    return [row.text for row in Table(str(source), columns, **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", [[["id", "text"]], [["Reviews 2026"], [], ["ID", "Text "]]])
def test_delimited_files(tmp_path, encoding, separator, top):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([*top, *ROWS[:2], [], ["", ""], *ROWS[2:]])
    (tmp_path / "a.csv").write_bytes(file.getvalue().encode(encoding))
    assert texts_of(tmp_path / "a.csv") == TEXTS


def test_a_space_after_each_separator(tmp_path):
    (tmp_path / "a.csv").write_text('id, text\n1, good\n2, "bad, very"\n')
    assert texts_of(tmp_path / "a.csv") == ["good", "bad, very"]


def test_other_formats(tmp_path):
    frame = pd.DataFrame({"Text": TEXTS})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    (tmp_path / "a.json").write_text(json.dumps(TEXTS))
    book = openpyxl.Workbook()
    for row in [["A title"], ["id", "text"], *ROWS]:
        book.active.append(row)
    book.active["B7"].data_type = "s"
    book.save(tmp_path / "a.xlsx")
    for name in ("a.parquet", "a.jsonl", "a.json", "a.xlsx"):
        assert texts_of(tmp_path / name) == TEXTS


def test_one_text_a_line_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_bytes(b'one, two\r\n\r\n"three\r\n')
    assert texts_of(tmp_path / "a.txt") == ["one, two", '"three']
    with open(tmp_path / "a.txt") as file:
        monkeypatch.setattr("sys.stdin", file)
        assert texts_of("-") == ["one, two", '"three']


def test_a_hugging_face_data_set(tmp_path):
    split = datasets.Dataset.from_dict({"sentence": TEXTS})
    datasets.DatasetDict(train=split.select([0]), test=split).save_to_disk(tmp_path / "set")
    assert texts_of(f"hf:{tmp_path / 'set'}", split="test") == TEXTS
    with pytest.raises(InputError, match="train, test"):
        texts_of(f"hf:{tmp_path / 'set'}")


def test_pairs(tmp_path):
    (tmp_path / "a.csv").write_text("q,a\nwhy,because\n")
    assert texts_of(tmp_path / "a.csv", "q", "a") == [{"q": "why", "a": "because"}]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.csv", b"id,body\n1,x\n", "no column 'text'.*'id', 'body'"),
        ("a.csv", b'id,text\n1,"open\n2,next\n', "quote in the row at line 2"),
        ("a.csv", b"id,text\n1,x\n2,a, b\n", "3 cells at line 3"),
        ("a.csv", b"text,text\na,b\n", "2 columns are named"),
        ("a.csv", b"text\n", "no rows"),
        ("a.csv", "text\nочень плохая еда и сервис\n".encode("cp1251"), "--encoding"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "Line 2"),
        ("a.xlsx", b"not a workbook", "Cannot read"),
        ("a.doc", b"x", "--format"),
    ],
)
def test_faults_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        texts_of(tmp_path / name)


def test_a_sample_is_seeded_and_keeps_positions(data):
    table = Table(str(data))
    draws = [list(select(table, table.total, None, 3, seed)) for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2] and len(draws[0]) == 3
    assert all(row == list(table)[row.position] for row in draws[0])
