"""The rows and the model that a config names."""

import os
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from textattack_relitc.configs.base import Reading
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError
from textattack_relitc.core.results.findings import holds_findings, read_findings
from textattack_relitc.core.results.records import METADATA, holds_records, iterate_records
from textattack_relitc.tables.metadata import MetadataColumns
from textattack_relitc.tables.rows import Row, rows_of, select
from textattack_relitc.tables.table import Table

LEAST_TEXTS, MOST_TEXTS = 12, 2000  # of a search for shortcuts


class Rows(NamedTuple):
    """A file's rows are read as they are needed."""

    waiting: Iterator[Row]
    total: int
    columns: list[str]


def open_rows(config: Reading) -> Rows:
    def given(name: str) -> Any:
        return getattr(config, name, None)

    if len(config.text_column) > 2:
        raise InputError("Give one text column, or two for pairs.")
    metadata = MetadataColumns.of(*map(given, ("id_column", "label_column", "keep_columns")))
    source = given("texts") if config.data is None else config.data
    table: Any
    if isinstance(config.data, str) or isinstance(source, os.PathLike):
        how = {"kind": config.format, "encoding": config.encoding, "split": config.split}
        table = Table(os.fspath(source), config.text_column, **how, metadata=metadata)
    elif source is not None:
        table = rows_of(source, config.text_column, metadata)
    elif given("text"):
        table = _typed(given("text"), metadata)
    else:
        table = _stored_rows(config)
        return Rows(iter(table), len(table), list(table[0].fields))
    total = table.total if isinstance(table, Table) else len(table)
    rows = select(table, total, config.limit, config.sample, given("seed"))
    columns = list(next(iter(table)).fields) if total else []
    return Rows(rows, min(total, config.limit or config.sample or total), columns)


def _typed(texts: tuple[str, ...], metadata: MetadataColumns) -> list[Row]:
    if metadata.names:
        raise InputError(f"--text has no column {metadata.names[0]!r}. Give a table as DATA.")
    if len(texts) > 2:
        raise InputError("Give --text once, or twice for a pair. For many texts, give a file.")
    return rows_of([texts if len(texts) == 2 else texts[0]])


def _stored_rows(config: Reading) -> list[Row]:
    """A result of texts that were handed over in Python is rerun on those that it holds."""
    path, rows = config.config, []
    if path and holds_findings(path):
        is_gold = getattr(config, "label_column", None) is not None
        texts = read_findings(path).study.texts
        rows = [
            (at, text, {"gold_label": own} if is_gold else {})
            for at, (text, own) in enumerate(texts)
        ]
    elif path and holds_records(path) and not getattr(config, "resume", False):
        rows = [
            (each.index, each.text, {key: each[key] for key in METADATA if key in each.extra})
            for each in iterate_records(path)
        ]
    if not rows:
        raise InputError(
            "There are no texts. Give DATA" + " or --text" * hasattr(config, "text") + "."
        )
    return [
        Row(at, own if isinstance(own, dict) else {"text": own}, keys) for at, own, keys in rows
    ]


def usable_rows(rows: list[Row], seed: int) -> list[Row]:
    """Each text once, since a repeat is no further evidence."""
    distinct = list({row.document: row for row in rows}.values())
    if len(distinct) > MOST_TEXTS:
        log.info("Using a sample of %d of the %d distinct texts.", MOST_TEXTS, len(distinct))
        rows = distinct = random.Random(seed).sample(distinct, MOST_TEXTS)
    usable = [row for row in distinct if row.document.why_unusable() is None]
    if len(usable) < LEAST_TEXTS:
        faults = [why for row in distinct if (why := row.document.why_unusable())]
        raise InputError(
            f"Finding shortcuts needs {LEAST_TEXTS} different texts or more, and a few hundred "
            f"are best. There are {len(usable)}."
            + (f" {len(faults)} more cannot be used; of the last, {faults[-1]}." if faults else "")
        )
    if len(usable) < len(rows):
        log.info(
            "%d texts are empty, too long or repeats, and are left out.", len(rows) - len(usable)
        )
    return usable
