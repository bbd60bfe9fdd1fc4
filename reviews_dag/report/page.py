"""The step that writes one market's report."""

from datetime import UTC, datetime
from functools import cache

from reviews_dag.build import Build
from reviews_dag.report import aspects, links, models, quality, scorecards, studies, users
from reviews_dag.report.outline import headlines, sections
from reviews_dag.report.rendering import render, script_hash, static_file
from reviews_dag.report.rows import rows
from reviews_dag.report.steps import PAGE_FILE, REPORT

_OWN_SCRIPTS = ("elements.js", "charts.js", "scorecard.js", "search.js", "users.js", "menu.js")


def write_report(build: Build) -> None:
    db, options, folder = build.db, build.market.report, build.folder(REPORT)
    outline = sections(build.upstream)
    results = [result for section in outline.values() for result in section.results]
    scripts = [_chart_library(), "\n".join(map(static_file, _OWN_SCRIPTS))]
    cards = scorecards.write_scorecards(db, folder)
    page = render(
        "market.html",
        market=build.market.name,
        synthetic=build.market.synthetic,
        built_at=datetime.now(UTC),
        profile=rows(db, "FROM profile")[0],
        outline=outline,
        headlines=headlines(outline),
        checks=[check for result in results for check in result.checks],
        portals=quality.portals(db),
        reject_reasons=quality.reject_reasons(db),
        quality_charts=quality.charts(db),
        link_counts=links.link_counts(db),
        doubtful_links=links.doubtful_links(db, options.doubtful_links),
        completeness=links.completeness(db),
        conflicts=links.conflicts(db),
        talk=aspects.overview(db),
        model_charts=models.charts(db),
        model_scores=models.all_scores(db),
        estimates=studies.estimates(db),
        adjusted_ratings=studies.adjusted_ratings(db),
        attribute_worth=studies.attribute_worth(db),
        rules=studies.busiest_rules(db),
        cards=cards,
        users=users.sample_users(db, options.sample_users),
        scripts=scripts,
        script_hashes=" ".join(map(script_hash, scripts)),
    )
    (folder / PAGE_FILE).write_text(page, encoding="utf-8")
    build.figure("Item scorecards", cards.items)


@cache
def _chart_library() -> str:
    import vl_convert

    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
