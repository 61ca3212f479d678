"""Reading texts from files, standard input and Hugging Face data sets, one row at a time."""

import functools
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.choices import FORMATS
from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_choice, first_line
from textattack_relitc.tables import attack_logs
from textattack_relitc.tables.archives import PACKED, unpack
from textattack_relitc.tables.columns import has_columns, is_bookkeeping, own_names
from textattack_relitc.tables.decoding import encoding_of
from textattack_relitc.tables.delimited import open_delimited, top_rows
from textattack_relitc.tables.headers import HEADER_SEARCH
from textattack_relitc.tables.json_rows import open_json
from textattack_relitc.tables.metadata import MetadataColumns, class_names
from textattack_relitc.tables.rows import Row
from textattack_relitc.tables.workbooks import open_workbook

_ALIASES = {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "xlsm": "xlsx", "text": "txt"}

Cells = Iterable[Mapping[str, Any]]


class Table:
    """The wanted columns of a source. It is read through once on opening, so that a fault in
    any row stops a run before it starts, and is streamed again for each iteration.
    """

    def __init__(
        self,
        source: str,
        columns: Sequence[str] = (),
        *,
        kind: str | None = None,
        encoding: str | None = None,
        split: str | None = None,
        metadata: MetadataColumns | None = None,
    ) -> None:
        self.name = "Standard input" if source == "-" else source
        self.wanted = list(columns)
        self._metadata = MetadataColumns()
        self._classes: Sequence[str] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._file: tuple[Path, str] | None = None
        self.columns = list(columns)
        try:
            if metadata and metadata.names:
                kind = kind or ("csv" if source == "-" else None)  # plain lines have no columns
                if not columns:  # the usual text column must be found before others join it
                    first: Mapping[str, Any] = next(
                        iter(self._open(source, kind, encoding, split)()), {}
                    )
                    self.columns = list(first)
                self._metadata = metadata
                self.wanted = list(dict.fromkeys([*self.columns, *metadata.names]))
            self._read = self._open(source, kind, encoding, split)
            self.total = sum(1 for _ in self)
        except InputError as error:
            if any(f"has no column {name!r}" in str(error) for name in self._metadata.names):
                raise InputError(str(error).partition(" Name one with")[0]) from error
            raise
        except Exception as error:  # each format's library raises its own
            cause = getattr(error, "strerror", None) or first_line(error)
            raise InputError(f"Cannot read {self.name}: {cause}") from error
        if not self.total:
            raise InputError(f"{self.name} has no rows.")
        self.columns = list(next(iter(self)).fields)
        if not columns and self.columns != ["text"]:
            log.info("Reading the column %s.", " and ".join(map(repr, self.columns)))

    def __iter__(self) -> Iterator[Row]:
        for position, cells in enumerate(self._read()):
            texts = {
                name: self._as_text(cells[name], name, position) for name in self.columns or cells
            }
            yield Row(position, texts, self._metadata.keys(cells, self._classes))

    def _as_text(self, value: Any, name: str, position: int) -> str:
        if isinstance(value, list | dict | bytes):
            raise InputError(
                f"In row {position} of {self.name}, {name!r} is a {type(value).__name__}, "
                "not a text."
            )
        return "" if value is None or value != value else str(value)

    def _open(
        self, source: str, kind: str | None, encoding: str | None, split: str | None
    ) -> Callable[[], Cells]:
        if source.startswith("hf:"):
            return self._dataset(source.removeprefix("hf:"), split)
        path, suffix = self._file = self._file or self._plain_file(source)
        kind = kind or _ALIASES.get(suffix, suffix)
        check_choice(f"format (see --format) of {self.name}:", kind, FORMATS)
        if kind == "parquet":
            return functools.partial(self._parquet, path)
        if kind in ("xlsx", "xls", "ods"):
            return open_workbook(path, self.name, kind, self.wanted)
        encoding = encoding_of(path, self.name, encoding)
        if kind in ("json", "jsonl"):
            return open_json(path, self.name, encoding, self.wanted, split, lines=kind == "jsonl")
        if kind == "txt" and not self.wanted and not self._is_tabbed_table(path, encoding):
            return functools.partial(self._lines, path, encoding)
        likeliest = "\t" if kind == "tsv" else ","
        rows = open_delimited(path, self.name, encoding, self.wanted, likeliest)
        if not attack_logs.is_log(rows.header.names):
            return rows.__iter__
        log.info("%s is a log of TextAttack's, and is read without its [[ ]] marks.", self.name)
        return lambda: ({k: attack_logs.unmarked(v) for k, v in row.items()} for row in rows)

    def _plain_file(self, source: str) -> tuple[Path, str]:
        """A file that is not packed and can be read many times, and the suffix of its format."""
        path = Path(source)
        if source == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            opened = sys.stdin.fileno() if source == "-" else source
            path = self._scratch_file()
            with path.open("wb") as copy, open(opened, "rb", closefd=source != "-") as pipe:
                shutil.copyfileobj(pipe, copy)
            return path, "csv" if self.wanted else "txt"
        if path.is_dir():
            raise InputError(f"There is no file {source}. It is a folder.")
        if not path.is_file():
            raise InputError(
                f"There is no file {source}. For a Hugging Face data set, write hf:NAME."
            )
        if path.suffix.lower() in PACKED:
            path = self._scratch_file()
            source = unpack(Path(source), path)
        return path, Path(source).suffix.lower().lstrip(".")

    def _scratch_file(self) -> Path:
        """It lives as long as the table."""
        self._scratch = tempfile.TemporaryDirectory(prefix="textattack-relitc-")
        return Path(self._scratch.name) / "input"

    def _is_tabbed_table(self, path: Path, encoding: str) -> bool:
        """Spreadsheets save tables with tabs as .txt."""
        return any(
            len(row) > 1 and has_columns(row, ()) and (at == 0 or any(map(is_bookkeeping, row)))
            for at, row in enumerate(top_rows(path, encoding, "\t")[:HEADER_SEARCH])
        )

    def _lines(self, path: Path, encoding: str) -> Cells:
        with path.open(encoding=encoding) as file:
            yield from ({"text": line.removesuffix("\n")} for line in file if line.strip())

    def _parquet(self, path: Path) -> Cells:
        import pyarrow.parquet

        with pyarrow.parquet.ParquetFile(path) as file:
            columns = own_names(self.name, file.schema_arrow.names, self.wanted)
            for batch in file.iter_batches(256, columns=list(columns.values())):
                yield from (
                    {name: row[key] for name, key in columns.items()} for row in batch.to_pylist()
                )

    def _dataset(self, name: str, split: str | None) -> Callable[[], Cells]:
        import datasets

        if any((Path(name) / saved).is_file() for saved in ("state.json", "dataset_dict.json")):
            data = datasets.load_from_disk(name)
        else:
            data = datasets.load_dataset(*name.split(":", 1))
        if isinstance(data, datasets.DatasetDict):
            if split is None and len(data) > 1:
                raise InputError(f"Choose a split of {name} with --split: {', '.join(data)}.")
            check_choice("split", split or next(iter(data)), list(data))
            data = data[split or next(iter(data))]
        columns = own_names(self.name, data.column_names, self.wanted)
        self._classes = class_names(data, columns.get(self._metadata.label or ""))
        data = data.select_columns(list(columns.values()))
        return lambda: ({name: row[key] for name, key in columns.items()} for row in data)
