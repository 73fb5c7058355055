"""Tests of the report in the Chromium that is on PATH."""

import shutil

import pytest

import cutline
from cutline.common.formatting import format_count, format_money, format_percent
from test_report import (
    MARKUP,
    run_minimal,
    run_with_constant_score,
    run_with_long_lists,
    run_with_markup_names,
    run_without_test_bads,
)

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="install Chromium, and put it on PATH")

LAPTOP_WIDTH, PHONE_WIDTH = 1280, 375
# A chart is drawn if it has a mark of data with a size, and not only axes.
FIND_EMPTY_CHARTS = """() => [...document.querySelectorAll(".chart")].filter((chart) => {
    const marks = chart.querySelectorAll("[aria-label=line] path, [aria-label=bar] rect, [aria-label=dot] circle");
    const hasSize = [...marks].some((mark) => mark.getBBox().width + mark.getBBox().height > 0);
    return !hasSize || /NaN|undefined/.test(chart.innerHTML);
}).map((chart) => chart.ariaLabel)"""
FIND_OVERFLOW = """() => [...document.querySelectorAll("svg text, h1, p, dd, summary, .scroll")].filter((element) => {
    const box = element.getBoundingClientRect();
    return box.left < 0 || box.right > innerWidth;
}).map((element) => element.textContent)"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(browser):
    """Open a directory's report. Any message, error, dialog or request for another file fails the test."""
    page, problems = browser.new_page(viewport={"width": LAPTOP_WIDTH, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda payload: problems.append(str(payload)))
    page.on("request", lambda request: request.url.endswith("/report.html") or problems.append(request.url))

    def load_report(directory):
        page.goto((directory / "report.html").as_uri())
        return page

    yield load_report
    page.close()
    assert problems == []


def assert_charts_rendered(page):
    for width in (LAPTOP_WIDTH, PHONE_WIDTH):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert page.evaluate(FIND_EMPTY_CHARTS) == []
        assert page.evaluate(FIND_OVERFLOW) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def read_explorer_outputs(page):
    return page.evaluate("Object.fromEntries([...document.querySelectorAll('output')].map((o) => [o.name, o.value]))")


def test_demo_charts_render(open_report, demo_directory):
    page = open_report(demo_directory)
    assert page.locator("section").count() == 17
    assert page.locator(".chart > svg").count() == page.locator(".chart").count() >= 20
    assert_charts_rendered(page)


@pytest.mark.parametrize("run", [run_minimal, run_without_test_bads, run_with_constant_score, run_with_long_lists])
def test_edge_case_charts_render(open_report, run, tmp_path):
    run(tmp_path)
    assert_charts_rendered(open_report(tmp_path))


def test_header_matches_headline_view(open_report, demo_directory):
    page = open_report(demo_directory)
    headline = cutline.query("from headline", folder=demo_directory).iloc[0]
    assert f"model {headline.model} " in page.inner_text("h1")
    assert f"{headline.cutoff:.2%}" in page.inner_text("h1")
    assert page.inner_text("#accept-rate") == f"{headline.accept_rate:.1%}"
    assert page.inner_text("#bad-rate") == f"{headline.bad_rate:.1%}"
    assert page.inner_text("#profit-per-1000") == f"{headline.profit_per_1000:,.0f}"


@pytest.mark.parametrize(("model", "rate"), [("four", 50), ("bureau", 83.4), ("boosting", 100)])
def test_the_explorer_shows_the_nearest_row_of_curves(open_report, demo_directory, model, rate):
    page = open_report(demo_directory)
    page.select_option("[name=model]", model)
    page.fill("[name=rate]", str(rate))
    sql = "from curves where model = ? and split = 'validation' order by abs(accept_rate - ?)"
    row = cutline.query(sql, model, rate / 100, folder=demo_directory).iloc[0]
    categories = ("accepted_goods", "accepted_bads", "rejected_goods", "rejected_bads")
    assert read_explorer_outputs(page) == {
        "accept_rate": format_percent(row.accept_rate),
        "bad_rate": format_percent(row.bad_rate),
        "cutoff": format_percent(row.cutoff, 2),
        "score": f", score {row.cutoff_score:g}" if model == "bureau" else "",
        "profit_per_1000": format_money(row.profit_per_1000),
        **{name: format_count(row[name]) for name in categories},
    }


def test_dragging_past_left_edge_selects_zero_acceptance(open_report, demo_directory):
    page = open_report(demo_directory)
    chart = page.locator(".explorer .chart")
    chart.hover()
    page.mouse.down()
    assert 40 < float(read_explorer_outputs(page)["accept_rate"].rstrip("%")) < 60
    page.mouse.move(5, 400, steps=3)
    assert (
        read_explorer_outputs(page).items() >= {"cutoff": "no one", "bad_rate": "n/a", "profit_per_1000": "0"}.items()
    )


def test_charts_print_as_vectors(open_report, demo_directory):
    page = open_report(demo_directory)
    pdf = page.pdf(prefer_css_page_size=True)
    assert b"/MediaBox [0 0 594.9" in pdf  # A4, in points
    assert b"/Subtype /Image" not in pdf
    assert_charts_rendered(page)


def test_user_supplied_names_are_escaped_in_charts_and_tooltips(open_report, tmp_path):
    run_with_markup_names(tmp_path)
    page = open_report(tmp_path)
    chart = page.locator("#profit .chart > svg")
    chart.scroll_into_view_if_needed()
    mark = chart.locator("[aria-label=dot] circle").last.bounding_box()
    page.mouse.move(mark["x"], mark["y"])
    tooltip = chart.locator("[aria-label=tip] text")
    assert "</script><img" in tooltip.text_content()
    assert f"north{MARKUP}" in " ".join(page.locator("#segments svg title").all_text_contents())
    assert sorted(page.locator("option").all_text_contents()) == [f"l {MARKUP}", f"s {MARKUP}"]
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert_charts_rendered(page)
