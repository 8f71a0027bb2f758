"""The report in a browser: a user's graph, a paper and a failed run, all with text that looks like markup."""

import csv
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from workflow_runner import needs, snakemake

pytestmark = needs(shutil.which("chromium"), "Chromium")

MARKUP = "</script><img src=x onerror=window.ran=1>"
CLUB = nx.karate_club_graph()
IDS = [f'"{MARKUP}', "007", *(f"n{node}" for node in range(2, 34))]
NAMES = [f"Mr. Hi {MARKUP}", "Zoë Müller", "蛋白", *(f"Member {node}" for node in range(3, 34))]
LABELS = {"Mr. Hi": MARKUP, "Officer": "軍官"}
METHOD = "<i>p #1?"
BROKEN = {MARKUP: {"command": "false {output}"}}
SHARES = [tenths / 10 for tenths in range(1, 10)]  # the widest tables that the papers have
STUDIES = {
    "own": {
        "title": MARKUP,
        "datasets": ["BlogCatalog"],
        "methods": {METHOD: {"method": "prone", "dim": 4}},
        "tasks": [
            {"task": "classification", "methods": [METHOD, "wvrn", "random"], "repeats": 3, "folds": 3},
            {"task": "recommendation", "methods": ["adamic_adar"], "repeats": 2},
            "visualization",
        ],
    },
    "paper": {
        "title": MARKUP,
        "datasets": ["BlogCatalog"],
        "methods": {"Majority": {"method": "majority"}},
        "tasks": [{"task": "classification", "train_ratios": SHARES, "published": [{"paper": "deepwalk"}]}],
        "published": [{"paper": "tadw"}],
        "reasons": [{"method": "Majority", "text": MARKUP}, {"paper": "tadw", "text": "Left out."}],
        "claims": [{"text": MARKUP, "better": "Majority", "figure_to_beat": 0.99}],
    },
    "failed": {
        "title": MARKUP,
        "datasets": ["BlogCatalog"],
        "methods": BROKEN,
        "tasks": [
            {"task": "classification", "methods": [MARKUP, "wvrn"], "repeats": 3, "folds": 3},
            {"task": "recommendation", "methods": [MARKUP], "repeats": 1},
            "visualization",
        ],
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a #1 folder")
    tables = {
        "edges": [("source", "target"), *((IDS[u], IDS[v]) for u, v in CLUB.edges)],
        "names": [("id", "name"), *zip(IDS, NAMES, strict=True)],
        "labels": [
            ("id", "label"),
            *((IDS[node], LABELS[club]) for node, club in CLUB.nodes("club") if node != 1),
        ],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    config = {"datasets": {"BlogCatalog": {name: f"{name}.csv" for name in tables}}, "studies": STUDIES}
    output = snakemake(folder, "--keep-going", config=config, succeeds=False)
    assert "Glyph" not in output, "a figure has a box for a character"
    assert all((folder / "results" / study / "report.html").exists() for study in STUDIES), output
    return folder / "results"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, results):
    """Opens a study's page. Afterwards no user's text may have become markup, and nothing may have failed."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request",
        lambda request: re.search("^data:|^blob:|report.html$", request.url) or problems.append(request),
    )

    def open_page(study):
        page.goto((results / study / "report.html").as_uri())
        if study != "paper":
            page.wait_for_selector(".explorer.ready")
        return page

    yield open_page
    assert not problems and page.evaluate("window.ran") is None and not page.locator("[onerror]").count()
    page.close()


def answer(results, name):
    return pd.read_csv(results / f"own/answers/BlogCatalog/{name}.csv", dtype={"node": str})


def panel_list(page, title):
    return page.locator(".panel .list").filter(has=page.locator("h4", has_text=title))


def wait_for_panel(page, name):
    page.wait_for_function(
        "name => document.querySelector('.panel:not([hidden]) h3')?.textContent == name", arg=name
    )


def picture(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate("document.querySelector('canvas').toDataURL()")


@pytest.mark.parametrize("study", STUDIES)
def test_contents_lead_to_every_section_and_every_file_is_linked(visit, results, study):
    page = visit(study)
    assert page.inner_text("h1") == page.title() == MARKUP
    sections = page.eval_on_selector_all("section", "all => all.map(each => '#' + each.id)")
    assert page.eval_on_selector_all("nav a", "all => all.map(each => each.hash)") == sections
    links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(each => each.href)")
    files = {
        path for path in (results / study).rglob("[!.]*.*") if path.name not in ("report.html", "jobs.txt")
    }
    assert {Path(unquote(urlparse(link).path)) for link in links} == files
    assert not re.search(r"\bNone\b|\bnan\b|\bFalse\b|\['|\{'", page.locator("#record").text_content())


@pytest.mark.parametrize("study", STUDIES)
def test_it_fits_a_phone(visit, study):
    page = visit(study)
    page.set_viewport_size({"width": 360, "height": 740})
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("study", STUDIES)
def test_every_table_prints_whole(visit, study):
    page = visit(study)
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = false)")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    printed = "all => all.map(each => each.checkVisibility() && each.getBoundingClientRect().right <= 689)"
    assert page.locator(".scores").count() and all(page.eval_on_selector_all("table, img", printed))


def test_the_first_screen_has_the_advice(visit, results):
    page = visit("own")
    for card, advice in zip(
        page.locator(".card").all(), pd.read_csv(results / "own/advice.csv").itertuples(), strict=True
    ):
        assert advice.verdict in card.get_attribute("class")
        assert all(f"{score:.3f}" in card.inner_text() for score in (advice.score, advice.simple_rule_score))
        assert card.bounding_box()["y"] + card.bounding_box()["height"] < 800


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("muller zoe", [1]),
        ("007", [1]),
        ("蛋", [2]),
        ("onerror", [0]),
        ("n3", [3, 33, 32, 31, 30]),
        (".*", []),
    ],
)
def test_search_by_name_or_id(visit, query, found):
    page = visit("own")
    page.fill(".finder input", query)
    assert page.locator(".matches .node").all_inner_texts() == [NAMES[node] for node in found]
    assert page.inner_text(".status").startswith(f"{len(found)} match")


def test_a_panel_has_the_nodes_answers_and_works_by_keyboard(visit, results):
    page = visit("own")
    page.fill(".finder input", "Zoë")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    wait_for_panel(page, NAMES[1])
    [label] = answer(results, "labels").itertuples()
    shown = panel_list(page, "Predicted label").locator("li > *").all_inner_texts()
    assert shown == [label.label, f"{label.confidence:.0%}".replace("100%", "over 99%"), label.reason]
    expected = {
        "Most similar": answer(results, "neighbours").query("node == '007'")["neighbour_name"].tolist(),
        "Suggested links": answer(results, "new_links").query("node == '007'")["target_name"].tolist(),
    }
    for title, names in expected.items():
        assert names and panel_list(page, title).locator(".node").all_inner_texts() == names
    linked = panel_list(page, "Linked with").locator(".node")
    assert sorted(linked.all_inner_texts()) == sorted(NAMES[node] for node in CLUB[1])

    linked.first.press("Enter")
    wait_for_panel(page, NAMES[0])
    assert panel_list(page, "Known label").locator("li span").inner_text() == MARKUP
    page.click(".panel .back")
    wait_for_panel(page, NAMES[1])
    page.keyboard.press("Escape")
    assert page.locator(".matches").is_visible()


def test_a_name_in_a_table_opens_its_panel(visit):
    page = visit("own")
    page.locator("#communities .node", has_text=NAMES[0]).click()
    wait_for_panel(page, NAMES[0])


def test_a_point_stays_under_the_pointer_when_zooming_and_moves_when_dragged(visit, results):
    page = visit("own")
    page.locator("canvas").scroll_into_view_if_needed()
    whole, box = picture(page), page.locator("canvas").bounding_box()
    points = answer(results, "map")
    point = points.loc[np.hypot(points["x"] - 50, points["y"] - 50).idxmin()]
    x, y = (
        box[axis] + 22 + point[axis] / 100 * (box[size] - 44)
        for axis, size in (("x", "width"), ("y", "height"))
    )
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.mouse.down()
    page.mouse.move(x + 40, y + 30, steps=2)
    page.mouse.up()
    page.mouse.click(x + 40, y + 30)
    wait_for_panel(page, point["name"])

    page.click(".panel .back")
    assert picture(page) != whole
    page.locator("canvas").press("0")
    page.mouse.move(0, 0)
    assert picture(page) == whole
    page.locator("canvas").press("+")
    assert picture(page) != whole


def test_the_legend_filters_and_the_map_can_be_saved(visit, results):
    page = visit("own")

    def saved_colours():
        picture(page)
        with page.expect_download() as download:
            page.click("text=Save as PNG")
        pixels = np.asarray(Image.open(download.value.path()).convert("RGB"), int)[
            :, :-480
        ]  # without the legend
        blue_over_red = pixels[..., 2] - pixels[..., 0]
        return [bool((blue_over_red > 100).any()), bool((blue_over_red < -100).any())]

    assert sorted(page.locator(".legend button span").all_inner_texts()) == sorted(LABELS.values())
    assert saved_colours() == [True, True]
    page.locator(".legend button").first.click()
    assert saved_colours() == [True, False]
    page.select_option(".map select", "Community")
    sizes = answer(results, "communities").groupby("community").size()
    assert page.locator(".legend small").all_inner_texts() == list(map(str, sizes))
    assert "34 nodes, placed from the vectors of <i>p #1? by t-SNE." in page.inner_text(".caption")
    assert (results / "own/figures/map-BlogCatalog.pdf").exists()


def test_scores_start_best_first_and_sort(visit):
    page = visit("own")
    table = page.locator("#scores table").first

    def column(number):
        return table.locator(f"tbody td:nth-child({number})").all_inner_texts()

    assert column(4) == sorted(column(4), reverse=True)
    assert table.locator("tbody tr:first-child td:last-child .winner").count() == 1
    assert table.locator(".control").count() == 2
    table.locator("th button").nth(1).press("Enter")
    table.locator("th button").nth(1).press("Enter")
    assert column(2) == sorted(column(2)) != sorted(column(2), reverse=True)
    table.locator("th button").first.click()
    assert column(1) == [METHOD, "random simple rule", "wvrn simple rule"]


def test_a_papers_cells_filter_and_name_their_source_and_cause(visit, results):
    page, cells = visit("paper"), pd.read_csv(results / "paper/reproduction.csv")
    counts = (
        cells["verdict"].value_counts().reindex(["reproduced", "above", "below", "not_run"], fill_value=0)
    )
    assert page.locator(".verdicts b").all_inner_texts() == list(map(str, counts))
    rows = page.locator(".cells tbody tr:visible")
    assert rows.count() == len(cells) == 28
    page.click(".filter >> text=Differ")
    assert rows.count() == counts["above"] + counts["below"] > 0
    assert all(MARKUP in row and row.startswith("DeepWalk, table 2") for row in rows.all_inner_texts())
    page.click(".filter >> text=Not run")
    assert [row.startswith("TADW (second-hand)") for row in rows.all_inner_texts()] == [True] * 10
    assert page.locator(".claims td").all_inner_texts()[:2] == [MARKUP, "does not hold"]


def test_a_failed_run_claims_only_what_was_scored(visit):
    page = visit("failed")
    assert "Your command failed" in page.inner_text("section:first-of-type")
    assert page.locator(".card h3").all_inner_texts() == ["No advice yet", "Not scored"]
    assert f"There is no score for {MARKUP}" in page.inner_text(".card")
    assert page.locator("#answers h3").all_inner_texts() == ["Predicted labels"]
    assert not page.locator("canvas").count() and "vectors of" not in page.inner_text("main")
    page.fill(".finder input", "Zoë")
    page.keyboard.press("Enter")
    wait_for_panel(page, NAMES[1])
    assert page.locator(".panel h4 > span").all_inner_texts() == ["Predicted label by wvrn", "Linked with"]
