"""The `aspects` section of a market in reviews.toml."""

from reviews_dag.section import Section


class AspectsOptions(Section):
    pass
