"""Picks the extractor that a market's options and edits call for."""

import duckdb

from reviews_dag.aspects.extraction import Extractor
from reviews_dag.aspects.named_extractors import named_extractor
from reviews_dag.aspects.propagation.learning import Propagated
from reviews_dag.aspects.tables import FINETUNED_EXTRACTOR, PROPAGATED_TERMS
from reviews_dag.build import Build
from reviews_dag.domains import Domain


def market_domain(build: Build) -> Domain:
    domain: Domain = build.db.sql("SELECT domain FROM profile").fetchall()[0][0]
    return domain


def market_extractor(build: Build) -> Extractor:
    """For a step that declares `EXTRACTOR_INPUTS` and `EXTRACTOR_OPTIONS` of `steps`."""
    finetuned = build.source(FINETUNED_EXTRACTOR.name)
    return named_extractor(build.market.aspects.extractor, finetuned, read_propagated(build.db))


def read_propagated(db: duckdb.DuckDBPyConnection) -> Propagated:
    terms = db.table(PROPAGATED_TERMS.name).order("term")
    return Propagated(
        dict(terms.filter("role = 'target'").select("term, reviews").fetchall()),
        dict(terms.filter("role = 'opinion'").select("term, score").fetchall()),
    )
