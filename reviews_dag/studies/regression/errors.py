"""The one way in which a regression declines to give a result."""

from collections.abc import Sequence


class NotEstimableError(Exception):
    """The data do not determine the model. The message says why, in words for the report."""

    def __init__(self, reason: str, terms: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.terms = tuple(terms)
