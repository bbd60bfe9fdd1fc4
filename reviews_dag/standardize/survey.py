"""A quick look at what a market's files hold, from which `init` drafts a reviews.toml."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from reviews_dag.config import Market
from reviews_dag.standardize.archives import Dump
from reviews_dag.standardize.cleaning.attributes import attribute_pairs
from reviews_dag.standardize.discovery import dump_files
from reviews_dag.standardize.fields import MalformedError, Record
from reviews_dag.standardize.model import Format, Item, Source
from reviews_dag.standardize.options import PortalOptions
from reviews_dag.standardize.recognition import Recogniser
from reviews_dag.standardize.shard import first_batch
from reviews_dag.standardize.syntax.batch import Batch, Events, Malformed, UnreadableError
from reviews_dag.standardize.syntax.detection import tables_of

MIXED_CATALOGUE = "Yelp businesses"


@dataclass
class FileSurvey:
    """`folder` is the portal's sub-folder; `categories` are counted in mixed catalogues only."""

    name: str
    folder: str | None
    format: Format | None = None
    problem: str = "not recognised"
    fields: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)
    categories: Counter[str] = field(default_factory=Counter)


def survey(market: Market) -> list[FileSurvey]:
    """Reads the first records of each file, and all of a Yelp business file."""
    found = []
    for dump in dump_files(market):
        for member in Dump(dump.path, dump.name).members():
            recogniser = Recogniser(Source(member.name, PortalOptions()))
            for name, events in tables_of(member, recogniser, encoding=None):
                found.append(file := FileSurvey(name, dump.portal))
                try:
                    _look_at(file, events, recogniser)
                except UnreadableError as error:
                    file.problem = str(error)
    return found


def _look_at(file: FileSurvey, events: Events, recogniser: Recogniser) -> None:
    if (first := first_batch(events)[1]) is None:
        return
    file.fields = [".".join(path) for path in first.fields.values()]
    file.format = format = recogniser.recognise(first.fields)
    if format and format.portal is None and format.find_columns:
        columns = format.columns_in(first.fields, recogniser.source)
        file.roles = {role: ".".join(paths[0]) for role, paths in columns.items() if paths}
    if format and format.name == MIXED_CATALOGUE:
        for batch in chain([first], events):
            if not isinstance(batch, Malformed):
                file.categories.update(_categories(batch, format, recogniser.source))


def _categories(batch: Batch, format: Format, source: Source) -> list[str]:
    found = []
    for values in batch.records:
        with suppress(MalformedError):
            for item in format.read(Record(values), source) if format.read else ():
                if isinstance(item, Item):
                    found += [category for _, category in attribute_pairs(item.category, {})]
    return found
