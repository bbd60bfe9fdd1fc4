"""The program's entry point: finds the commands and prints failures without a traceback."""

import io
import pkgutil
import sys
from importlib import import_module

import click

from reviews_dag import cli
from reviews_dag.errors import UserError, wants_traceback


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if wants_traceback():
                raise
            if isinstance(error, UserError | OSError):
                raise click.ClickException(str(error)) from error
            raise click.ClickException(
                f"{type(error).__name__}: {error} (REVIEWS_DAG_TRACEBACK=1 shows where)"
            ) from error


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="reviews-dag")
def program() -> None:
    """From raw review dumps to linked items, aspects, recommendations and a report."""


for _module in pkgutil.iter_modules(cli.__path__):
    if _module.name not in ("main", "options"):
        for _command in getattr(import_module(f"{cli.__name__}.{_module.name}"), "COMMANDS", ()):
            program.add_command(_command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    program()
