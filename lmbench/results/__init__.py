"""What a results folder holds, and how it is read and written. Imports no numerics."""

from pathlib import Path

DEFAULT_FOLDER = Path("results")
