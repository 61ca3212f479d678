"""Finding out how a text file is encoded."""

import codecs
import itertools
from pathlib import Path

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BLOCK = 1 << 20


def encoding_of(path: Path, stated: str | None = None) -> str:
    """An encoding in which the whole file reads. A guess is always announced."""
    with path.open("rb") as file:
        start = file.read(_BLOCK)
    certain = stated or next((name for mark, name in _MARKS if start.startswith(mark)), None)
    if certain is None and 4 * start.count(0) > len(start):
        certain = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    if certain is None and 0 in start:
        raise InputError(f"{path} is not a text file: it holds zero bytes.")
    try:
        problem = _undecodable(path, certain or "utf-8")
    except LookupError as error:
        raise InputError(f"Unknown encoding {stated!r}.") from error
    if problem is None:
        return "utf-8-sig" if codecs.lookup(certain or "utf-8").name == "utf-8" else str(certain)
    if certain:
        raise InputError(f"{path} is not valid {certain}: {problem}.")
    return _guess(path, start, problem)


def _undecodable(path: Path, encoding: str) -> str | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as file:
        try:
            while block := file.read(_BLOCK):
                line += decoder.decode(block).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            return f"line {line} has the byte 0x{error.object[error.start]:02x}"
        except UnicodeError as error:
            return str(error)
    return None


def _guess(path: Path, start: bytes, problem: str) -> str:
    advice = "Name its encoding with --encoding, or save it as UTF-8."
    lenient = start.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    if sum(not character.isascii() for character in lenient) > 2 * broken:
        raise InputError(f"{path} is mostly UTF-8, but {problem}. Repair that line.")
    # Western text has accented letters one or two at a time; other scripts come in long runs.
    runs = [
        len(list(run)) for high, run in itertools.groupby(start, lambda byte: byte > 127) if high
    ]
    if sum(runs) <= 1.5 * len(runs) and _undecodable(path, "cp1252") is None:
        log.warning(
            "%s is not UTF-8 (%s), and is read as Windows-1252. If that is wrong: %s",
            path,
            problem,
            advice,
        )
        return "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(start).best()
    hint = f" It may be {best.encoding}." if best else ""
    raise InputError(f"{path} is not UTF-8: {problem}.{hint} {advice}")
