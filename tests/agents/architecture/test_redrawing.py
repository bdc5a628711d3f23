import pytest
from pydantic import SecretStr

from agents.base import Failure, Unavailable
from agents.records.diagram import DiagramChange
from bot.features.publishing.diagrams import Redrawing
from bot.integrations.project import Integrations
from tests.agents.architecture.architect import AFTER, BEFORE, PAGE, approved_adr
from tests.support.repos import git, make_repo
from tests.support.settings import with_repositories
from tests.support.standins.github import GitHubStandIn

pytestmark = pytest.mark.usefixtures("as_the_ledger")

FILE = "docs/architecture.md"
CHANGE = DiagramChange(
    repository="api",
    path=FILE,
    position=0,
    before=BEFORE,
    after=AFTER,
    reason="Fixes #1, says @all.",
    adr="ARC-001",
    title="Queue",
    branch="countersign/diagram",
)
AGAIN = {"after": f"{AFTER}\n    API --> Mail", "reason": "Adds mail."}


@pytest.fixture
def hub(tmp_path, repo):
    git(tmp_path, "clone", "--quiet", "--bare", make_repo(repo, {FILE: PAGE}), "api.git")
    with GitHubStandIn() as hub:
        hub.add_repo("acme/api", tmp_path / "api.git")
        yield hub


@pytest.fixture
def remote(hub):
    return hub.repos["acme/api"]


@pytest.fixture
def on_github(settings, hub):
    keys = {"github_api_url": hub.url, "github_token": SecretStr(hub.token)}
    return with_repositories(settings, api={"github": "acme/api"}).model_copy(update=keys)


@pytest.fixture
def outside(on_github):
    return Integrations(on_github, on_github.config.projects["atlas"])


def update(outside, **changes):
    return Redrawing().update(outside, CHANGE.model_copy(update=changes), "receipt")


def test_a_lost_answer_makes_one_labelled_pull_request(start, on_github, hub, remote):
    head = remote.tip("trunk")
    run = approved_adr(start(on_github))
    hub.fail("open_pull", "drop_after")
    run.decide("DIA-001", "approved")
    (pull,) = hub.pulls
    assert run.step("write").says == f"{hub.url}/acme/api/pull/1"
    assert (pull.base, pull.draft, pull.labels) == ("trunk", False, ["needs-human-review"])
    assert remote.git("show", f"{pull.head}:{FILE}") == PAGE.replace("Redis", "Postgres").strip()
    assert remote.tip("trunk") == head


def test_a_public_repository_is_passed_over(start, on_github, remote, script):
    remote.private = False
    assert approved_adr(start(on_github)).steps["diagram_updater"] == "idle"
    assert script.asked("DiagramReply") == []


def test_nothing_is_pushed_once_the_repository_is_public(outside, remote):
    remote.private = False
    with pytest.raises(Failure, match="has become public"):
        Redrawing().apply(outside, CHANGE, "marker")
    assert remote.tip(CHANGE.branch) is None


def test_an_attempt_that_was_cut_short_is_completed_with_no_second_push(outside, hub):
    assert Redrawing().find(outside, CHANGE, "marker") is None
    hub.fail("label", 403)
    with pytest.raises(Failure, match="The pull request is open at"):
        Redrawing().apply(outside, CHANGE, "marker")
    pushes = len([request for request in hub.requests if "receive-pack" in request.path])
    Redrawing().apply(outside, CHANGE, "marker")
    (pull,) = hub.pulls
    assert pull.labels == ["needs-human-review"]
    assert len([request for request in hub.requests if "receive-pack" in request.path]) == pushes
    assert "#1" not in pull.body and "@all" not in pull.body


def test_an_open_pull_request_is_updated_around_what_people_wrote(outside, hub, remote):
    url = Redrawing().apply(outside, CHANGE, "marker")
    (pull,) = hub.pulls
    pull.body += "\nLooks right to me."
    hub.fail("edit_pull", "drop_before")
    with pytest.raises(Unavailable):
        update(outside, **AGAIN)
    assert update(outside, **AGAIN) == url
    assert "Adds mail." in pull.body and pull.body.endswith("Looks right to me.")
    assert "Mail" in remote.git("show", f"{pull.head}:{FILE}")


def test_after_a_merge_a_further_change_has_a_pull_request_of_its_own(outside, hub):
    url = Redrawing().apply(outside, CHANGE, "marker")
    hub.merge(1)
    assert Redrawing().find(outside, CHANGE, "marker") == url
    with pytest.raises(Failure, match="has changed or gone"):
        update(outside, **AGAIN)
    assert update(outside, before=AFTER, **AGAIN) == update(outside, before=AFTER, **AGAIN) != url
    assert [(pull.state, pull.labels) for pull in hub.pulls[1:]] == [("open", ["needs-human-review"])]


def test_a_closed_pull_request_is_not_pushed_to(outside, hub, remote):
    Redrawing().apply(outside, CHANGE, "marker")
    hub.close(1)
    tip = remote.tip(CHANGE.branch)
    with pytest.raises(Failure, match="has been closed, so nothing was pushed"):
        update(outside, **AGAIN)
    assert (remote.tip(CHANGE.branch), len(hub.pulls)) == (tip, 1)


def test_a_change_that_someone_has_already_made_opens_nothing(outside, hub):
    assert update(outside, before=AFTER, after=BEFORE) == "already on trunk of api"
    assert hub.pulls == []
