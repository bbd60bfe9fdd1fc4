import shutil

import pytest
from playwright.sync_api import expect

from reviews_dag.report import scorecards
from reviews_dag.storage.snapshot import Snapshot

MARKUP = '</script><!-- notice --><img src=x onerror="window.ran=1"><b id="planted">\\ ([&amp;\''


@pytest.fixture
def laptop_page(laptops):
    return laptops / "workspace" / "report" / "laptops" / "index.html"


def test_the_index_leads_to_a_report_that_fits_a_phone_with_every_chart_drawn(laptops, visit):
    page = visit(laptops / "workspace" / "report" / "index.html", width=360)
    expect(page.locator(".markets")).to_contain_text("Synthetic data")
    page.get_by_role("link", name="Laptops").click()
    expect(page.locator("#users .offers")).to_be_visible()
    expect(page.locator(".chart:not(.drawn)")).to_have_count(0)
    assert page.locator(".chart svg").count() == page.locator(".chart").count() > 4
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.locator("nav .synthetic")).to_be_in_viewport()


def test_the_keyboard_finds_a_scorecard_and_picks_a_user(laptops, laptop_page, visit):
    with Snapshot(laptops / "workspace") as market:
        [(name, reviews)] = market.db.sql("""
            SELECT name, count(*) FROM reviews JOIN items USING (item_id)
            GROUP BY name ORDER BY 2, 1 LIMIT 1""").fetchall()
    page = visit(laptop_page)
    page.get_by_role("link", name="Item scorecards").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type(" ".join(reversed(name.upper().split()[:3])))
    expect(page.locator("#search-status")).to_have_text("1 item found.")
    page.keyboard.press("Enter")
    expect(page.locator("#scorecard")).to_be_focused()
    expect(page.locator("#scorecard h3")).to_have_text(name)
    expect(page.locator("#scorecard")).to_contain_text(f"from {reviews} ratings")

    before = page.locator("#offers").inner_text()
    page.locator("#user").press("End")
    expect(page.locator("#offers")).not_to_have_text(before, use_inner_text=True)
    offer = page.locator("#offers h3 a").first
    offer.press("Enter")
    expect(page.locator("#scorecard h3")).to_have_text(offer.inner_text())


def test_markup_in_names_and_reviews_stays_text(report_of, small_market, visit):
    page = visit(report_of(small_market([MARKUP], text=MARKUP)))
    expect(page.locator(".chart:not(.drawn)")).to_have_count(0)
    expect(page.locator("#scorecard h3")).to_have_text(MARKUP)
    expect(page.locator("#scorecard .fix mark")).to_have_text([MARKUP, "cold"])
    expect(page.locator("#offers mark")).to_have_text([MARKUP, "cold"])
    expect(page.locator(".pair tbody tr").first.locator("td")).to_have_text([MARKUP, MARKUP])
    page.locator("#search").fill("script")
    expect(page.locator("#matches li")).to_contain_text(MARKUP)
    page.locator("#models .chart .mark-symbol.role-mark path").hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("<img src=x")
    expect(page.locator("#planted, img")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_scorecards_past_the_first_shard_load_from_beside_the_page(
    report_of, small_market, visit, monkeypatch
):
    monkeypatch.setattr(scorecards, "SHARD_ITEMS", 2)
    file = report_of(small_market(["First", "Second", "Café Joe's", "Joe's Diner", None]))
    page = visit(file, address="#item=i4")
    expect(page.locator("#scorecard h3")).to_have_text("Item i4")
    page.locator("#search").fill("joes")
    expect(page.locator("#matches li")).to_contain_text(["Joe's Diner", "Café Joe's"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#scorecard h3")).to_have_text("Café Joe's")

    shutil.rmtree(next(file.parent.glob("items-*")))
    alone = visit(file, missing_files=True)
    alone.locator("#search").fill("second")
    expect(alone.locator("#search-status")).to_contain_text("1 item found. Only 2 items searched.")


def test_a_market_of_items_alone_gets_a_page_that_says_what_it_lacks(report_of, visit):
    page = visit(report_of({"items": [{"portal": "yelp", "item_id": "a"}]}))
    expect(page.locator("#items")).to_contain_text("No item has a rating")
    expect(page.locator("#users")).to_contain_text("There are none to show")
    expect(page.locator("body")).not_to_contain_text("ynthetic", use_inner_text=True)
