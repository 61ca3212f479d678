"""Reading texts from files, standard input and Hugging Face data sets, one row at a time."""

import functools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError, check_choice, first_line
from textattack_relitc.runs.columns import find_header, match, no_such_column
from textattack_relitc.runs.decoding import encoding_of
from textattack_relitc.runs.delimited import Delimited
from textattack_relitc.runs.rows import Row

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "txt")
_ALIASES = {
    "tab": "tsv",
    "json": "jsonl",
    "ndjson": "jsonl",
    "pq": "parquet",
    "xlsm": "xlsx",
    "text": "txt",
}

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
    ) -> None:
        self.name = "Standard input" if source == "-" else source
        self.wanted = list(columns)
        try:
            self._read = self._open(source, kind, encoding, split)
            self.total = sum(1 for _ in self)
        except InputError:
            raise
        except Exception as error:  # zipfile, openpyxl, pyarrow and datasets each raise their own
            cause = getattr(error, "strerror", None) or first_line(error)
            raise InputError(f"Cannot read {self.name}: {cause}") from error
        if not self.total:
            raise InputError(f"{self.name} has no rows.")
        self.columns = list(next(iter(self)).fields)
        if not columns and self.columns != ["text"]:
            log.info("Reading the column %s.", " and ".join(map(repr, self.columns)))

    def __iter__(self) -> Iterator[Row]:
        for position, cells in enumerate(self._read()):
            yield Row(
                position,
                {name: self._as_text(value, name, position) for name, value in cells.items()},
            )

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
        path = Path(source)
        if source == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            kind = kind or ("csv" if self.wanted else "txt")
            path = self._spool(source, kind)
        if not path.is_file():
            hint = (
                "It is a folder."
                if path.is_dir()
                else "For a Hugging Face data set, write hf:NAME."
            )
            raise InputError(f"There is no file {source}. {hint}")
        suffix = path.suffix.lower().lstrip(".")
        kind = kind or _ALIASES.get(suffix, suffix)
        check_choice(f"format (see --format) of {self.name}:", kind, FORMATS)
        if kind == "parquet":
            return functools.partial(self._parquet, path)
        if kind == "xlsx":
            return self._workbook(path)
        encoding = encoding_of(path, encoding)
        if kind == "jsonl":
            return functools.partial(self._json_lines, path, encoding)
        if kind == "txt" and not self.wanted and not self._is_tabbed_table(path, encoding):
            return functools.partial(self._lines, path, encoding)
        return Delimited(path, self.name, encoding, self.wanted).__iter__

    def _spool(self, source: str, kind: str) -> Path:
        """A pipe reads only once, so it is copied to a file that lives as long as the table."""
        self._scratch = tempfile.TemporaryDirectory(prefix="textattack-relitc-")
        path = Path(self._scratch.name) / f"input.{kind}"
        with (
            path.open("wb") as copy,
            open(
                sys.stdin.fileno() if source == "-" else source, "rb", closefd=source != "-"
            ) as pipe,
        ):
            shutil.copyfileobj(pipe, copy)
        return path

    def _positions(self, names: Sequence[str]) -> dict[str, str]:
        """From each wanted column to the source's own name for it."""
        if not (found := match(names, self.wanted)):
            raise no_such_column(self.name, names, self.wanted)
        return {name: names[position] for name, position in found.items()}

    def _is_tabbed_table(self, path: Path, encoding: str) -> bool:
        """Spreadsheets save tables with tabs as .txt."""
        with path.open(encoding=encoding) as file:
            cells = file.readline().split("\t")
        return len(cells) > 1 and match(cells, ()) is not None

    def _lines(self, path: Path, encoding: str) -> Cells:
        with path.open(encoding=encoding) as file:
            yield from ({"text": line.removesuffix("\n")} for line in file if line.strip())

    def _json_lines(self, path: Path, encoding: str) -> Cells:
        columns = None
        for number, row in self._json_values(path, encoding):
            if isinstance(row, str):
                row = {"text": row}
            if not isinstance(row, dict):
                raise InputError(f"Row {number} of {self.name} is not a JSON object.")
            columns = columns or self._positions(list(row))
            if missing := [key for key in columns.values() if key not in row]:
                raise InputError(f"Row {number} of {self.name} has no key {missing[0]!r}.")
            yield {name: row[key] for name, key in columns.items()}

    def _json_values(self, path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
        with path.open(encoding=encoding) as file:
            is_array = file.read(256).lstrip().startswith("[")
            file.seek(0)
            for number, line in enumerate([file.read()] if is_array else file, start=1):
                try:
                    values = (
                        json.loads(line) if is_array else [json.loads(line)] if line.strip() else []
                    )
                except json.JSONDecodeError as error:
                    where = (
                        f"Line {number + error.lineno - 1 if is_array else number} of {self.name}"
                    )
                    raise InputError(f"{where} is not JSON: {error.msg}.") from error
                yield from enumerate(values, start=number)

    def _parquet(self, path: Path) -> Cells:
        import pyarrow.parquet

        with pyarrow.parquet.ParquetFile(path) as file:
            columns = self._positions(file.schema_arrow.names)
            for batch in file.iter_batches(256, columns=list(columns.values())):
                yield from (
                    {name: row[key] for name, key in columns.items()} for row in batch.to_pylist()
                )

    def _workbook(self, path: Path) -> Callable[[], Cells]:
        import openpyxl

        def rows(title: str | None = None) -> Iterator[Any]:
            with path.open("rb") as file:
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                if title is None:
                    yield from (sheet.title for sheet in book.worksheets)
                    return
                book[title].reset_dimensions()  # some programs store wrong ones
                for row in book[title].iter_rows(values_only=True):
                    yield ["" if value is None else str(value) for value in row]

        titles = list(rows())
        found = next(((t, h) for t in titles if (h := find_header(rows(t), self.wanted))), None)
        if found is None:
            raise no_such_column(self.name, next(rows(titles[0]), []), self.wanted)
        title, header = found
        if len(titles) > 1:
            log.warning("%s has %d sheets; only %r is read.", self.name, len(titles), title)
        return lambda: (
            {name: row[at] if at < len(row) else "" for name, at in header.columns.items()}
            for index, row in enumerate(rows(title))
            if index > header.row and any(map(str.strip, row))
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
        columns = self._positions(data.column_names)
        data = data.select_columns(list(columns.values()))
        return lambda: ({name: row[key] for name, key in columns.items()} for row in data)
