"""Commands that belong to the studies."""

from pathlib import Path

import click

from reviews_dag.errors import UserError

_TRAIT_COLUMNS = ("cext", "cneu", "cagr", "ccon", "copn")
_MIN_ESSAYS = 100


@click.command("train-personality")
@click.argument("essays", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("model", type=click.Path(dir_okay=False, path_type=Path))
def train_personality_command(essays: Path, model: Path) -> None:
    """Rebuild the Big Five model, and print its cross-validated accuracy.

    ESSAYS is a table with the columns TEXT, cEXT, cNEU, cAGR, cCON and cOPN (y or n), as in
    Pennebaker and King's set. MODEL is the Parquet file to write.
    """
    from reviews_dag.standardize.user_table import read_user_table
    from reviews_dag.storage.atomic import atomic_path
    from reviews_dag.studies.stars.personality import TRAITS, train_personality

    if model.suffix != ".parquet":
        raise UserError(f"The model is a Parquet file, so {model} must end in .parquet.")
    rows = read_user_table(essays, required=("text", *_TRAIT_COLUMNS)).to_pandas().fillna("")
    if len(rows) < _MIN_ESSAYS:
        raise UserError(f"{essays} has {len(rows)} essays; at least {_MIN_ESSAYS} are needed.")
    labels = {}
    for trait, column in zip(TRAITS, _TRAIT_COLUMNS, strict=True):
        answers = rows[column].str.strip().str.lower()
        if set(answers) != {"y", "n"}:
            raise UserError(f"The column {column} of {essays} must hold y and n, and nothing else.")
        labels[trait] = (answers == "y").to_numpy()
    trained = train_personality(rows["text"].tolist(), labels)
    with atomic_path(model) as draft:
        trained.save(draft)
    click.echo("trait,accuracy,majority_share")
    for trait in TRAITS:
        click.echo(f"{trait},{trained.accuracy[trait]:.3f},{trained.majority_share[trait]:.3f}")


COMMANDS = [train_personality_command]
