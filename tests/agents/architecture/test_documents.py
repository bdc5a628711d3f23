import pytest

from agents.code.adr_status import is_retired
from agents.code.documents import adr_folder, adr_number, is_adr, is_architecture_document


@pytest.mark.parametrize(
    "name", ["0007-x.md", "ADR-007-x.md", "adr007.md", "7-x.md", "adr_7.rst", "0007-use-a-template.adoc"]
)
def test_an_adr_is_numbered_as_teams_number_them(name):
    assert adr_number(f"docs/adr/{name}") == 7


@pytest.mark.parametrize(
    "name",
    [
        "2024-01-05-x.md",
        "20240105-x.md",
        "0000-template.md",
        "adr-000-template.md",
        "README.md",
        "0007-x.png",
    ],
)
def test_dates_templates_and_pictures_have_no_number(name):
    assert adr_number(f"docs/adr/{name}") is None


@pytest.mark.parametrize(
    "folder", ["docs/adr", "doc/adr", "docs/decisions", "docs/architecture/decisions", "adr", "Docs/ADRs"]
)
def test_the_adr_folder_is_the_repositorys_own(folder):
    others = ["vendor/x/adr/0001-a.md", "tests/adr/0001-a.md", "src/adr/main.py", "notes/decisions/README.md"]
    assert adr_folder([*others, f"{folder}/0001-a.md"]) == folder
    assert adr_folder(others[:3]) is None


def test_the_whole_repositorys_folder_beats_that_of_one_part():
    part = [f"services/mail/docs/adr/000{n}-a.md" for n in (1, 2, 3)]
    assert adr_folder([*part, "docs/architecture/decisions/0001-a.md"]) == "docs/architecture/decisions"


def test_published_decisions_do_not_make_an_adr_folder():
    assert adr_folder(["docs/records/decisions/DEC-001.md"]) is None


def test_only_adrs_and_architecture_documents_are_read():
    adrs = ["docs/adr/20240105-x.md", "services/mail/adr/0001-x.rst", "docs/decisions/api/use-grpc.md"]
    pages = ["ARCHITECTURE.md", "docs/architecture.adoc", "docs/architecture/storage.md"]
    others = ["docs/adr/README.md", "docs/adr/template.md", "node_modules/x/ARCHITECTURE.md", "README.md"]
    paths = [*adrs, *pages, *others, "prompts/architecture/x.md", "docs/architecture/plan.png"]
    assert [path for path in paths if is_adr(path)] == adrs
    assert [path for path in paths if is_architecture_document(path)] == pages


@pytest.mark.parametrize(
    "status",
    [
        "---\nstatus: superseded by ADR-0005\n---",
        '---\nstatus: "deprecated"\n---',
        "## Status\n\nSuperceded by [5. Kafka](0005-kafka.md)",
        "## Status\n\nAccepted\n\nSuperseded by [5. Kafka](0005-kafka.md)",
        "## Status\n~~Accepted~~ Superseded",
        "## Status: Rejected",
        "## Status\n\n❌ Rejected (2024-03-01)",
        "* Status: rejected",
        "## Status\n\n- 2024-05-24: Accepted\n- 2025-03-03: Superseded by 18",
        "# Queue\n\n**Superseded by [ADR 32](0032-kafka.md).** Kept for its reasons.",
        "**Status:** Accepted, superseded by ADR-9",
        "| Status | Deprecated |",
        "Status\n======\n\nSuperseded",
        ":status: Rejected",
        "== Status\n\nDeprecated",
    ],
)
def test_an_adr_that_no_longer_holds_is_retired(status):
    assert is_retired(f"{status}\n\n## Context\n\nWords.")


@pytest.mark.parametrize(
    "status",
    [
        "## Status\n\nAccepted\n\nSupersedes [2. Cron](0002-cron.md)",
        "## Status\n\nAccepted\n\n## Options\n\nRejected: Kafka",
        "Status\n------\n\nAccepted\n\nRejected\n--------\n\nKafka",
        "## Status\n\nPartially superseded by ADR-9",
        "## Status\n\nAccepted, superseded in part by ADR-9",
        "Status: Accepted (rejected options are below)",
        "Status: Accepted <!-- proposed, rejected, deprecated -->",
        "* Status: proposed | rejected | accepted",
        "An order may be:\n\n```yaml\nstatus: rejected\n```",
        "We rejected Kafka.",
        "Status: Accepted; points 2 and 4 superseded by ADR-9",
        "## Status\n\nAccepted\n\n- Supersedes: none\n- Superseded by: N/A",
        "Superseded by: —",
    ],
)
def test_an_adr_that_only_speaks_of_such_things_is_in_force(status):
    assert not is_retired(f"# Queue\n\n{status}\n")
