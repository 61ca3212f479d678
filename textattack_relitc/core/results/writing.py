"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def write_whole(path: str | Path, content: str | bytes, encoding: str = "utf-8") -> Path:
    data = content if isinstance(content, bytes) else content.encode(encoding, "backslashreplace")
    with replacing(Path(path)) as file:
        file.write(data)
    return Path(path)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. An `OSError` names `path`."""
    try:
        is_device = path.exists() and not path.is_file()
        with path.open("wb") if is_device else _beside(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def mode_of(path: Path) -> int:
    """The permissions for a new file that will hold the content of `path`."""
    return stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666


@contextlib.contextmanager
def _beside(path: Path) -> Iterator[BinaryIO]:
    """Not even while it is written can more people read the new file than could read the old."""
    old = path.stat() if path.exists() else None
    if old and not os.access(path, os.W_OK):  # renaming would get round its protection
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    mode = 0o600 if old else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            _inherit(partial, old)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _inherit(path: Path, old: os.stat_result) -> None:
    mode, new = stat.S_IMODE(old.st_mode), path.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        for owner in (-1, old.st_uid):  # anyone may try the group, and only root the owner
            with contextlib.suppress(OSError):
                os.chown(path, owner, old.st_gid)
        if path.stat().st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG
    os.chmod(path, mode)
