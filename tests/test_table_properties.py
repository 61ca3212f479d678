"""Seeded random tables read back whole. A damaged one is never misread in silence."""

import csv
import gzip
import io
import random

import openpyxl
import pandas as pd
import pytest

from textattack_relitc import InputError
from textattack_relitc.tables.table import Table

WORDS = [
    "good",
    "text",
    "comment",
    "id",
    "NA",
    "7",
    "café",
    "料理",
    "😀",
    "it's",
    '"so"',
    '5"',
    '"',
]
GAPS = [" ", " ", " ", ", ", ",", "; ", "|"]
SEEDS = range(150)


def random_table(seed, gaps):
    """A generator, the texts, and the rows that hold them below a header."""
    rng = random.Random(seed)

    def text():
        more = (rng.choice(gaps) + rng.choice(WORDS) for _ in range(rng.randrange(5)))
        return rng.choice(WORDS) + "".join(more)

    texts = [text() for _ in range(rng.randint(1, 8))]
    columns = [[rng.choice(["text", "Text", "sentence"]), *texts], ["id", *range(len(texts))]]
    columns += [["kind", *(rng.choice(["post", "comment"]) for _ in texts)]] * rng.randrange(2)
    rng.shuffle(columns)
    return rng, texts, [list(map(str, row)) for row in zip(*columns, strict=True)]


def with_title(rng, rows):
    title = [rng.choice(["Text", "Review", "Reviews, March"])]
    padded = title + [""] * (len(rows[0]) - 1)
    return rng.choice([[], [title], [padded], [padded, []]]) + rows


def texts_of(path):
    return [row.text for row in Table(str(path))]


def test_what_a_csv_writer_wrote(tmp_path):
    for seed in SEEDS:
        rng, texts, rows = random_table(seed, [*GAPS, "\n", "\t", "\r\n"])
        rows.insert(rng.randint(1, len(rows)), [])
        file = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=quoting)
        writer.writerows(with_title(rng, rows))
        content = file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
        path = tmp_path / rng.choice(["a.csv", "a.tsv", "a.csv.gz"])
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
        assert texts_of(path) == texts, seed


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_joined_with_no_quoting(tmp_path, separator):
    read = 0
    for seed in SEEDS:
        _, texts, rows = random_table(seed, GAPS)
        (tmp_path / "a.csv").write_text("\n".join(map(separator.join, rows)), "utf-8")
        try:
            found = texts_of(tmp_path / "a.csv")
        except InputError as error:
            assert separator != "\t" and "quote" in str(error), seed
            continue
        read += 1
        # A text that begins and ends with a quote cannot be told from a quoted one.
        assert [t.replace('"', "") for t in found] == [t.replace('"', "") for t in texts], seed
    assert read > 10


def test_what_pandas_wrote(tmp_path):
    for seed in SEEDS[:60]:
        rng, texts, rows = random_table(seed, [*GAPS, "\n", "\u2028"])
        frame = pd.DataFrame(rows[1:], columns=rows[0])
        orient = rng.choice(["columns", "index", "records", "split", "table"])
        lines = orient == "records" and rng.random() < 0.5
        frame.to_json(tmp_path / "a.json", orient=orient, lines=lines, force_ascii=seed % 2)
        frame.to_parquet(tmp_path / "a.parquet")
        assert texts_of(tmp_path / "a.json") == texts_of(tmp_path / "a.parquet") == texts, seed


def test_what_a_spreadsheet_saved(tmp_path):
    for seed in SEEDS[:15]:
        rng, texts, rows = random_table(seed, [*GAPS, "\n"])
        book = openpyxl.Workbook()
        for row in with_title(rng, rows):
            book.active.append(row)
        book.save(tmp_path / "a.xlsx")
        assert texts_of(tmp_path / "a.xlsx") == texts, seed
