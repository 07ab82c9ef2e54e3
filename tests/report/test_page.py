"""The page in a real browser."""

import io
import re

import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from lmbench.report.render.page.html import to_html
from tests.report.synthetic import ladder, program, sweep

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DATASETS = ["<b>x", *(f"table{number:02}" for number in range(1, 28))]
FINALS = {
    **{("ce/sgd", lr): 0.7 + lr for lr in (0.1, 0.001, 0.01)},
    ("hinge/lm", None): 0.9,
}
PLAN = "# <b>mine</b>\nseeds: 2\n"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    records = [
        record
        for dataset in DATASETS
        for (entrant, lr), final in FINALS.items()
        for record in ladder(
            entrant,
            {2: [final - 0.2] * 2, 10: [final - 0.01, final + 0.01]},
            took=1,
            dataset=dataset,
            settings={"lr": lr},
        )
    ]
    report = sweep(folder, records, [], plan_file="plan.yaml", plan_text=PLAN)
    (folder / "report.html").write_text(to_html(report), "utf-8")
    chromium = program("chromium")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser, (folder / "report.html").as_uri()
        browser.close()


@pytest.fixture
def page(opened):
    browser, address = opened
    page, errors = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.on("pageerror", errors.append)
    page.goto(address)
    yield page
    page.close()
    assert not errors


def go(page, name):
    page.locator("nav").get_by_text(name, exact=True).click()
    page.locator("nav [aria-current]", has_text=name).wait_for()


def shown(page, query):
    return page.locator(f"section:not([hidden]) {query}")


def test_the_overall_answer_comes_first_and_then_one_data_set_at_a_time(page):
    assert shown(page, "h2").all_inner_texts() == ["The answer"]
    assert "on 28 data sets, after 10 s, hinge/lm leads" in shown(page, ".answer").inner_text()
    assert page.locator("nav a").all_inner_texts()[-28:] == DATASETS
    go(page, "<b>x")
    assert shown(page, "h2").all_inner_texts() == ["<b>x"]
    assert "--dataset '<b>x'" in shown(page, ".save").inner_text()
    assert not re.search("NaN|Infinity|undefined", shown(page, ".charts").inner_html())
    assert page.locator("b").count() == 0
    go(page, "To reproduce it")
    assert shown(page, ".plan").text_content() == PLAN


def test_pointing_at_a_point_shows_its_time_and_its_score_with_the_spread(page):
    go(page, "table01")
    shown(page, "figure").first.locator(".curve").last.locator("circle").last.hover()
    expected = "ce/sgd lr=0.001\nCPU seconds: 10\ntest accuracy, %: 70.1 ± 1.41"
    assert page.locator("#tip").inner_text() == expected


def test_hiding_a_curve_fades_no_other_and_one_can_be_shown_alone(page):
    go(page, "table01")
    curves = shown(page, "figure").first.locator(".curve")
    item = shown(page, ".legend > span").filter(has_text="hinge/lm")
    item.locator(".toggle").click()
    item.locator(".only").hover()
    assert (curves.count(), shown(page, ".faded").count()) == (3, 0)
    item.locator(".only").click()
    assert curves.count() == 1
    shown(page, ".every").click()
    assert curves.count() == 4


def test_filters_say_when_they_leave_nothing(page):
    page.select_option("[name=loss]", "hinge")
    ranked = shown(page, "[data-name=ranks] > .grid")
    assert ranked.locator("tbody tr:visible td:first-child").all_inner_texts() == ["hinge/lm"]
    page.select_option("[name=optimizer]", "sgd")
    assert "No entrant in this table matches" in ranked.inner_text()
    assert "No curve is left" in shown(page, ".charts").inner_text()


def test_settings_and_numbers_sort_by_value(page):
    table = shown(page, "[data-name=ranks] > .grid")
    names = table.locator("td:first-child")
    rising = [f"ce/sgd lr={lr}" for lr in (0.001, 0.01, 0.1)] + ["hinge/lm"]
    table.get_by_role("button", name="entrant").click()
    assert names.all_inner_texts() == rising
    table.get_by_role("button", name="mean rank").click()
    assert names.all_inner_texts() == rising[::-1]


def test_the_header_and_the_first_column_stay_in_view(page):
    page.set_viewport_size({"width": 900, "height": 200})
    go(page, "Tables across data sets")
    grid = shown(page, "[data-name=accuracy] .grid")
    assert (
        min(grid.evaluate("g => { g.scrollTo(900, 900); return [g.scrollLeft, g.scrollTop] }")) > 50
    )
    box = grid.bounding_box()
    assert grid.locator("th").last.bounding_box()["y"] == pytest.approx(box["y"], abs=1)
    assert grid.locator("td:first-child").last.bounding_box()["x"] == pytest.approx(box["x"], abs=1)


def printed_pages(page):
    return [one.extract_text() for one in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]


def test_on_paper_a_wide_table_keeps_every_column(page):
    go(page, "Tables across data sets")
    text = "\n".join(printed_pages(page))
    accuracy = text[: text.index("Test accuracy")]
    assert all(name in accuracy for name in DATASETS)
    assert accuracy.count("90.00 ± 1.41") == len(DATASETS)
    assert page.locator(".part").count() == 0


def test_on_paper_a_chart_stays_with_its_title(page):
    go(page, "table01")
    # Wherever the page ends.
    for shift in (150, 330, 510):
        shown(page, "h2").evaluate(f"heading => heading.style.paddingTop = '{shift}px'")
        for text in printed_pages(page):
            titles = re.findall("Final score by|Sensitivity to lr|Learning by", text)
            assert len(titles) == text.count("test accuracy, %") - text.count("lr test accuracy")
