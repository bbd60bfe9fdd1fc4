"""The `studies` section of a market in reviews.toml."""

from reviews_dag.section import Section


class StudiesOptions(Section):
    pass
