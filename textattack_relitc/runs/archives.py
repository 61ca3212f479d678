"""Unpacking a compressed file, or an archive of one file."""

import shutil
from pathlib import Path, PurePosixPath
from typing import IO, Any

from textattack_relitc.core.errors import InputError

PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz")


def unpack(path: Path, target: Path) -> str:
    """Write what `path` holds to `target`, and return the name that it had before packing."""
    with path.open("rb") as file, target.open("wb") as copy:
        name, content = _opened(path, file)
        shutil.copyfileobj(content, copy)
    # pandas names the file in a .tar.gz after the archive.
    return name.lower().removesuffix(path.suffix.lower()).removesuffix(".tar")


def _opened(path: Path, file: IO[bytes]) -> tuple[str, Any]:
    import fsspec
    import pyarrow

    name = path.name.lower()
    if name.endswith(".zst"):  # for which fsspec would need a further package
        return name, pyarrow.input_stream(file, compression="zstd")
    if not (name.endswith((".zip", ".tgz")) or ".tar" in Path(name).suffixes[-2:]):
        return name, fsspec.compression.compr[fsspec.utils.infer_compression(name)](file, mode="rb")
    archive = fsspec.filesystem("zip" if name.endswith(".zip") else "tar", fo=file)
    # macOS packs hidden files of its own beside the user's.
    names = [own for own in archive.find("") if not PurePosixPath(own).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} files, not one: {', '.join(names[:10]) or 'none'}. "
            "Unpack it, and name the file to read."
        )
    return names[0], archive.open(names[0])
