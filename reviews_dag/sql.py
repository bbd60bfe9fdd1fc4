"""Quoting for the places where SQL takes no parameters, such as view definitions."""

import glob
from collections.abc import Iterable
from pathlib import Path


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def parquet_scan(files: Iterable[Path]) -> str:
    """A FROM clause over exactly these files, whatever characters their paths hold."""
    paths = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"
