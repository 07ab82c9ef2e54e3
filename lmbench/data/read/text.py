"""A text file as blocks of whole lines in UTF-8."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

import charset_normalizer

from lmbench.errors import InputError

ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp1251"]
TOP_CHARACTERS = 2_000_000
# Characters parsed at once, when a file is read whole and when it is read piece by piece.
BLOCK, PIECE = 32_000_000, 4_000_000


@dataclass(frozen=True)
class Text:
    path: Path
    encoding: str

    @cached_property
    def top(self) -> str:
        """Enough of the start to tell the format and the layout."""
        return next(self.blocks(TOP_CHARACTERS), b"").decode()

    def blocks(self, size: int, skipped_lines: int = 0) -> Iterator[bytes]:
        """Every line ends in a line feed. Byte-order marks and padding NULs are left out."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                for _ in range(skipped_lines):
                    file.readline()
                while block := file.read(size) + file.readline():
                    block = block.replace("\ufeff", "").replace("\0", "")
                    yield (block if block.endswith("\n") else block + "\n").encode()
        except LookupError as error:
            raise InputError(f"Unknown encoding {self.encoding!r}. Try utf-8 or cp1252.") from error
        except UnicodeError as error:
            raise InputError(
                f"This is not text in {self.encoding}. Name its encoding with --encoding."
            ) from error


def find_encoding(path: Path) -> str:
    # The library expects prose, and takes a table's symbols for a sign of misreading. With one
    # short chunk it most often keeps to valid UTF-8. Above this threshold it does so less, and
    # below it more Cyrillic is rejected.
    sample = _first_lines_beyond_ascii(path)
    match = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=120, threshold=0.16, cp_isolation=ENCODINGS
    ).best()
    return match.encoding if match else "cp1252"


def _first_lines_beyond_ascii(path: Path) -> bytes:
    """A part of the file, which may be too large to hold."""
    with path.open("rb") as file:
        lines = next(filterfalse(bytes.isascii, file), b"") + file.read(2048) + file.readline()
    return lines + b"\0" * (len(lines) % 2)  # UTF-16's line feed has two bytes
