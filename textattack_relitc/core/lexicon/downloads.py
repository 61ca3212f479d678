"""Word lists that are downloaded once, into the cache."""

from pathlib import Path

import pooch

from textattack_relitc.core.environment import cache_folder, offline


def download(url: str, sha256: str) -> Path:
    """Raises OSError if the file cannot be had, or is not the one with that checksum."""

    def refuse(*_: object) -> None:
        raise OSError("TEXTATTACK_RELITC_OFFLINE is set")

    pooch.get_logger().setLevel("WARNING")
    downloader = refuse if offline() else pooch.HTTPDownloader(timeout=20)
    name = url.rpartition("/")[2]
    try:
        return Path(pooch.retrieve(url, sha256, name, cache_folder(), downloader=downloader))
    except ValueError as error:  # a wrong checksum
        raise OSError(str(error)) from error
