import click

from benchmarks.studies.regressions import dynamics, ordered, probit
from benchmarks.studies.rules import rules

click.Group(commands=[ordered, probit, dynamics, rules])()
