"""A file as people save it reads as the clean one does, or is refused with the cause."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import datasets
import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pytest

from textattack_relitc import InputError
from textattack_relitc.tables.rows import rows_of, select
from textattack_relitc.tables.table import Table

TEXTS = ["Café, not bad; really", "NA", 'a "quoted"\nline', " 007 ", "=1+1"]
ROWS = [[str(index), text] for index, text in enumerate(TEXTS)]


def texts_of(source, *columns, **options):
    return [row.text for row in Table(str(source), columns, **options)]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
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
        ("a.csv", "text\n料理はとても美味しかった\n".encode("shift_jis"), "--encoding"),
        ("a.csv", b"text\n\0\0\0\1\2\0\0\0\0\0\0\0", "zero byte"),
        ("a.csv", b"body,kind\ngood,post\nbad,comment\nfine,post\n", "header.*'body', 'kind'"),
        ("a.csv", b"body;kind\ngood;image\n\nbad;text\nfine;image\n", "header.*'body', 'kind'"),
        ("a.csv", b",body\n0,comment\n1,good\n", "header.*'body'"),
        ("a.csv", b"body\ngood food\nmessage\nbad soup\n", "header.*'body'"),
        ("a.csv", b"Review\nid,body\n1,good\n", "title above.*'id', 'body'"),
        ("a.csv", b"Text,\nwho,body\nAnn,good\n", "title above.*'who', 'body'"),
        ("a.csv", b"Review\n\ntext\ngood\n", "title above.*'text'"),
        ("a.csv", b"id,text,\n1,good food, bad soup\n2,view,\n", "line 2.*needs quotes"),
        ("a.csv", b"id,text,note\n1,good,bad,\n2,view,\n", "line 2.*needs quotes"),
        ("a.csv", b"id,text,label\n1,good food, bad soup\n2,view\n", "line 2 may be cut"),
        ("a.csv", b'id,text\n1,"good\n2,bad\n3,view"\n4,room\n', "quote at line 2.*line 4"),
        ("a.csv", b'text;label\n"good;yes\nbad;no\nview";yes\n', "quote at line 2.*line 4"),
        ("a.csv", b'id,text\n1,"good\n2,bad, very\n3,5"\n', "quote at line 2.*line 4"),
        ("a.json", b'{"a": [{"text": "x"}], "b": [{"text": "y"}]}', "--split: a, b"),
        ("a.json", b'{"message": "ok", "data": [{"text": "x"}]}', "--split: data"),
        ("a.json", b'{"data": [{"body": "x"}]}', "no column 'text'.*'body'"),
        ("a.json", b'[[1, "x"]]', "no names"),
        ("a.csv.gz", gzip.compress(b"text\ngood\n", mtime=0)[:-9], "Cannot read"),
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


@pytest.mark.parametrize(
    "name, content, texts",
    [
        ("a.csv", "Text,\nid,text\n1,good\n", ["good"]),
        ("a.csv", "Review;\n;\nwho;comment\nAnn;good\nBo;text\n", ["good", "text"]),
        ("a.csv", "Exported,2026\nid,text\n1,good\n", ["good"]),
        ("a.csv", "My reviews\n\ntext\ngood\n", ["good"]),
        ("a.csv", "# Exported\n# by Ann\ntext\ngood\n", ["good"]),
        ("a.csv", ",text\n0,comment\n1,good\n", ["comment", "good"]),
        ("a.csv", "text\ncomment, and more\ngood,\n", ["comment, and more", "good,"]),
        ("a.csv", "id,text,\n1,good,\n2,bad,\n", ["good", "bad"]),
        ("a.csv", "text,label\ngood,1,\nbad,0,\n", ["good", "bad"]),
        ("a.csv", 'id,text\n1,"Hello\nI like it, really"\n', ["Hello\nI like it, really"]),
        ("a.tsv", 'text\tlabel\n" good\t1\nbad\t0\nview "\t1\n', ['" good', "bad", 'view "']),
        ("a.tsv", 'text\tlabel\n"good"\t1\na "bad" one\t0\n', ['"good"', 'a "bad" one']),
        ("a.txt", "Reviews\nid\ttext\n1\tgood\n", ["good"]),
        ("a.json", '{"status": "ok",\n "data": [{"text": "good"}]}', ["good"]),
        ("a.json", '{"id": [1, 2], "text": ["good", "bad"]}', ["good", "bad"]),
        ("a.json", '{"text": "good"}\n{"text": "bad"}\n', ["good", "bad"]),
        ("a.jsonl", '{"text": "good", "replies": [{"text": "bad"}]}\n', ["good"]),
        (
            "log.csv",
            "original_text,perturbed_text,result_type,text\nx,y,Failed,a [[[good]]]<SPLIT>one\n",
            ["a [good]\none"],
        ),
    ],
)
def test_the_header_and_the_rows_are_told_apart(tmp_path, name, content, texts):
    (tmp_path / name).write_text(content)
    assert texts_of(tmp_path / name) == texts


@pytest.mark.parametrize(
    "content, note",
    [
        (b'text\n"good\nbad"\n', "first at lines 2 to 3"),
        (b"text,label\ngood\nfood,1\n", "1 cells at line 2"),
        (b"text,label\ngood, very\nbad,no\n", "line 2 may be cut"),
        ("text\nthe café’s soup\n".encode("cp1252"), "read as Windows-1252"),
    ],
)
def test_a_doubtful_reading_is_announced(tmp_path, caplog, content, note):
    (tmp_path / "a.csv").write_bytes(content)
    assert texts_of(tmp_path / "a.csv") and note in caplog.text


@pytest.mark.parametrize("text", ["ça a été très déçu", "não é ação", "\x1b[31mred", "€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_unicode_is_not_guessed_at(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding)
    assert texts_of(tmp_path / "a.txt") == [text]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_the_json_forms_of_pandas(tmp_path, orient, indent):
    frame = pd.DataFrame({"id": range(5), "text": TEXTS}, index=[10, 9, 2, 30, 4])
    for data in (frame, frame["text"])[: 1 if orient == "columns" else 2]:
        data.to_json(tmp_path / "a.json", orient=orient, indent=indent)
        assert texts_of(tmp_path / "a.json") == TEXTS


@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zip", "tar.gz", "zst"])
def test_compressed_files(tmp_path, packing):
    frame, path = pd.DataFrame({"text": TEXTS}), tmp_path / f"a.csv.{packing}"
    if packing == "zst":
        path.write_bytes(pyarrow.compress(frame.to_csv().encode(), "zstd", asbytes=True))
    else:
        frame.to_csv(path)
    assert texts_of(path) == TEXTS


def test_an_archive_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "good")
        archive.writestr("__MACOSX/._a.txt", "x")
    assert texts_of(tmp_path / "a.zip") == ["good"]
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.txt", "bad")
    with pytest.raises(InputError, match="2 files, not one: a.txt, b.txt"):
        texts_of(tmp_path / "a.zip")


def test_xls_and_ods(tmp_path):
    assert texts_of(Path(__file__).parent / "tables" / "reviews.xls") == [*TEXTS, "5"]
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(cell.format(escape(each)) for each in row)}</table:table-row>"
        for row in [["Text"], ["id", "text"], *ROWS[:2]]
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert texts_of(tmp_path / "a.ods") == TEXTS[:2]


@pytest.mark.parametrize(
    "row, text",
    [
        ({"id": "r1", "text": "good"}, "good"),
        ({"reviewId": 7, "body": "good", "label": "yes"}, "good"),
        ({"author": "Ann", "title": "Hm", "Text": "good"}, "good"),
        ({"idx": 1, "question": "why", "text": "so"}, {"question": "why", "text": "so"}),
        ({"source": "a", "target": "b"}, {"source": "a", "target": "b"}),
        (("a", pd.NA), {"text": "a", "text_pair": ""}),
        *((missing, "") for missing in (None, pd.NA, pd.NaT, np.float32("nan"))),
    ],
)
def test_rows_from_python(row, text):
    assert [each.text for each in rows_of([row, "bad"])] == [text, "bad"]


def test_a_dict_with_no_clear_text_is_refused():
    with pytest.raises(InputError, match="keys of row 0: 'a', 'b', 'c'"):
        rows_of([dict.fromkeys("abc", "good")])
