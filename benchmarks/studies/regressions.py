"""The ordered models against statsmodels, and at the sizes of the papers, on generated ratings."""

import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd
from statsmodels.miscmodels.ordinal_model import OrderedModel

from benchmarks.measure import measure
from reviews_dag.build import Build
from reviews_dag.config import Market
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.views import connect
from reviews_dag.studies.dynamics.step import study_dynamics
from reviews_dag.studies.regression.likelihood import Integers, Link
from reviews_dag.studies.regression.ordered import fit_ordered
from reviews_dag.studies.stars.explanation import explain_stars
from reviews_dag.studies.steps import DYNAMICS
from reviews_dag.synthetic.market import SyntheticMarket
from reviews_dag.synthetic.tables import market_tables


@click.command()
@click.option("--rows", multiple=True, default=(15_000, 150_000, 1_500_000))
@click.option("--link", type=click.Choice(["logit", "probit"]), default="logit")
def ordered(rows: tuple[int, ...], link: Link) -> None:
    """Six terms, as in `qltm`, with standard errors, against statsmodels' BFGS."""
    for size in rows:
        stars, terms = _ratings(size)
        with measure() as ours:
            fit = fit_ordered(stars, dict(terms), link=link)
        with measure() as theirs:
            peer = OrderedModel(stars, terms, distr=link).fit(method="bfgs", gtol=1e-6, disp=False)
        estimates = max(abs(fit.coefficients[t].estimate - peer.params[t]) for t in terms)
        errors = max(abs(fit.coefficients[t].std_error - peer.bse[t]) for t in terms)
        click.echo(
            f"{size:,} rows: ours {ours}; statsmodels {theirs}; "
            f"{theirs.cpu_seconds / ours.cpu_seconds:.0f}x; largest differences: estimates "
            f"{estimates:.0e}, errors {errors:.0e}, "
            f"log-likelihood {fit.log_likelihood - peer.llf:.0e}"
        )


@click.command()
@click.option("--rows", multiple=True, default=(50_000, 500_000))
def probit(rows: tuple[int, ...]) -> None:
    """The generalized probit with the paper's 21 variables, and the four fits for the shares."""
    for size in rows:
        random = np.random.default_rng(0)
        groups = {
            "aspects": random.choice([-1.0, 0, 1], (6, size), p=[0.2, 0.5, 0.3]),
            "contexts": random.choice([-1.0, 0, 1], (5, size), p=[0.02, 0.93, 0.05]),
            "traits": random.standard_t(5, (5, size)),
            "characteristics": 1.0 * (random.random((5, size)) < 0.3),
        }
        values = np.vstack(list(groups.values()))
        # Noise that grows with one variable makes the curves cross, which is the costly case.
        noise = random.normal(size=size) * np.exp(0.2 * groups["traits"][0])
        latent = np.linspace(0.8, 0, len(values)) @ values + noise
        stars = 1 + np.searchsorted(np.quantile(latent, [0.2, 0.4, 0.6, 0.8]), latent)
        named = {
            group: {f"{group}{number}": row for number, row in enumerate(variables)}
            for group, variables in groups.items()
        }
        with measure() as cost:
            found = explain_stars(stars, named, random.integers(10_000, size=size))
        click.echo(f"{size:,} reviews, five fits: {cost}; constrained: {found.fit.constrained}")


@click.command()
@click.option("--rows", multiple=True, default=(150_000, 1_500_000))
def dynamics(rows: tuple[int, ...]) -> None:
    """The whole study of rating dynamics, with default options."""
    for size in rows:
        generated = SyntheticMarket(size // 200, size // 8, size, small_talk=0)
        tables, market = market_tables(generated, text=False), Market(name="generated")
        with tempfile.TemporaryDirectory() as name, connect(market.settings) as db:
            for table in DYNAMICS.inputs:
                db.register(table, getattr(tables, table))
            folder, manifest = Path(name), Manifest(market=market.name)
            build = Build(DYNAMICS, market, db, folder, folder, folder, folder, manifest)
            with measure() as cost:
                study_dynamics(build)
        click.echo(f"{size:,} reviews: {cost}")


def _ratings(size: int) -> tuple[Integers, pd.DataFrame]:
    random = np.random.default_rng(0)
    time = random.uniform(size=size)
    order = time * random.exponential(size=size)
    terms = pd.DataFrame({"time": time, "order": order})
    terms[["revavg_u", "revavg_i"]] = random.normal(size=(size, 2))
    terms = (terms - terms.mean()) / terms.std()
    terms = terms.assign(time2=terms["time"] ** 2, order2=terms["order"] ** 2)
    latent = terms @ [-0.02, -0.04, 0.45, 0.67, 0.02, 0.02] + random.logistic(size=size)
    return 1 + np.searchsorted([-2.8, -1.8, -0.7, 0.9], latent), terms
