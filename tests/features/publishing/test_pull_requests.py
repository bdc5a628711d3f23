from contextlib import contextmanager

import pytest

from agents.knowledge.page_reader import parse
from bot.features.publishing.adr_numbers import Series
from bot.features.publishing.merged import poll
from bot.guards import ledger_write
from tests.support.meeting import AUDITED, ENCRYPTED, POSTGRES, TIMELY
from tests.support.publishing import (
    ADR1,
    DEC1,
    REQ1,
    REQ2,
    REQ3,
    failures,
    hold_meeting,
    poll_merges,
    publication,
)
from tests.support.repos import git
from tests.support.threads import thread


def test_one_labelled_pull_request_grows_and_the_next_has_only_what_is_new(on_github, hub, repository):
    team, trunk = on_github, git(repository.path, "rev-parse", "trunk")
    meeting = hold_meeting(team, [TIMELY, "Tell @everyone. Fixes #1", ENCRYPTED])
    team.approve("REQ-001", "REQ-002")
    (pull,) = hub.pulls
    assert (pull.labels, pull.draft, pull.base) == (["needs-human-review"], False, "trunk")
    assert repository.changes(pull.head) == {REQ1: "A", REQ2: "A"}
    assert git(repository.path, "rev-parse", "trunk") == trunk
    assert f"- Add **REQ-001**: {TIMELY} (approved by Ana Ruiz)" in pull.body
    assert not any(words in pull.title + pull.body for words in ("@everyone", "#1", "Sync"))
    assert publication(meeting).card.points[0] == f"Add REQ-001: {TIMELY}"

    hub.merge(pull.number)
    poll_merges(team)
    assert (len(hub.pulls), team.entry("REQ-001").approval.by) == (1, "ana")
    assert (team.entry("PUB-001").placed.status, publication(meeting).card.points) == ("merged", ())
    team.approve("REQ-003")
    assert repository.changes(hub.pulls[1].head) == {REQ3: "A"}
    assert (team.entry("PUB-001").placed.key, team.entry("PUB-001").placed.status) == ("acme/api#2", None)


def test_a_pull_request_with_everything_withdrawn_is_emptied_and_closed(on_github, hub, repository):
    hold_meeting(on_github, [TIMELY])
    on_github.approve("REQ-001")
    on_github.reject("REQ-001")
    assert [(pull.state, repository.changes(pull.head)) for pull in hub.pulls] == [("closed", {})]
    on_github.decide("REQ-001", "reopened")
    on_github.approve("REQ-001")
    assert repository.changes(hub.pulls[1].head) == {REQ1: "A"}


def test_one_that_people_closed_is_followed_by_another_only_for_something_new(on_github, hub, repository):
    meeting = hold_meeting(on_github, [TIMELY, AUDITED])
    on_github.approve("REQ-001")
    hub.close(1)
    poll_merges(on_github)
    meeting.again("publisher")
    assert (len(hub.pulls), on_github.entry("PUB-001").placed.status) == (1, "closed")
    on_github.approve("REQ-002")
    assert [pull.state for pull in hub.pulls] == ["closed", "open"]
    assert repository.changes(hub.pulls[1].head) == {REQ1: "A", REQ2: "A"}


def test_a_public_repository_gets_nothing_and_a_lost_answer_makes_no_second_pull_request(
    on_github, hub, repository
):
    hub.repos["acme/api"].private = False
    meeting = hold_meeting(on_github, [TIMELY])
    on_github.approve("REQ-001")
    (failure,) = failures(meeting)
    assert "api is public" in failure.says and "meeting_text_in_public" in failure.says
    assert (hub.pulls, repository.branches) == ([], [])

    hub.repos["acme/api"].private = True
    hub.fail("open_pull", "drop_after")
    meeting.again("write")
    assert ([pull.labels for pull in hub.pulls], failures(meeting)) == ([["needs-human-review"]], [])
    assert git(repository.path, "rev-list", "--count", f"trunk..{hub.pulls[0].head}") == "1"


@pytest.mark.long
def test_what_people_do_on_the_branch_is_kept(local, repository):
    meeting = hold_meeting(local, [TIMELY, AUDITED, ENCRYPTED], [POSTGRES])
    local.approve("REQ-001", "REQ-002", "REQ-003")
    (branch,) = repository.branches
    suggestion = repository.edit(REQ1, "60 seconds.", "45 seconds.", branch)
    repository.push({REQ2: None, REQ3: repository.show(REQ3, branch) + "\n## Notes\n\nAsk *Bo*.\n"}, branch)
    for name in ("REQ-001", "REQ-003"):
        meeting.edit(name, type="goal")
        local.approve(name)
    git(repository.path, "merge-base", "--is-ancestor", suggestion, branch)
    assert repository.changes(branch) == {REQ1: "A", REQ3: "A"}
    assert "45 seconds" in parse(repository.show(REQ1, branch)).fields["text"]
    third = parse(repository.show(REQ3, branch))
    assert (third.fields["type"], third.additions) == ("goal", "## Notes\n\nAsk *Bo*.")

    repository.merge(branch, squash=True)
    poll_merges(local)
    (following,) = set(repository.branches) - {branch}
    assert repository.changes(following) == {REQ1: "M"}
    assert meeting.texts("requirement") == [TIMELY.replace("60", "45")]
    assert "REQ-002 is still on record" in publication(meeting).warnings[0]


def test_a_withdrawn_record_is_removed_but_a_merged_adr_is_deprecated(local, repository):
    meeting = hold_meeting(local, [], [POSTGRES])
    local.approve("DEC-001", "ARC-001")
    repository.merge(first := repository.branches[0])
    merged = repository.show(ADR1)
    meeting.forget()
    local.settle()
    assert repository.branches == [first]
    local.reject("ARC-001", "DEC-001")
    (branch,) = set(repository.branches) - {first}
    assert repository.changes(branch) == {ADR1: "M", DEC1: "D"}
    assert repository.show(ADR1, branch) == merged.replace("status: accepted", "status: deprecated")


def test_an_adr_leaves_the_branch_while_it_is_stale(local, repository):
    meeting = hold_meeting(local, [], [POSTGRES])
    local.approve("DEC-001", "ARC-001")
    meeting.edit("DEC-001", text="Use Postgres 16 for the queue.")
    assert repository.changes(repository.branches[0]) == {DEC1: "A"}
    local.approve("DEC-001", "ARC-001")
    assert "Postgres 16" in repository.show(ADR1, repository.branches[0])


def test_an_adr_takes_a_free_number_and_gives_it_up_only_to_the_default_branch(on_github, hub, repository):
    repository.push({"docs/adr/0003-use-go.md": "# Go\n"})
    repository.push({"docs/adr/0004-use-grpc.md": "# gRPC\n"}, "grpc", start="trunk")
    with ledger_write():
        on_github.engine.integrations("C1").hosted_forge("api").open_pull("grpc", "trunk", "gRPC", "")
    hold_meeting(on_github, [], [POSTGRES])
    on_github.approve("DEC-001", "ARC-001")
    ours = "docs/adr/000{}-use-postgres-for-the-queue.md".format
    assert repository.changes(hub.pulls[1].head) == {ours(5): "A", DEC1: "A"}
    repository.push({"docs/adr/0005-use-kafka.md": "# Kafka\n"})
    poll_merges(on_github)
    assert repository.changes(hub.pulls[1].head) == {ours(6): "A", DEC1: "A"}
    assert on_github.entry("ARC-001").placed.key == "ADR-0006"


@pytest.mark.parametrize(
    ("existing", "title", "path"),
    [
        (["docs/records/decisions/DEC-004.md"], "Don't use ../Café!", "docs/decisions/0001-dont-use-cafe.md"),
        (["adr/9-a.md", "adr/template.md"], "キュー", "adr/10-decision.md"),
        (["docs/adrs/adr012.rst"], "Use Go", "docs/adrs/adr013.md"),
        (["docs/adr/README.md"], "word " * 40, f"docs/adr/0001{'-word' * 12}.md"),
    ],
)
def test_an_adr_is_named_as_the_repository_names_its_own(existing, title, path):
    series = Series.among(existing)
    assert series.path(series.last + 1, title) == path


def test_a_file_of_the_same_name_from_elsewhere_is_not_replaced(local, repository):
    repository.push({REQ1: "# Our own first requirement\n"})
    meeting = hold_meeting(local, [TIMELY])
    local.approve("REQ-001")
    assert f"api already has a {REQ1}" in failures(meeting)[0].says
    assert repository.branches == []


@pytest.mark.long
def test_a_withdrawn_record_that_a_reopened_pull_request_brings_in_is_removed(on_github, hub, repository):
    meeting = hold_meeting(on_github, [TIMELY, AUDITED])
    on_github.approve("REQ-001", "REQ-002")
    hub.close(1)
    poll_merges(on_github)
    on_github.reject("REQ-001")
    hub.pulls[0].state = "open"
    hub.merge(1)
    poll_merges(on_github)
    assert (repository.changes(hub.pulls[1].head), publication(meeting).warnings) == ({REQ1: "D"}, ())

    text = repository.show(REQ1)
    hub.merge(2)
    repository.push({REQ1: text})
    poll_merges(on_github)
    assert len(hub.pulls) == 2
    assert publication(meeting).warnings[0].startswith("REQ-001 no longer stands, but")


@contextmanager
def outage(repository):
    away = repository.path.rename(repository.path.with_name("away"))
    yield
    away.rename(repository.path)


def test_retry_sends_nothing_while_the_files_are_behind_what_is_decided(on_github, repository):
    meeting = hold_meeting(on_github, [TIMELY])
    hook = repository.path / "hooks" / "pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    on_github.approve("REQ-001")
    assert [step.name for step in failures(meeting)] == ["write"]
    with outage(repository):
        on_github.reject("REQ-001")
    hook.unlink()
    meeting.again("write")
    assert (repository.branches, [step.name for step in failures(meeting)]) == ([], ["publisher"])
    meeting.again("publisher")
    assert (repository.branches, meeting.steps["write"]) == ([], "done")


def test_the_poll_tries_a_failed_publisher_again_under_one_message(local, repository):
    def stops():
        with meeting.view() as run:
            return {name: part.message.text for name, part in thread(run).items() if name.startswith("stop")}

    meeting = hold_meeting(local, [TIMELY, AUDITED])
    local.approve("REQ-001", "REQ-002")
    with outage(repository):
        local.reject("REQ-001")
        first = stops()
        poll(local.engine)
        assert (len(first), meeting.steps["publisher"], stops()) == (1, "queued", first)
        local.settle()
        assert stops() == first
    poll_merges(local)
    assert (stops(), publication(meeting).card.points) == ({}, (f"Add REQ-002: {AUDITED}",))
    assert repository.changes(repository.branches[0]) == {REQ2: "A"}
