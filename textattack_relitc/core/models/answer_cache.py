"""A slow model's answers on disk. Only its owner can read the file, and it holds no text."""

import hashlib
import json
import os
import sqlite3
from typing import Any

from textattack_relitc.core.environment import cache_folder, warn_once


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class AnswerCache:
    """The answers of one model, several for a text that was asked about again.

    With no `name` they last only as long as the object.
    """

    def __init__(self, name: str | None) -> None:
        try:
            self._open(":memory:" if name is None else _private_file(name))
        except (OSError, sqlite3.Error) as error:
            warn_once(f"Answers cannot be cached in {cache_folder()}: {error}")
            self._open(":memory:")

    def _open(self, path: str) -> None:
        self._store = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
        self._store.execute("PRAGMA synchronous = OFF")  # a kill loses nothing even so
        self._store.execute(
            "CREATE TABLE IF NOT EXISTS answers (text, number, answer, PRIMARY KEY (text, number))"
        )

    def get(self, text: object, number: int) -> Any:
        query = "SELECT answer FROM answers WHERE text = ? AND number = ?"
        row = self._store.execute(query, (key_of(text), number)).fetchone()
        return row and json.loads(row[0])

    def put(self, text: object, number: int, answer: Any) -> None:
        row = key_of(text), number, json.dumps(answer)
        self._store.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", row)

    def clear(self) -> None:
        self._store.execute("DELETE FROM answers")
        self._store.execute("VACUUM")


def _private_file(name: str) -> str:
    folder = cache_folder() / "answers"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.close(os.open(path := folder / f"{name[:32]}.sqlite", os.O_CREAT | os.O_RDWR, 0o600))
    return str(path)
