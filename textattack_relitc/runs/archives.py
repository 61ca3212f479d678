"""Unpacking a compressed file, or an archive of one file."""

import bz2
import gzip
import lzma
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from textattack_relitc.core.errors import InputError


def _zstandard(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(str(path), compression="zstd")


_STREAMS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
}
PACKED = (*_STREAMS, ".zip", ".tar", ".tgz")


def unpack(path: Path, target: Path) -> str:
    """Write what `path` holds to `target`, and return the name that it had before packing."""
    suffix = path.suffix.lower()
    with target.open("wb") as copy:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                name = _only(path, [n for n in zipped.namelist() if not n.endswith("/")])
                shutil.copyfileobj(zipped.open(name), copy)
        elif suffix in (".tar", ".tgz") or path.stem.lower().endswith(".tar"):
            with tarfile.open(path) as tar:
                name = _only(path, [member.name for member in tar if member.isfile()])
                member: Any = tar.extractfile(name)
                shutil.copyfileobj(member, copy)
        else:
            name = path.stem
            with _STREAMS[suffix](path) as stream:
                shutil.copyfileobj(stream, copy)
    # pandas names the file in a .tar.gz after the archive.
    return name.lower().removesuffix(suffix).removesuffix(".tar")


def _only(path: Path, names: Sequence[str]) -> str:
    # macOS packs hidden files of its own beside the user's.
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} files, not one: {', '.join(names[:10]) or 'none'}. "
            "Unpack it, and name the file to read."
        )
    return names[0]
