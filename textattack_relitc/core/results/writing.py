"""Writing a file whole or not at all."""

import os
from pathlib import Path


def write_whole(path: str | Path, content: str, encoding: str = "utf-8") -> Path:
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(content.encode(encoding, "backslashreplace"))
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    return path
