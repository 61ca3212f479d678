"""Results files that survive a kill or a full disk, and carrying on from one."""

import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

import filelock

from textattack_relitc.core.errors import InputError, RunError
from textattack_relitc.core.results.records import Record, parse_record
from textattack_relitc.runs.rows import Row


def check_output(
    path: Path, may_exist: bool, *, inputs: list[str], remedy: str = "--overwrite replaces it"
) -> None:
    """Refuse, before any work, an output that cannot or must not be written."""
    if path.is_dir():
        raise InputError(f"The output {path} is a folder.")
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in inputs):
        raise InputError(f"The output {path} is also an input.")
    if path.is_file() and path.stat().st_size and not may_exist:
        raise InputError(f"{path} already exists: {remedy}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"No permission to write {path}.")


class ResultsFile:
    """Appends whole lines only. The file does not change until the first new record is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._kept = 0  # bytes of whole records to keep
        self._descriptor: int | None = None
        self._is_file = path.is_file() or not path.exists()  # as opposed to a pipe or a device
        self._lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0)

    def __enter__(self) -> "ResultsFile":
        try:
            if self._is_file:
                self._lock.acquire()
        except filelock.Timeout as error:
            raise InputError(f"Another run is writing {self.path}.") from error
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        if self._is_file:
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def finished(self, rows: Iterator[Row], signature: str) -> Iterator[Record]:
        """The records already there, each checked against the row that it takes from `rows`."""
        if not self.path.is_file():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n") and b'{"format":'.startswith(line[:10]):
                    break  # a record cut off by a kill; its row is done again
                record = parse_record(line, f"Line {number} of {self.path}")
                self._check(record, next(rows, None), signature)
                self._kept += len(line)
                yield record

    def _check(self, record: Record, row: Row | None, signature: str) -> None:
        refusal = f"Cannot resume {self.path}:"
        for was, now in itertools.zip_longest(record.signature.split("|"), signature.split("|")):
            if was != now:
                raise InputError(
                    f"{refusal} it was made with other settings: {was}, and now {now}."
                )
        if row is None:
            raise InputError(f"{refusal} it has more records than this run has rows.")
        if (row.position, row.text) != (record.index, record.text):
            raise InputError(f"{refusal} it was made from other data; row {row.position} differs.")

    def write(self, record: Record) -> None:
        line = (json.dumps(record.to_dict()) + "\n").encode()
        try:
            if self._descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self.path, flags, 0o666)
                self._cut_back()
            written = 0
            while written < len(line):
                written += os.write(self._descriptor, line[written:])
            if self._is_file:
                os.fsync(self._descriptor)
        except OSError as error:
            self._cut_back()
            raise RunError(
                f"Cannot write {self.path}: {error.strerror}. "
                "The finished rows are kept; --resume carries on."
            ) from error
        self._kept += len(line)

    def _cut_back(self) -> None:
        if self._is_file and self._descriptor is not None:
            os.ftruncate(self._descriptor, self._kept)
