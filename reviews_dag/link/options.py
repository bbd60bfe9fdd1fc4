"""The `link` section of a market in reviews.toml."""

from typing import Literal

from pydantic import Field

from reviews_dag.section import Section

Method = Literal["default", "ensemble", "rule"]


class LinkOptions(Section):
    method: Method = Field(
        default="default",
        description="What fills `links`: the default model, the paper's ensemble self-learning, "
        "or the paper's rule (similar names under 100 m apart).",
    )
    baselines: bool = Field(
        default=True,
        description="Also run the ensemble and the rule, and report them beside `links`.",
    )
