"""The largest input that is read. Each limit is far above any published dump."""

RECORD_BYTES = 64 * 2**20
# In the fields that are read. Elsewhere the parsers give up at about a thousand levels.
RECORD_DEPTH = 64
ARCHIVE_DEPTH = 10
ARCHIVE_MEMBERS = 1_000_000
EXPANSION_RATIO = 200
# Parquet stores a repeated value once, so it packs tighter than an archive.
PARQUET_EXPANSION_RATIO = 1000
EXPANSION_ALLOWANCE_BYTES = 64 * 2**20
MALFORMED_SHARE = 0.2

RECORD_TOO_LARGE = f"a record is larger than the limit of {RECORD_BYTES >> 20} MB"
RECORD_TOO_DEEP = f"nested deeper than the limit of {RECORD_DEPTH} levels"
