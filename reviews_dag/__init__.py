"""From raw review dumps to linked items, aspect sentiments, recommendations and a report.

The names in `__all__` are the public interface. Each loads on first use, and none needs Dagster.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviews_dag.advice.fitting import fit_advisor
    from reviews_dag.api import Results, extract_aspects, link_items, open_workspace
    from reviews_dag.errors import UserError
    from reviews_dag.pipeline import run

__all__ = [
    "Results",
    "UserError",
    "extract_aspects",
    "fit_advisor",
    "link_items",
    "open_workspace",
    "run",
]

_MODULES = {"fit_advisor": "advice.fitting", "UserError": "errors", "run": "pipeline"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)
