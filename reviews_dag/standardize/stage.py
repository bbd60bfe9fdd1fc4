"""The standardize step: brings the shards up to date, and merges them into the tables."""

from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

from reviews_dag.build import Build
from reviews_dag.domains import Domain
from reviews_dag.errors import UserError
from reviews_dag.progress import say
from reviews_dag.sql import literal
from reviews_dag.standardize import messages, tables
from reviews_dag.standardize.fields import key
from reviews_dag.standardize.merge.duplicates import drop_duplicates
from reviews_dag.standardize.merge.filters import filter_by_counts, filter_by_item_and_date
from reviews_dag.standardize.merge.items import merge_items
from reviews_dag.standardize.merge.profile import domain_of, primary_portal
from reviews_dag.standardize.merge.records import count, open_shards
from reviews_dag.standardize.merge.splits import assign_splits
from reviews_dag.standardize.shard import REVIEWS_NOT_UNDERSTOOD
from reviews_dag.standardize.shard_cache import Shard, update_shards

_RESIDENT_MB, _LEAST_QUERY_MB = 600, 256

_ITEMS = """
    FROM merged_items UNION ALL BY NAME
    FROM (SELECT DISTINCT portal, item_id FROM reviews)
    ANTI JOIN merged_items USING (portal, item_id)
    ORDER BY portal, item_id
"""
_ATTRIBUTES = """
    SELECT *, 'source' AS origin
    FROM merged_attributes SEMI JOIN merged_items USING (portal, item_id)
"""
_ASPECT_RATINGS = """
    SELECT portal, review_id, unnest(aspect_ratings, recursive := true) FROM final_reviews
"""
_REJECTS = """
    WITH causes AS NOT MATERIALIZED (
        SELECT record, cause::VARCHAR AS reason, split_part(reason, ':', 1) AS kind FROM dropped
    )
    FROM read_rejects
    UNION ALL BY NAME
    SELECT portal, file, line, kind, reason,
        to_json(struct_pack(review_id, user_id, item_id, rating, reviewed_at, title, text))
            ::VARCHAR AS raw
    FROM read_reviews JOIN causes USING (record) WHERE kind = 'duplicate'
    UNION ALL BY NAME
    SELECT portal, file, line, kind, reason,
        to_json(struct_pack(review_id, item_id))::VARCHAR AS raw
    FROM read_reviews JOIN causes USING (record) WHERE kind = 'filtered'
    UNION ALL BY NAME
    SELECT portal, file, line, kind, reason,
        to_json(struct_pack(item_id, name, address, phone))::VARCHAR AS raw
    FROM read_items JOIN causes USING (record)
"""
_DUMP_FILES = """
    SELECT found_files.*, coalesce(reviews, 0) AS reviews, coalesce(items, 0) AS items,
        coalesce(rejects, 0) AS rejects
    FROM found_files
    LEFT JOIN (SELECT portal, file, count(*) AS reviews FROM kept_reviews GROUP BY ALL)
        USING (portal, file)
    LEFT JOIN (
        SELECT portal, file, count(*) AS items FROM read_items ANTI JOIN dropped USING (record)
        WHERE is_listed GROUP BY ALL
    ) USING (portal, file)
    LEFT JOIN (SELECT portal, file, count(*) AS rejects FROM rejects GROUP BY ALL)
        USING (portal, file)
    ORDER BY portal, file
"""


def standardize(build: Build) -> None:
    shards = update_shards(build)
    folders: dict[str, list[Path]] = defaultdict(list)
    for shard in shards:
        folders[shard.portal].append(shard.folder)
    db, filters = build.db, build.market.filters
    # The reading above leaves Arrow's buffers and the libraries in this process.
    query_mb = max(_LEAST_QUERY_MB, build.market.settings.memory_mb - _RESIDENT_MB)
    db.execute(f"SET memory_limit = '{query_mb}MB'")
    open_shards(db, folders)
    _report_files(build, shards)
    merge_items(db)
    filter_by_item_and_date(db, filters, build.note)
    drop_duplicates(db)
    filter_by_counts(db, filters)
    assign_splits(db, build.market.seed)

    _write_reviews(build)
    build.write(tables.ITEMS, _ITEMS)
    build.write(tables.SOURCE_ATTRIBUTES, _ATTRIBUTES)
    build.write(tables.ASPECT_RATINGS, _ASPECT_RATINGS)
    build.write(tables.REJECTS, _REJECTS)
    _write_dump_files(build, shards)
    _report_records(build)
    _write_profile(build, shards)


def _report_files(build: Build, shards: list[Shard]) -> None:
    files = [file for shard in shards for file in shard.files]
    if not any(file.records for file in files):
        raise UserError(messages.nothing_recognised("No reviews or items were found.", files))
    missed = [file for file in files if file.note == REVIEWS_NOT_UNDERSTOOD]
    if missed and not count(build.db, "read_reviews"):
        raise UserError(messages.nothing_recognised("No reviews were found.", missed))
    for name, options in build.market.portals.items():
        fields = {
            key(f) for s in shards if s.portal == name for file in s.files for f in file.fields
        }
        for role, column in options.columns.items():
            if key(column) not in fields:
                raise UserError(f"No file of {name} has the column {column!r}, given for {role}.")
    for note in messages.file_notes(files):
        build.note(note)


def _write_reviews(build: Build) -> None:
    """Small row groups, and no dictionary of texts, halve the time and memory of the defaults.

    Compressing the texts would save a third of the file, and take three times as long.
    """
    file = build.scratch / "reviews.parquet"
    columns = ", ".join(
        f"{column.name}::{column.type} AS {column.name}" for column in tables.REVIEWS.columns
    )
    build.db.execute(f"""
        COPY (SELECT {columns} FROM final_reviews) TO {literal(file)}
        (ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 1000, WRITE_BLOOM_FILTER false,
            COMPRESSION uncompressed)
    """)
    build.adopt(tables.REVIEWS, [file])


def _write_dump_files(build: Build, shards: list[Shard]) -> None:
    rows = [
        (shard.portal, file.file, file.format, file.records, file.note)
        for shard in shards
        for file in shard.files
    ]
    names = ["portal", "file", "format", "records", "note"]
    build.db.register("found_files", pa.table(list(zip(*rows, strict=True)), names=names))
    build.write(tables.DUMP_FILES, _DUMP_FILES)


def _report_records(build: Build) -> None:
    db = build.db
    reasons = db.sql(
        "SELECT reason, count(*) FROM rejects GROUP BY ALL ORDER BY 2 DESC, 1 LIMIT 6"
    ).fetchall()
    rejected = "; ".join(f"{reason} ({number:,})" for reason, number in reasons)
    reviews, items, rejects = (count(db, table) for table in ("reviews", "items", "rejects"))
    if not items or (not reviews and count(db, "read_reviews")):
        raise UserError(f"No review is left. Records were rejected as follows: {rejected}.")
    kept = f"Kept {reviews:,} reviews and {items:,} items"
    say(f"  {kept}.")
    if not rejects:
        build.finding(f"{kept}; no record was rejected.")
        return
    build.finding(f'{kept}. Records rejected: {rejects:,}, most often as "{reasons[0][0]}".')
    build.note(f"In the table rejects: {rejected}.")


def _write_profile(build: Build, shards: list[Shard]) -> None:
    portal = primary_portal(build.db, build.market)
    by_format: Counter[Domain | None] = Counter()
    for file in (file for shard in shards if shard.portal == portal for file in shard.files):
        by_format[file.domain] += file.records
    domain = build.market.domain or by_format.most_common(1)[0][0] or domain_of(build.db, portal)
    inferred = build.market.domain is None
    how = "inferred; set `domain` in reviews.toml to change it" if inferred else "as configured"
    build.note(f"The domain is {domain} ({how}). The primary portal is {portal}.")
    row = {"domain": domain, "domain_inferred": inferred, "primary_portal": portal}
    build.write(tables.PROFILE, [dict(row)])
