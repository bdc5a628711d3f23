"""The page of chains. What needs a browser runs in real Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.cli.terminal import service_for
from bot.features.export import chains
from bot.features.export.chains import chains_of
from bot.features.export.page import write_page

MARKUP = '</script><img src=x onerror="document.title=1"> & $title'


@pytest.fixture
def found(past, engine):
    first, second = past.meeting("Export sync"), past.meeting(MARKUP, day=11)
    past.ship(past.ticket(past.requirement(first, "Be quick."), "TASK-1", "Done", done=True), 7, "merged")
    past.ticket(past.requirement(first, "Keep a log."), "TASK-2", "Done", done=True)
    past.adr(past.decision(first), "ADR-0001")
    past.requirement(second, MARKUP)
    past.place(past.ticket(past.requirement(second, "Use CSV.")), "TASK-3", "javascript:alert(1)", "To Do")
    past.requirement(second, "Use JSON.", type="constraint", supersedes="REQ-004")
    return chains_of(service_for(engine, "C1"))


def test_each_box_and_gap_is_in_its_column(found):
    drawn = {
        chain.head.id: [(box.column, box.gap.value if box.gap else box.name) for box in chain.boxes[1:]]
        for chain in found.chains
    }
    assert drawn == {
        "REQ-001": [
            ("Approved", "REQ-001"),
            ("Ticket or ADR", "TASK-1"),
            ("Pull request", "acme/api#7"),
            ("Merged", "Merged"),
        ],
        "REQ-002": [
            ("Approved", "REQ-002"),
            ("Ticket or ADR", "TASK-2"),
            ("Pull request", "done with nothing merged"),
        ],
        "DEC-001": [("Approved", "DEC-001"), ("Ticket or ADR", "ADR-0001")],
        "REQ-003": [("Approved", "REQ-003"), ("Ticket or ADR", "no ticket")],
        "REQ-005": [("Approved", "REQ-005")],
        "TKT-003": [("Approved", "REQ-004"), ("Ticket or ADR", "TASK-3"), ("Ticket or ADR", "stale")],
    }


def test_a_project_with_too_many_keeps_the_latest_and_says_so(found, engine, monkeypatch):
    monkeypatch.setattr(chains, "MOST_CHAINS", 1)
    monkeypatch.setattr(chains, "_BATCH", 1)
    latest = chains_of(service_for(engine, "C1"))
    assert (found.whole, latest.whole) == (True, False)
    assert {chain.head.meeting.id for chain in latest.chains} == {"MTG-002"}


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Fails the test if the page throws, logs anything, or asks for anything but itself."""
    faults, file = [], tmp_path / "chains.html"

    def show(found, **how):
        with file.open("w", encoding="utf-8") as out:
            write_page(found, out)
        tab = browser.new_page(**how)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: faults.append(line.text))
        tab.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
        tab.goto(file.as_uri())
        return tab

    yield show
    assert faults == []


def shown(tab):
    return sorted(tab.locator("article:not([hidden])").evaluate_all("all => all.map(one => one.id)"))


def test_the_filters_combine_and_text_stays_text(found, show):
    tab = show(found)
    expect(tab.locator("#REQ-003")).to_contain_text(MARKUP)
    assert (tab.title(), tab.locator("img").count()) == ("app: from quote to merge", 0)
    assert all(link.get_attribute("href").startswith("https://") for link in tab.locator("a").all())

    tab.get_by_label("Gap").select_option("any gap")
    assert shown(tab) == ["REQ-002", "REQ-003", "TKT-003"]
    tab.get_by_label("Meeting").select_option("MTG-001")
    assert (shown(tab), tab.locator("output").inner_text()) == (["REQ-002"], "1 of 6 chains")
    tab.get_by_label("Search").fill("ana QUICK")
    expect(tab.get_by_text("No chain matches.")).to_be_visible()
    tab.get_by_label("Gap").select_option("")
    assert shown(tab) == ["REQ-001"]
    tab.get_by_role("button", name="Clear").click()
    expect(tab.locator("output")).to_have_text("6 chains")


def test_it_fits_a_phone_and_reads_with_no_script(found, show):
    tab = show(found, viewport={"width": 340, "height": 700}, java_script_enabled=False)
    expect(tab.get_by_text("REQ-003 has no ticket.")).to_be_visible()
    expect(tab.locator("form")).to_be_hidden()
    assert tab.evaluate("document.documentElement.scrollWidth") == 340


@pytest.mark.long
def test_it_is_usable_with_thousands_of_chains(found, show):
    tab = show(replace(found, chains=[chain for _ in range(400) for chain in found.chains]))
    tab.get_by_label("Gap").select_option("no ticket")
    expect(tab.locator("output")).to_have_text("400 of 2400 chains")
