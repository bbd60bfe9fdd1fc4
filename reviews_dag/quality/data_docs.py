"""Renders a market's published validations as one page of Great Expectations' Data Docs."""

import json
import re

from reviews_dag.quality.expectations import Validation
from reviews_dag.storage.atomic import write_text
from reviews_dag.storage.manifest import Manifest
from reviews_dag.storage.workspace import MarketFolder, Workspace

VALIDATIONS_FILE = "validations.json"

# The stock page loads scripts, styles and a logo from other hosts; ours contacts nobody.
_EXTERNAL = re.compile(r"<script\b.*?</script>|</?(?:link|img|a)\b[^>]*>", re.DOTALL)
_HEAD = """<head>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 60rem; margin: 0 auto !important; }
nav, footer, .modal, .collapse, [data-toggle=collapse], .col-lg-2 { display: none; }
table { width: 100%; border-collapse: collapse; margin-bottom: 1rem; }
th, td { border-bottom: 1px solid #ddd; padding: .3rem; text-align: left; }
h5 { font-size: 1.1rem; margin: 1.5rem 0 .3rem; }
.fa-check-circle::before { content: "passed"; color: #166534; font-style: normal; }
.fa-times::before { content: "failed"; color: #b91c1c; font-style: normal; }
</style>"""


def publish_data_docs(workspace: Workspace, folder: MarketFolder, manifest: Manifest) -> None:
    page = workspace.data_docs / folder.name / "index.html"
    stamp = f"<!-- version {manifest.version} of {manifest.published_at} -->"
    if page.exists() and page.read_text(encoding="utf-8").endswith(stamp):
        return
    validations = [
        validation
        for result in manifest.steps.values()
        for validation in json.loads((folder.path / result.folder / VALIDATIONS_FILE).read_bytes())
    ]
    html = _EXTERNAL.sub("", _render(manifest, validations)).replace("<head>", _HEAD, 1)
    write_text(page, html + stamp)


def _render(manifest: Manifest, validations: list[Validation]) -> str:
    from great_expectations import RunIdentifier
    from great_expectations.core import ExpectationSuiteValidationResult
    from great_expectations.core.expectation_validation_result import (
        expectationValidationResultSchema,
    )
    from great_expectations.render.renderer import ValidationResultsPageRenderer
    from great_expectations.render.view import DefaultJinjaPageView

    results = [expectationValidationResultSchema.load(item) for item in validations]
    passed = sum(bool(result.success) for result in results)
    combined = ExpectationSuiteValidationResult(
        success=passed == len(results),
        results=results,
        suite_name=manifest.market + (" (synthetic)" if manifest.synthetic else ""),
        statistics={
            "evaluated_expectations": len(results),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(results) - passed,
            "success_percent": 100 * passed / max(len(results), 1),
        },
        meta={"run_id": RunIdentifier(f"version {manifest.version}", manifest.published_at)},
    )
    return str(DefaultJinjaPageView().render(ValidationResultsPageRenderer().render(combined)))
