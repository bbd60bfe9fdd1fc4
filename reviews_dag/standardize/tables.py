"""Contracts of the tables that the standardize stage writes."""

from reviews_dag.contracts import Column, Reference, Rule, Table
from reviews_dag.domains import DOMAINS
from reviews_dag.shared_tables import ITEM_ATTRIBUTES

_SIDES = ("train", "test")
_PORTAL = Column("portal", "VARCHAR", "The portal.")
_FILE = Column("file", "VARCHAR", "The file within the market, continued into any archive.")

PROFILE = Table(
    "profile",
    "One row per market, with its domain and primary portal.",
    (
        Column("domain", "VARCHAR", "Picks the aspect vocabulary.", one_of=DOMAINS),
        Column("domain_inferred", "BOOLEAN", "False where reviews.toml names the domain."),
        Column("primary_portal", "VARCHAR", "The portal whose users get recommendations."),
    ),
    rules=(
        Rule(
            "one_row",
            "There is one row, and its primary portal has items.",
            "SELECT count(*) AS profiles FROM profile "
            "WHERE primary_portal IN (SELECT portal FROM items) HAVING count(*) <> 1",
        ),
    ),
)

ITEMS = Table(
    "items",
    "One row per item of a portal. An item that only reviews mention has a bare row.",
    (
        _PORTAL,
        Column("item_id", "VARCHAR", "The portal's own id of the item."),
        Column("name", "VARCHAR", "Its name or title.", nullable=True),
        Column("address", "VARCHAR", "Its street address.", nullable=True),
        Column("postal_code", "VARCHAR", "Its postal code, as the dump has it.", nullable=True),
        Column("phone", "VARCHAR", "Its phone number, as the dump has it.", nullable=True),
        Column("latitude", "DOUBLE", "Degrees north.", nullable=True, between=(-90, 90)),
        Column("longitude", "DOUBLE", "Degrees east.", nullable=True, between=(-180, 180)),
        Column("city", "VARCHAR", "Its city.", nullable=True),
        Column("region", "VARCHAR", "Its state or province.", nullable=True),
        Column("parent_id", "VARCHAR", "Shared by the variants of one product.", nullable=True),
        Column("is_closed", "BOOLEAN", "Whether it has closed for good.", nullable=True),
    ),
    key=("portal", "item_id"),
)

REVIEWS = Table(
    "reviews",
    "One row per rating, with its text if it has one.",
    (
        _PORTAL,
        Column("review_id", "VARCHAR", "The portal's own id, or a hash of item, user and time."),
        Column(
            "user_id",
            "VARCHAR",
            "The portal's own id, or a hash of the author's name, so that namesakes merge.",
            nullable=True,
        ),
        Column("item_id", "VARCHAR", "The item rated."),
        Column("rating", "DOUBLE", "Stars out of 5.", between=(0.5, 5)),
        Column("reviewed_at", "TIMESTAMP", "When it was written, in UTC.", nullable=True),
        Column("title", "VARCHAR", "Its title.", nullable=True),
        Column("text", "VARCHAR", "Its text as the author wrote it.", nullable=True),
        Column("split", "VARCHAR", "Its side of the seeded 80/20 split.", one_of=_SIDES),
        Column(
            "time_split",
            "VARCHAR",
            "Its side of the split that tests on the portal's latest fifth; null without a time.",
            nullable=True,
            one_of=_SIDES,
        ),
        Column(
            "split_group",
            "UBIGINT",
            "A lasting hash that doubtful copies share. Derive further splits from it.",
        ),
    ),
    key=("portal", "review_id"),
    references=(Reference(("portal", "item_id"), "items"),),
)

SOURCE_ATTRIBUTES = ITEM_ATTRIBUTES.part(
    "source_attributes", "One row per item and attribute value that the item's own portal gives."
)

ASPECT_RATINGS = Table(
    "aspect_ratings",
    "One row per rating that a guest gave to one aspect, such as rooms or service.",
    (
        _PORTAL,
        Column("review_id", "VARCHAR", "The review."),
        Column("aspect", "VARCHAR", "The aspect, as the portal names it."),
        Column("rating", "DOUBLE", "Stars out of 5.", between=(0.5, 5)),
    ),
    key=("portal", "review_id", "aspect"),
    references=(Reference(("portal", "review_id"), "reviews"),),
)

REJECTS = Table(
    "rejects",
    "One row per record that was read and not kept, duplicates included.",
    (
        _PORTAL,
        _FILE,
        Column(
            "line",
            "BIGINT",
            "Where the record, or the document around it, starts.",
            between=(1, None),
        ),
        Column("reason", "VARCHAR", "Why it was not kept."),
        Column(
            "raw",
            "VARCHAR",
            "A faulty record as the file has it; a duplicate as cleaned; a filtered one's ids.",
        ),
        Column(
            "kind",
            "VARCHAR",
            "The reason's group.",
            one_of=("malformed", "unrated", "duplicate", "filtered"),
        ),
    ),
    references=(Reference(("portal", "file"), "dump_files"),),
)

DUMP_FILES = Table(
    "dump_files",
    "One row per data file found, in archives too, with what became of its records.",
    (
        _PORTAL,
        _FILE,
        Column("format", "VARCHAR", "What it was recognised as.", nullable=True),
        Column("records", "BIGINT", "Review and item records read.", between=(0, None)),
        Column("reviews", "BIGINT", "Those now in `reviews`.", between=(0, None)),
        Column("items", "BIGINT", "Those now in `items`.", between=(0, None)),
        Column("rejects", "BIGINT", "Those now in `rejects`.", between=(0, None)),
        Column("note", "VARCHAR", "Why it was set aside, or what to know of it.", nullable=True),
    ),
    key=("portal", "file"),
    rules=(
        Rule(
            "row_accounting",
            "Every record read is in its table or in rejects.",
            """
            SELECT portal, file, records AS counted, reviews + items + rejects AS found
            FROM dump_files WHERE records <> reviews + items + rejects
            UNION ALL
            SELECT portal, 'its ' || kind, counted, coalesce(found, 0)
            FROM (
                SELECT portal, unnest(['reviews', 'items', 'rejects']) AS kind,
                    unnest([sum(reviews), sum(items), sum(rejects)]) AS counted
                FROM dump_files GROUP BY portal
            ) LEFT JOIN (
                SELECT portal, 'reviews' AS kind, count(*) AS found FROM reviews GROUP BY portal
                UNION ALL SELECT portal, 'items', count(*) FROM items GROUP BY portal
                UNION ALL SELECT portal, 'rejects', count(*) FROM rejects GROUP BY portal
            ) USING (portal, kind)
            -- Items that only reviews mention have a row but no record.
            WHERE counted > coalesce(found, 0) OR (kind <> 'items' AND counted < found)
            """,
        ),
    ),
)
