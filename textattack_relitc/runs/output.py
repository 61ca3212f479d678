"""Results files that survive a kill or a full disk."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType

from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.results.records import Record, holds_records, is_cut_off, parse_record
from textattack_relitc.core.results.writing import mode_of, replacing
from textattack_relitc.tables.archives import PACKED

_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".html", ".htm", *PACKED)


_OF_A_MODEL = ("*config*.json", "*token*.json", "vocab.json", "*.index.json", "relitc_*.json")


def input_files(values: Iterable[object]) -> list[Path]:
    """The files that these options name, and in a model's folder those that it is loaded from."""
    files = []
    for value in values:
        if isinstance(value, list | tuple | dict):
            files += input_files(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str | Path) and value != "":
            path = Path("/dev/stdin" if value == "-" else str(value).removeprefix("hf:"))
            if os.path.isdir(path):
                files += [file for pattern in _OF_A_MODEL for file in path.glob(pattern)]
            elif os.path.isfile(path):
                files.append(path)
    return files


def check_results_name(path: Path, resume: bool) -> None:
    """Refuse a name that promises another format, unless a run under it is already begun."""
    if path.suffix.lower() in _OTHER_FORMATS and not (resume and holds_records(path)):
        raise InputError(
            f"Results are JSON Lines, so the output's name should end in .jsonl, not {path.suffix}."
            " `textattack-relitc report OUT.jsonl --output FILE` then makes a .csv or an .html."
        )


def check_output(
    path: Path, may_exist: bool, *, inputs: list[Path], remedy: str = "--overwrite replaces it"
) -> None:
    """Refuse, before any work, an output that cannot or must not be written."""
    if path.is_dir():
        raise InputError(f"The output {path} is a folder.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise InputError(f"The output {path} is also an input.")
    if path.is_file() and path.stat().st_size and not may_exist:
        raise InputError(f"{path} already exists: {remedy}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"No permission to write {path}.")


class _Lines:
    """A file that grows by whole lines only, and does not change until the first is written."""

    def __init__(self, path: Path, mode: int = 0o666) -> None:
        self.path, self.mode = path, mode
        self.is_file = path.is_file() or not path.exists()  # as opposed to a pipe or a device
        self.kept = 0  # bytes of whole records to keep
        self._descriptor: int | None = None

    def read(self) -> Iterator[Record]:
        """The whole records, which are then kept."""
        self.kept = 0
        if not self.path.is_file():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                where = f"Line {number} of {self.path}"
                if is_cut_off(line):
                    with contextlib.suppress(json.JSONDecodeError, UnicodeError):
                        json.loads(line)
                        parse_record(line, where)  # whole JSON of another kind must not be cut
                    break  # its row is done again
                if line.strip():
                    yield parse_record(line, where)
                self.kept += len(line)

    def append(self, record: Record) -> None:
        line = _line(record)
        try:
            if self._descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self.path, flags, self.mode)
                self._cut_back()
            written = 0
            while written < len(line):
                written += os.write(self._descriptor, line[written:])
            if self.is_file:
                os.fsync(self._descriptor)
        except OSError:
            self._cut_back()
            raise
        self.kept += len(line)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = None

    def _cut_back(self) -> None:
        if self.is_file and self._descriptor is not None:
            os.ftruncate(self._descriptor, self.kept)


class ResultsFile:
    """Takes each record as its row ends, and is whole whenever the run is killed.

    A row that is done again goes to a journal beside the file. When the last such row is done, a
    copy of the file with those rows in their places replaces it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        real = path.resolve() if path.is_file() else path
        self._main = _Lines(real)
        self._journal = _Lines(real.with_name(f".{real.name}.redone"), mode_of(real))
        self._last = -1  # the index of the last stored record
        self._must_merge = False

    def __enter__(self) -> "ResultsFile":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if isinstance(error, KeyboardInterrupt) and self._main.is_file and self._main.kept:
            error.args = (f"The finished rows are kept in {self.path}; --resume carries on.",)
        try:
            if self._must_merge:
                self._merge()
        finally:
            self._main.close()
            self._journal.close()

    def stored(self) -> Iterator[Record]:
        """The records already there. Once all are read, `write` keeps them."""
        for record in self._current():
            self._last = record.index
            yield record
        self._must_merge = self._last >= 0 and self._journal.kept > 0

    def write(self, record: Record) -> None:
        try:
            if record.index <= self._last:
                self._journal.append(record)
                self._must_merge = True
                return
            if self._must_merge:
                self._merge()
            elif self._main.is_file and not self._main.kept:
                self._journal.path.unlink(missing_ok=True)  # of the file that this one replaces
            self._main.append(record)
        except OSError as error:
            self._must_merge = False
            raise RunError(
                f"Cannot write {self.path}: {error.strerror}. "
                "The finished rows are kept; --resume carries on."
            ) from error

    def clear(self) -> None:
        """For a run with no rows, whose file must not keep those of an earlier one."""
        if self._main.is_file:
            self._main.path.write_bytes(b"")

    def _current(self) -> Iterator[Record]:
        redone = {record.index: record for record in self._journal.read()}
        for record in self._main.read():
            yield redone.get(record.index, record) if record.status == "error" else record

    def _merge(self) -> None:
        self._must_merge = False
        self._journal.close()
        with replacing(self._main.path) as copy:
            copy.writelines(map(_line, self._current()))
        self._main.kept = self._main.path.stat().st_size
        self._journal.path.unlink()


def _line(record: Record) -> bytes:
    return (json.dumps(record.to_dict()) + "\n").encode()
