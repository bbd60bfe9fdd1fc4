"""The report's sections, and what each step said about its own results."""

from dataclasses import dataclass

from reviews_dag.charts import Chart
from reviews_dag.storage.manifest import Manifest, StepResult

# A section's anchor and its title, in reading order. A study's section is named after its step.
_TITLES = {
    "quality": "Data quality",
    "links": "Links between portals",
    "completeness": "Completeness",
    "aspects": "What reviews talk about",
    "models": "Recommendation quality",
    "stars_study": "What explains the stars",
    "dynamics_study": "How ratings drift",
    "completeness_study": "Which facts are worth having",
    "rules_study": "How the text is read",
}
_SECTION_OF_STAGE = {
    "standardize": "quality",
    "report": "quality",
    "link": "links",
    "integrate": "completeness",
    "aspects": "aspects",
    "train": "models",
    "evaluate": "models",
}
# What a reader cares about most comes first, how the data was prepared last.
_HEADLINE_ORDER = (
    "aspects",
    "stars_study",
    "dynamics_study",
    "models",
    "links",
    "completeness_study",
    "completeness",
    "quality",
)


@dataclass(frozen=True)
class Section:
    """`kept` lists the results that date from older data than the rest of the report."""

    key: str
    title: str
    results: list[StepResult]
    kept: list[StepResult]

    @property
    def is_study(self) -> bool:
        return self.key.endswith("_study")

    @property
    def findings(self) -> list[str]:
        # How well the models did matters more than how they were chosen.
        results = sorted(self.results, key=lambda result: result.stage == "train")
        return [finding for result in results for finding in result.findings]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for result in self.results for note in result.notes))

    @property
    def figures(self) -> dict[str, float | int | str]:
        return {label: value for result in self.results for label, value in result.figures.items()}

    @property
    def charts(self) -> list[Chart]:
        return [chart for result in self.results for chart in result.charts if chart.points]


def sections(manifest: Manifest) -> dict[str, Section]:
    """Every section, in reading order. A step that has none of ours gets one of its own."""
    grouped: dict[str, list[StepResult]] = {key: [] for key in _TITLES}
    for result in manifest.steps.values():
        if "report" not in result.outputs:
            grouped.setdefault(_SECTION_OF_STAGE.get(result.stage, result.step), []).append(result)
    kept = manifest.kept_steps()
    return {
        key: Section(
            key,
            _TITLES.get(key, key.replace("_", " ").capitalize()),
            results,
            [result for result in results if result.step in kept],
        )
        for key, results in grouped.items()
    }


def headlines(outline: dict[str, Section]) -> list[Section]:
    """The sections whose first finding opens the report."""
    return [outline[key] for key in _HEADLINE_ORDER if outline[key].findings]
