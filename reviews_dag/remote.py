"""Dumps in S3-compatible storage, mirrored into the workspace so that every stage reads files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from reviews_dag.config import Market
from reviews_dag.errors import UserError
from reviews_dag.hashing import files_under, fingerprint
from reviews_dag.progress import track
from reviews_dag.sources import is_remote
from reviews_dag.storage.atomic import atomic_path, remove


class RemoteFile(NamedTuple):
    key: str
    size: int
    stamp: int


def list_remote(location: str) -> dict[str, RemoteFile]:
    """The objects under `s3://bucket/prefix`, by their path below it."""
    bucket, _, prefix = location.removeprefix("s3://").rstrip("/").partition("/")
    found = {}
    with _client(location) as client:
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
            for entry in page.get("Contents", []):
                key = entry["Key"]
                if key.endswith("/") or not PurePosixPath(key).is_relative_to(prefix):
                    continue
                name = PurePosixPath(key).name if key == prefix else key[len(prefix) :].lstrip("/")
                if ".." in PurePosixPath(name).parts:
                    raise UserError(f"{location} holds the key {key!r}, which is no file path.")
                # The stamp becomes the copy's time, by which later steps see that it has changed.
                stamp = int(fingerprint(entry["ETag"])[:7], 16) * 2 + 10**9
                found[name] = RemoteFile(key, entry["Size"], stamp)
    return found


def mirror(market: Market, root: Path) -> Market:
    """Fetch new and changed objects, drop removed ones, and point the market at the copies."""
    copies = {place: root / fingerprint(place) for place in market.locations() if is_remote(place)}
    for place, folder in copies.items():
        _synchronize(place, folder)
    for unused in set(root.glob("*")) - set(copies.values()):
        remove(unused)
    return market.relocated(lambda place: str(copies.get(place, place)))


def _synchronize(location: str, folder: Path) -> None:
    files = {folder / name: file for name, file in list_remote(location).items()}
    if not any(file.size for file in files.values()):
        raise UserError(f"{location} is empty. Nothing was changed.")
    for removed in set(files_under(folder)) - files.keys():
        remove(removed)
    bucket = location.removeprefix("s3://").partition("/")[0]
    with _client(location) as client:
        for path, file in track(files.items(), f"fetching {location}"):
            if not (path.exists() and path.stat().st_mtime == file.stamp):
                with atomic_path(path) as draft:
                    client.download_file(bucket, file.key, str(draft))
                    os.utime(draft, (file.stamp, file.stamp))


@contextmanager
def _client(location: str) -> Iterator[Any]:
    try:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError as error:
        raise UserError(f'{location} needs the S3 extra: pip install ".[s3]"') from error
    # Asking a cloud's metadata service for credentials is for the user to switch on.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    try:
        yield boto3.Session().client("s3")
    except (BotoCoreError, ClientError) as error:
        raise UserError(f"Cannot read {location}: {error}") from error
