"""The contracts of `Forge` and `HostedForge`. To add a service, give it a fixture and name that below.

Each forge is made as the bot makes it, from settings, on a real git repository whose default branch is main.
"""

from dataclasses import replace

import pytest

from agents.base import Failure
from bot.integrations.forge import PullText
from bot.integrations.project import Integrations, key_in_link
from tests.support import repos
from tests.support.settings import connected

pytestmark = pytest.mark.usefixtures("as_the_ledger")

BRANCH = "countersign/export"
TEXT = PullText("Export faster", "It streams the rows.")


class Local:
    def __init__(self, settings, path):
        self.settings = connected(
            settings, {"app": {"channels": ["C1"], "repositories": {"api": {"path": path}}}}
        )


class GitHub:
    """What people and CI can do on the service."""

    def __init__(self, settings, stand_in):
        project = {"channels": ["C1"], "repositories": {"api": {"github": "acme/api"}}}
        self.settings, self._stand_in = connected(settings, {"app": project}, hub=stand_in), stand_in

    def make_public(self):
        self._stand_in.repos["acme/api"].private = False

    def merge(self, pull):
        self._stand_in.merge(pull.number)

    def append(self, pull, words):
        self._stand_in.issues[pull.number].body += f"\n\n{words}"

    def labels(self, pull):
        return self._stand_in.issues[pull.number].labels

    def review(self, pull, words):
        self._stand_in.review(pull.number, words)

    def report_on_main(self, check, passed):
        self._stand_in.report("acme/api", check, "success" if passed else "failure", summary="It said so")


@pytest.fixture
def local_git(settings, tmp_path):
    return Local(settings, repos.make_repo(tmp_path / "api", {"README.md": "API\n"}, "main"))


@pytest.fixture
def github(settings, hub):
    return GitHub(settings, hub)


HOSTED = ["github"]
every = pytest.mark.parametrize("service", ["local_git", *HOSTED], indirect=True)
hosted = pytest.mark.parametrize("service", HOSTED, indirect=True)


@pytest.fixture
def service(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def integrations(service):
    return Integrations(service.settings, service.settings.project("C1"))


@pytest.fixture
def forge(integrations):
    return integrations.forge("api")


@pytest.fixture
def push(integrations):
    """Pushes a commit with one new file on top of main, and returns its hash."""
    mirror = integrations.repository("api").mirror

    def push(path="export.py", branch=BRANCH):
        base = mirror.latest()
        commit = mirror.commit_files(base.commit, {path: "rows = []\n"}, "Add a file")
        mirror.push(commit, branch, base)
        return commit

    return push


@pytest.fixture
def pull(forge, push):
    push()
    return forge.propose(BRANCH, "main", TEXT, None)


@every
def test_git_can_read_and_push_to_its_remote(integrations, push):
    repository = integrations.repository("api")
    repository.mirror.require_right_to_push()
    assert repository.latest().branch == "main"
    assert push() == repository.mirror.remote_head(BRANCH)


@every
def test_a_private_repository_takes_meeting_text(integrations, forge):
    assert forge.is_private() and integrations.takes_meeting_text("api")


@every
def test_a_proposal_is_found_by_its_branch_alone(forge, push):
    assert forge.find_pull(BRANCH) is None
    commit = push()
    pull = forge.propose(BRANCH, "main", TEXT, None)
    assert (pull.state, pull.head) == ("open", commit)
    assert forge.find_pull(BRANCH) == pull
    assert forge.find_pull(f"{BRANCH}-2") is None


@every
def test_proposing_again_after_a_lost_answer_makes_no_second_one(forge, pull):
    assert forge.propose(BRANCH, "main", TEXT, None) == pull


@every
def test_a_proposal_follows_its_branch(forge, push, pull):
    commit = push("other.py")
    updated = forge.propose(BRANCH, "main", TEXT, forge.find_pull(BRANCH))
    assert (updated.url, updated.head) == (pull.url, commit)


@every
def test_a_branch_that_was_never_pushed_cannot_be_proposed(forge):
    with pytest.raises(Failure):
        forge.propose(BRANCH, "main", TEXT, None)


@every
def test_proposed_paths_have_what_open_proposals_add(forge, push):
    assert "docs/adr/0002-go.md" not in forge.proposed_paths()
    push("docs/adr/0002-go.md")
    forge.propose(BRANCH, "main", TEXT, None)
    assert "docs/adr/0002-go.md" in forge.proposed_paths()


@hosted
def test_becoming_public_is_seen_at_once(service, forge):
    assert forge.is_private()
    service.make_public()
    assert not forge.is_private()


@hosted
def test_a_pull_request_is_labelled_and_listed_with_its_details(service, integrations, forge, pull):
    assert key_in_link(pull.url) == f"{forge.name}#{pull.number}"
    assert service.labels(pull) == ["needs-human-review"]
    (one,) = forge.open_pulls()
    assert one == forge.pull_details(pull.number)
    assert (one.title, one.branch, one.into, one.head) == (TEXT.title, BRANCH, "main", pull.head)
    assert not (one.draft or one.fork or one.stranger)
    assert (pull.into, forge.branch_head("main")) == ("main", integrations.repository("api").latest().commit)
    assert forge.merge_base("main", pull.head) == integrations.repository("api").latest().commit


@hosted
def test_an_update_rewrites_only_our_part(service, forge, pull):
    service.append(pull, "Ask Dana first.")
    forge.propose(BRANCH, "main", PullText("Another title", "It pages."), forge.pull(pull.number))
    one = forge.pull_details(pull.number)
    assert one.title == TEXT.title
    assert [words in one.description for words in (TEXT.body, "It pages.", "Ask Dana")] == [False, True, True]


@hosted
def test_a_merge_is_seen(service, forge, pull):
    service.merge(pull)
    assert forge.find_pull(BRANCH).state == forge.pull(pull.number).state == "merged"
    assert forge.open_pulls() == []


@hosted
def test_a_closed_one_is_still_found(forge, pull):
    forge.close_pull(pull.number)
    assert forge.find_pull(BRANCH) == replace(pull, state="closed")


@hosted
def test_a_comment_is_found_by_its_beginning_and_edited_by_its_address(forge, pull):
    url = forge.comment(pull.number, "<!-- ours -->\nTwo findings.")
    assert forge.find_comment(pull.number, "<!-- ours -->") == url
    assert forge.find_comment(pull.number, "Two findings.") is None
    forge.edit_comment(url, "One finding.")
    assert forge.comment_text(url) == "One finding."
    assert forge.comment_text(f"{url}9") is None


@hosted
def test_a_remark_keeps_its_id_from_poll_to_poll(service, forge, pull):
    assert forge.remarks(pull) == []
    service.review(pull, "Close the file.")
    (remark,) = forge.remarks(pull)
    assert "Close the file." in remark.text
    assert forge.remarks(pull) == [remark]


@hosted
def test_ci_is_reported_by_the_names_of_its_checks(service, forge):
    service.report_on_main("lint", passed=True)
    service.report_on_main("tests", passed=False)
    build = forge.checks.build()
    assert (build.branch, set(build.red), build.green) == ("main", {"tests"}, {"lint"})
    assert forge.checks.passed(build.commit) == {"lint"}
    (failure,) = forge.checks.failures(build.commit)
    assert failure.name == "tests" and "It said so" in failure.text


@hosted
def test_a_token_that_is_set_up_well_passes_the_doctors_checks(integrations, forge):
    commit = integrations.repository("api").latest().commit
    forge.require_writable()
    forge.require_permissions(commit, files_issues=True)
    assert forge.limits(commit) == []
