"""Failures that the user can act on; commands print them without a traceback."""

import os


class UserError(Exception):
    """Bad input or configuration. The message names the cause and, where it can, the fix."""


class CheckFailedError(UserError):
    """An output broke its contract, so it was not published."""


def wants_traceback() -> bool:
    return bool(os.environ.get("REVIEWS_DAG_TRACEBACK"))
