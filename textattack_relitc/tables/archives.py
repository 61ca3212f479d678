"""Unpacking a compressed file, or an archive of one file."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from textattack_relitc.core.errors import InputError

PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")


def unpack(path: Path, target: Path) -> str:
    """Write what `path` holds to `target`, and return the name that it had before packing."""
    with path.open("rb") as file, target.open("wb") as copy, _opened(path, file) as (name, content):
        shutil.copyfileobj(content, copy)
    # pandas names the file in a .tar.gz after the archive.
    return name.lower().removesuffix(path.suffix.lower()).removesuffix(".tar")


@contextlib.contextmanager
def _opened(path: Path, file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    import fsspec
    import pyarrow

    name = path.name.lower()
    if name.endswith(".zst"):  # for which fsspec would need a further package
        yield name, pyarrow.input_stream(file, compression="zstd")
    elif not (name.endswith((".zip", ".tgz")) or ".tar" in Path(name).suffixes[-2:]):
        yield name, fsspec.compression.compr[fsspec.utils.infer_compression(name)](file, mode="rb")
    else:
        archive = fsspec.filesystem("zip" if name.endswith(".zip") else "tar", fo=file)
        # macOS packs hidden files of its own beside the user's.
        names = [own for own in archive.find("") if not PurePosixPath(own).name.startswith(".")]
        if len(names) != 1:
            raise InputError(
                f"{path} holds {len(names)} files, not one: {', '.join(names[:10]) or 'none'}. "
                "Unpack it, and name the file to read."
            )
        yield names[0], archive.open(names[0])
