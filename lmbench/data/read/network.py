"""Fetches one file, and checks it against its checksum."""

from pathlib import Path

import pooch
import requests

from lmbench.errors import DataUnavailable

SILENCE_SECONDS = 20.0  # how long a server may say nothing


def fetch(
    address: str, checksum: str | None, folder: Path, params: dict[str, str] | None = None
) -> Path:
    download = pooch.HTTPDownloader(timeout=SILENCE_SECONDS, chunk_size=1 << 16, params=params)
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")  # it would announce the name of a temporary file
    try:
        return Path(pooch.retrieve(address, checksum, "download", folder, downloader=download))
    except requests.RequestException as error:
        raise unreachable(address, error) from error
    except ValueError as error:
        raise DataUnavailable(f"{address} arrived with the wrong checksum.") from error
    finally:
        logger.setLevel(level)


def unreachable(address: str, error: requests.RequestException) -> DataUnavailable:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        reason = f"no answer in {SILENCE_SECONDS:g} s"
    elif error.response is not None:
        reason = f"status {error.response.status_code}"
    else:
        reason = type(error).__name__
    return DataUnavailable(f"Can't download from {address} ({reason}).")
