"""The `integrate` section of a market in reviews.toml."""

from reviews_dag.section import Section


class IntegrateOptions(Section):
    pass
