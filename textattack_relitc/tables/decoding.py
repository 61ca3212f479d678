"""The encoding of a text file."""

import codecs
from pathlib import Path

import charset_normalizer

from textattack_relitc.core.environment import log
from textattack_relitc.core.errors import InputError

# Nearly any bytes pass for UTF-16 with no byte-order mark, so only zero bytes admit it.
_WITH_ZERO_BYTES = ["utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
_WITHOUT = ["utf_16", "cp1252"]
_ADVICE = "Name its encoding with --encoding, or save it as UTF-8."
_BLOCK = 1 << 20


def encoding_of(path: Path, name: str, stated: str | None = None) -> str:
    """The stated encoding or UTF-8, if the whole file reads in it; else an announced guess."""
    try:
        encoding = codecs.lookup(stated or "utf-8").name
    except LookupError as error:
        raise InputError(f"Unknown encoding {stated!r}.") from error
    if (fault := _fault(path, encoding, allow_zeros=bool(stated))) is None:
        return "utf-8-sig" if encoding == "utf-8" else encoding
    if stated:
        raise InputError(f"{name} is not valid {stated}: {fault}.")
    content = path.read_bytes()
    guess = charset_normalizer.from_bytes(
        content, cp_isolation=_WITH_ZERO_BYTES if 0 in content else _WITHOUT, threshold=0.5
    ).best()
    if guess is None or "\0" in str(guess):
        raise InputError(f"{name} is not UTF-8 text: {fault}. {_ADVICE}")
    if not guess.bom:
        log.warning(
            "%s is not UTF-8 (%s), and is read as %s. If that is wrong: %s",
            name,
            fault,
            guess.encoding.replace("cp", "Windows-"),
            _ADVICE,
        )
    return guess.encoding


def _fault(path: Path, encoding: str, allow_zeros: bool) -> str | None:
    """Where the file first fails to be text in this encoding."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as file:
        try:
            while block := file.read(_BLOCK):
                text, zero, _ = decoder.decode(block).partition("\0")
                line += text.count("\n")
                if zero and not allow_zeros:
                    return f"line {line} has a zero byte"
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            return f"line {line} has the byte 0x{error.object[error.start]:02x}"
        except UnicodeError as error:
            return str(error)
    return None
