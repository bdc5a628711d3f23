import re
import tomllib
from pathlib import Path

import pytest

from bot.settings import Config
from evals.reference import page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == page() + "\n", "Run make docs."


def test_the_sample_configurations_are_valid():
    manual = "".join(path.read_text("utf-8") for path in PAGES)
    samples = re.findall(r"```toml\n(.*?)```", manual, re.S)
    assert samples
    for sample in samples:
        assert Config.model_validate(tomllib.loads(sample)).projects, sample


def prose(path):
    return re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.S)


def anchors(path):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, source):
    file, _, anchor = link.partition("#")
    target = source.parent / file if file else source
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings_that_exist(path):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(path))
    assert [link for link in links if not resolves(link, path)] == []


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    assert [path.name for path in (ROOT / "docs").glob("*.md") if f"(docs/{path.name})" not in readme] == []


def test_pages_that_the_code_and_its_samples_mention_exist():
    files = [
        *ROOT.glob("bot/**/*.py"),
        *ROOT.glob("deploy/*"),
        *ROOT.glob("examples/*"),
    ]
    mentioned = {name for path in files for name in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8"))}
    assert mentioned
    assert [name for name in mentioned if not (ROOT / name).exists()] == []
