"""Splink and recordlinkage, set up for two tables of places as their guides advise."""

import logging
import warnings

import duckdb
import pandas as pd
import pyarrow as pa

Blocks = tuple[tuple[str, ...], ...]

# Narrow blocks suit tables that nearly always have a correct postal code or phone, as the
# generated ones do. Broad blocks do not count on that.
NARROW: Blocks = (
    ("phone",),
    ("postal_code", "name_start"),
    ("postal_code", "house"),
    ("name", "city"),
)
BROAD: Blocks = (("phone",), ("city", "name_start"), ("city", "house"))


def link_with_splink(left: pa.Table, right: pa.Table, blocks: Blocks) -> pa.Table:
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="item_id",
        blocking_rules_to_generate_predictions=[block_on(*columns) for columns in blocks],
        comparisons=[
            compare.JaroWinklerAtThresholds("name", [0.95, 0.88, 0.8]).configure(
                term_frequency_adjustments=True
            ),
            compare.JaroWinklerAtThresholds("address", [0.9, 0.8]),
            compare.DistanceInKMAtThresholds("latitude", "longitude", [0.05, 0.2, 1]),
            compare.ExactMatch("phone"),
        ],
        retain_matching_columns=False,
    )
    database = DuckDBAPI()
    tables = [
        database.register(_cleaned(table), dataset_display_name=name)
        for name, table in (("a", left), ("b", right))
    ]
    linker = Linker(tables, settings, log_level=logging.ERROR)
    linker.training.estimate_probability_two_random_records_match([block_on("phone")], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
    for columns in (("phone",), ("name", "city")):
        linker.training.estimate_parameters_using_expectation_maximisation(
            block_on(*columns), estimate_without_term_frequencies=True
        )
    pairs = linker.inference.predict(threshold_match_probability=0.5).as_duckdbpyrelation()
    return _mutual_best(pairs.select("item_id_l, item_id_r, match_weight").df())


def link_with_recordlinkage(left: pa.Table, right: pa.Table, blocks: Blocks) -> pa.Table:
    import recordlinkage

    frames = [_cleaned(table).to_pandas().set_index("item_id") for table in (left, right)]
    index = recordlinkage.Index()
    for columns in blocks:
        index.block(list(columns))
    compare = recordlinkage.Compare()
    for threshold in (0.8, 0.92):
        compare.string("name", "name", method="jarowinkler", threshold=threshold)
    compare.string("address", "address", method="jarowinkler", threshold=0.85)
    compare.exact("phone", "phone")
    compare.geo("latitude", "longitude", "latitude", "longitude", method="step", offset=0.2)
    with warnings.catch_warnings(action="ignore"):
        vectors = compare.compute(index.index(*frames), *frames)
        classifier = recordlinkage.ECMClassifier()
        classifier.fit(vectors)
        scores = classifier.prob(vectors)
    return _mutual_best(scores[scores > 0.5].rename_axis(["left", "right"]).reset_index())


def _cleaned(places: pa.Table) -> pa.Table:
    query = r"""
        SELECT *, left(name, 3) AS name_start,
            nullif(regexp_extract(address, '^\d+'), '') AS house
        FROM (
            SELECT item_id, city, latitude, longitude, lower(address) AS address,
                regexp_replace(lower(strip_accents(name)), '^the |[^a-z0-9 ]', '', 'g') AS name,
                left(postal_code, 5) AS postal_code, regexp_replace(phone, '\D', '', 'g') AS phone
            FROM places
        )"""
    with duckdb.connect() as db:
        db.register("places", places)
        return db.sql(query).to_arrow_table()


def _mutual_best(pairs: pd.DataFrame) -> pa.Table:
    pairs = pairs.set_axis(["left_id", "right_id", "score"], axis=1)
    pairs = pairs.sort_values("score", ascending=False)
    return pa.Table.from_pandas(pairs[~pairs.duplicated("left_id") & ~pairs.duplicated("right_id")])
