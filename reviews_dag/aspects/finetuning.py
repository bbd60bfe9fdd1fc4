"""The step that fine-tunes an encoder on the user's aspect labels."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from reviews_dag.aspects.edit_files import aspect_label_files, chosen_encoder
from reviews_dag.aspects.extractors import market_domain
from reviews_dag.aspects.tables import FINETUNED_EXTRACTOR, FINETUNING_METRICS
from reviews_dag.build import Build
from reviews_dag.domains import Domain

if TYPE_CHECKING:
    from reviews_dag.aspects.training.finetune import Verdict


def finetune_extractor(build: Build) -> None:
    files = aspect_label_files(build.edits)
    if not files or build.market.aspects.extractor != "neural":
        return
    encoder, folder = chosen_encoder(build.edits), build.folder(FINETUNED_EXTRACTOR)
    verdict = finetune_on_files(files, market_domain(build), encoder, folder, build.market.seed)
    rows: list[dict[str, object]] = [
        {"stage": "aspects", "model": model, "metric": f"{measure}_f1", "value": percent / 100}
        for model, scores in (("shipped", verdict.shipped), ("finetuned", verdict.adapted))
        for measure, percent in scores.items()
    ]
    build.write(FINETUNING_METRICS, [row | {"sample_size": verdict.held_out} for row in rows])
    build.note(describe_verdict(verdict, encoder))


def finetune_on_files(
    files: Iterable[Path], domain: Domain, encoder: str, folder: Path, seed: int = 0
) -> "Verdict":
    from reviews_dag.aspects.training.finetune import finetune
    from reviews_dag.aspects.training.user_labels import read_labels

    labels = [sentence for file in files for sentence in read_labels(file, domain)]
    return finetune(labels, encoder, folder, seed)


def describe_verdict(verdict: "Verdict", encoder: str) -> str:
    outcome = "replaces it" if verdict.adopted else "is not kept"
    return (
        f"On {verdict.held_out} held-out texts the shipped model has a mean F1 of "
        f"{verdict.shipped_score:.1f}. Fine-tuned, {Path(encoder).name} has "
        f"{verdict.adapted_score:.1f} and {outcome}."
    )
