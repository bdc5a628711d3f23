"""The contract of `Tracker`. To add a service, write a class like `Jira`, and name its fixture below.

Each tracker is made as the bot makes it, from settings, and talks to its service's stand-in.
"""

import time
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from agents.base import Failure, Unavailable
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import NOT_FOUND, NOT_PLANNED, dropped
from agents.records import Choice, Option
from agents.records.ticket import Ticket
from agents.records.ticket_fields import ASSIGNEE, LABELS, PARENT
from agents.records.transcript import Evidence
from bot.integrations.errors import Unconfirmed
from bot.integrations.project import Integrations, key_in_link
from bot.integrations.tracker import RECENT, Comment, home_of
from tests.support.settings import connected
from tests.support.standins.jira import JiraStandIn
from tests.support.standins.jira_screens import EPIC_LINK
from tests.support.standins.linear import Label

pytestmark = pytest.mark.usefixtures("as_the_ledger")

TOKEN = "ghp_" + "a1B2" * 9
SAID = Evidence(line=1, speaker="Ana Ruiz", start=185, end=190, quote="It has to take a minute.")
COMMENT = Comment("Approved in Billing sync", "Exports are quick.", (SAID,), "https://slack.example/p1")


class Jira:
    """What people can do in the service, and the names of its stand-in's routes."""

    home, absent = "TASK", "TASK-999"
    reading, creating = "issue", "create"
    commenting = "add_comment"
    sends = 1
    """How often a request that gets no answer is sent. Only one with a chosen id may be sent again."""

    def __init__(self, stand_in):
        self.stand_in = stand_in

    def connect(self, settings):
        project = {"channels": ["C1"], "jira": "TASK", "accounts": {"UBO": "bolind"}}
        return connected(settings, {"app": project}, site=self.stand_in)

    def add(self, title, description, comments=()):
        return self.stand_in.add_issue("TASK-50", title, description, comments).key

    def append(self, key, words):
        self.stand_in.issues[key].description += f"\n\n{words}"

    def finish(self, key):
        self.stand_in.issues[key].status = "Done"

    def abandon(self, key):
        self.finish(key)
        self.stand_in.issues[key].resolution = "Won't Do"

    def delete(self, key):
        del self.stand_in.issues[key]

    @property
    def listing(self):
        return "search" if self.stand_in.cloud else "old_search"

    def seed(self, count, apart=60):
        """Add open issues that last changed over a day ago, and return their keys."""
        return [one.key for one in self.stand_in.seed([("Old work", "Words")] * count, apart=apart)]

    def age(self, key, seconds):
        self.stand_in.issues[key].updated -= seconds

    def assign(self, key):
        """Give the issue to Bo, and return the account as the service shows it."""
        self.stand_in.issues[key].fields |= {"assignee": "bolind"}
        return self.add_person()

    def add_person(self):
        self.stand_in.users["bolind"] = "Bo Lind"
        return Option(id="bolind", name="Bo Lind")

    def fields(self, key):
        """Return the issue's assignee, its parent's key and its labels."""
        fields = self.stand_in.issues[key].fields
        return fields.get("assignee"), fields.get(self._parent), set(fields.get("labels") or ())

    def set_fields(self, key, parent, labels):
        self.stand_in.issues[key].fields |= {self._parent: parent, "labels": list(labels)}

    @property
    def _parent(self):
        return "parent" if self.stand_in.cloud else EPIC_LINK

    def make_parent(self, key):
        self.stand_in.issues[key].type = "Epic"

    def restrict(self, key):
        self.stand_in.issues[key].security = "Managers"

    def links(self, key):
        return [link["object"]["url"] for link in self.stand_in.issues[key].remote_links]


class GitHub:
    home, absent = "acme/api", "acme/api#999"
    reading, creating = "issue", "create_issue"
    commenting, listing = "add_comment", "list_issues"
    sends = 1

    def __init__(self, stand_in):
        self.stand_in = stand_in

    def connect(self, settings):
        repositories = {"api": {"github": "acme/api"}}
        project = {"channels": ["C1"], "repositories": repositories, "accounts": {"UBO": "bolind"}}
        return connected(settings, {"app": project}, hub=self.stand_in)

    def add(self, title, description, comments=()):
        return f"acme/api#{self.stand_in.add_issue('acme/api', title, description, comments).number}"

    def append(self, key, words):
        self._issue(key).body += f"\n\n{words}"

    def finish(self, key):
        self.stand_in.close(self._issue(key).number)

    def abandon(self, key):
        self.stand_in.close(self._issue(key).number, "not_planned")

    def delete(self, key):
        self._issue(key).deleted = True

    def seed(self, count, apart=60):
        return [
            f"acme/api#{one.number}"
            for one in self.stand_in.seed([("Old work", "Words")] * count, apart=apart)
        ]

    def age(self, key, seconds):
        self._issue(key).updated -= seconds

    def assign(self, key):
        self._issue(key).assignees = ["bolind"]
        return self.add_person()

    def add_person(self):
        self.stand_in.repos["acme/api"].assignable = ("bolind",)
        return Option(id="bolind", name="bolind")

    def fields(self, key):
        issue = self._issue(key)
        return (
            next(iter(issue.assignees), None),
            issue.parent and f"acme/api#{issue.parent}",
            set(issue.labels),
        )

    def set_fields(self, key, parent, labels):
        self.stand_in.put_under(self._issue(parent).number, self._issue(key).number)
        self._issue(key).labels = list(labels)

    def make_parent(self, key):
        self._issue(key).sub_issues = [self.stand_in.add_issue("acme/api", "A part").number]

    def _issue(self, key):
        return self.stand_in.issues[int(key.partition("#")[2])]


class Linear:
    home, absent = "ENG", "ENG-999"
    reading, creating = "issue", "issue_create"
    commenting, listing = "comment_create", "issues"
    sends = 2

    def __init__(self, stand_in):
        self.stand_in = stand_in

    def connect(self, settings):
        project = {"channels": ["C1"], "linear": "ENG", "accounts": {"UBO": "bolind"}}
        return connected(settings, {"app": project}, linear=self.stand_in)

    def add(self, title, description, comments=()):
        return self.stand_in.add_issue("ENG-50", title, description, comments).key

    def append(self, key, words):
        self.stand_in.issues[key].description += f"\n\n{words}"

    def finish(self, key):
        self.stand_in.issues[key].status = "Done"

    def abandon(self, key):
        self.stand_in.issues[key].status = "Canceled"

    def delete(self, key):
        del self.stand_in.issues[key]

    def seed(self, count, apart=60):
        return [one.key for one in self.stand_in.seed([("Old work", "Words")] * count, apart=apart)]

    def age(self, key, seconds):
        self.stand_in.issues[key].updated -= seconds

    def assign(self, key):
        self.stand_in.issues[key].assignee = "bolind"
        return self.add_person()

    def add_person(self):
        self.stand_in.add_user("bolind", "Bo Lind")
        return Option(id="bolind", name="Bo Lind")

    def fields(self, key):
        issue = self.stand_in.issues[key]
        return issue.assignee, issue.parent, set(issue.labels)

    def set_fields(self, key, parent, labels):
        self.stand_in.labels += [Label(name) for name in labels - {one.name for one in self.stand_in.labels}]
        self.stand_in.issues[key].parent, self.stand_in.issues[key].labels = parent, list(labels)

    def make_parent(self, key):
        self.stand_in.seed([("A part", "")])[0].parent = key
        self.stand_in.issues[key].updated = time.time()

    def restrict(self, key):
        self.stand_in.issues[key].only_shared = True

    def links(self, key):
        return list(self.stand_in.issues[key].attachments)


@pytest.fixture
def jira_cloud():
    with JiraStandIn(cloud=True) as site:
        yield Jira(site)


@pytest.fixture
def jira_data_center():
    with JiraStandIn(cloud=False) as site:
        yield Jira(site)


@pytest.fixture
def github_issues(hub):
    return GitHub(hub)


@pytest.fixture
def linear_team(linear):
    return Linear(linear)


STANDALONE = ["jira_cloud", "jira_data_center", "linear_team"]
SERVICES = [*STANDALONE, "github_issues"]
standalone = pytest.mark.parametrize("service", STANDALONE, indirect=True)


def pytest_generate_tests(metafunc):
    if not metafunc.definition.get_closest_marker("parametrize"):
        metafunc.parametrize("service", SERVICES, indirect=True)


@pytest.fixture
def service(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def integrations(service, settings):
    settings = service.connect(settings)
    return Integrations(settings, settings.project("C1"))


@pytest.fixture
def tracker(integrations):
    return integrations.default_tracker()


def ticket_for(tracker, title="Export in a minute", statement="Exports finish within a minute.", **values):
    """Of the tracker's last type, as a draft would be. `values` are by field id."""
    forms = tuple(tracker.forms())[-1:]
    kind = forms[0].type and Choice(
        id="issuetype", label="Type", options=(forms[0].type,), value=forms[0].type.id
    )
    fields = tuple(one.set_to(values[one.id]) if one.id in values else one for one in forms[0].fields)
    return Ticket(title=title, statement=statement, type=kind, fields=fields, forms=forms)


def marker(name="a"):
    """In the ledger's form."""
    return f"{int(time.time())}-{name}"


def file(tracker, name="a", **words):
    url = tracker.create(ticket_for(tracker, **words), marker(name))
    return Placed(key_in_link(url), url)


def follow(tracker, cursor=None, between=lambda page: None):
    """Read every page that is waiting. Return the issues by key, and the next cursor."""
    issues = {}
    for _ in range(50):
        page = tracker.changes(cursor)
        issues |= {one.key: one for one in page.issues}
        cursor = page.cursor
        if not page.more:
            return issues, cursor
        between(page)
    raise AssertionError("The pages never end.")


def test_it_is_reached_by_its_home_and_no_other_home_is(service, integrations, tracker):
    assert tracker.home == integrations.tracker(service.home).home == service.home
    tracker.require_reachable()
    with pytest.raises(Failure, match="no longer this project's"):
        integrations.tracker(f"{service.home}X")


def test_an_account_is_known_only_for_certain(tracker):
    assert (tracker.account("UBO", "Bo Lind"), tracker.account("UANA", "Ana Ruiz")) == ("bolind", None)


def test_a_new_issues_address_gives_its_key_and_the_key_its_home(tracker):
    place = file(tracker)
    issue = tracker.issue(place.key)
    assert home_of(place.key) == tracker.home
    assert (issue.key, issue.url, issue.title) == (place.key, place.url, "Export in a minute")
    assert "Exports finish within a minute" in issue.description


def test_an_issue_is_found_by_its_own_marker_alone(tracker):
    markers = marker("a"), marker("ab")
    urls = [tracker.create(ticket_for(tracker), one) for one in markers]
    assert [tracker.find(one) for one in markers] == urls
    assert tracker.find(marker("c")) is None


def test_a_create_whose_answer_is_lost_is_unconfirmed_and_can_be_found(service, tracker):
    ticket, ours = ticket_for(tracker), marker()
    service.stand_in.fail(service.creating, "drop_after", service.sends)
    with pytest.raises(Unconfirmed):
        tracker.create(ticket, ours)
    assert len(service.stand_in.sent(service.creating)) == service.sends
    assert tracker.issue(key_in_link(tracker.find(ours))).title == ticket.title


def test_an_update_replaces_our_text_and_keeps_peoples_and_the_marker(service, tracker):
    ours = marker()
    key = key_in_link(url := tracker.create(ticket_for(tracker), ours))
    service.append(key, "Ask Dana first")
    for _ in range(2):
        assert tracker.update(key, ticket_for(tracker, "Export in an hour", "They may take an hour.")) == url
    issue = tracker.issue(key)
    assert issue.title == "Export in an hour"
    assert [issue.description.count(words) for words in ("a minute", "an hour", "Ask Dana first")] == [
        0,
        1,
        1,
    ]
    assert tracker.find(ours) == url


def epics(service):
    keys = service.seed(2)
    for key in keys:
        service.make_parent(key)
    return keys


def test_an_assignee_a_parent_and_labels_are_filed_changed_and_cleared(service, tracker):
    person, (first, second) = service.add_person(), epics(service)
    assert person in tracker.people()
    ours = service.fields(file(tracker).key)[2]
    key = file(tracker, "b", **{ASSIGNEE: person.name, PARENT: first, LABELS: "exports, q1"}).key
    assignee, parent, labels = service.fields(key)
    assert (assignee, parent, len(labels - {"exports", "q1"})) == (person.id, first, len(ours))
    ours = labels - {"exports", "q1"}
    assert labels == ours | {"exports", "q1"}
    for _ in range(2):
        tracker.update(key, ticket_for(tracker, **{ASSIGNEE: person.id, PARENT: second, LABELS: "q1,q2"}))
    assert service.fields(key) == (person.id, second, ours | {"q1", "q2"})
    tracker.update(key, ticket_for(tracker))
    assert service.fields(key) == (None, None, ours)


def test_an_update_leaves_the_parent_and_labels_that_people_set(service, tracker):
    first, second = epics(service)
    values = {PARENT: first, LABELS: "exports, q1"}
    key = file(tracker, **values).key
    service.set_fields(key, second, {"q1", "theirs"})
    tracker.update(key, ticket_for(tracker, **values))
    assert service.fields(key)[1:] == (second, {"q1", "theirs"})
    tracker.update(key, ticket_for(tracker))
    assert service.fields(key)[1:] == (second, {"theirs"})


def test_progress_tells_open_done_abandoned_and_deleted_apart(service, tracker):
    places = [file(tracker, name) for name in "abcd"]
    for change, place in zip((service.finish, service.abandon, service.delete), places[1:], strict=True):
        change(place.key)
    now = list(tracker.progress(places))
    assert [(place.key, place.url) for place in now] == [(place.key, place.url) for place in places]
    assert [(place.done, dropped(place)) for place in now[:2]] == [(False, False), (True, False)]
    assert [(place.done, place.status) for place in now[2:]] == [(False, NOT_PLANNED), (False, NOT_FOUND)]


def test_someone_elses_issue_is_read_with_its_comments_in_order_and_masked(service, tracker):
    key = service.add("Slow exports", f"Use {TOKEN}", [("dana", "First"), ("bo", f"Or {TOKEN}")])
    issue = tracker.full_issue(key)
    assert (issue.key, key_in_link(issue.url), issue.title) == (key, key, "Slow exports")
    assert issue.description == tracker.issue(key).description == "Use [secret]"
    assert issue.comments == ("dana: First", "bo: Or [secret]")


def test_an_absent_issue_is_none_or_a_failure_that_names_it(service, tracker):
    assert tracker.issue(service.absent) is None
    with pytest.raises(Failure, match=service.absent):
        tracker.full_issue(service.absent)


def test_an_outage_is_a_passing_fault_and_not_an_absent_issue(service, tracker):
    key = service.add("Slow exports", "")
    service.stand_in.fail(service.reading, 503)
    with pytest.raises(Unavailable):
        tracker.issue(key)
    assert tracker.issue(key).title == "Slow exports"


def test_the_first_changes_are_the_open_and_the_recently_closed_issues(service, tracker):
    ancient, forgotten, done, abandoned, epic, *rest = service.seed(230)
    for change, key in ((service.finish, forgotten), (service.finish, done), (service.abandon, abandoned)):
        change(key)
    for key in (ancient, forgotten):
        service.age(key, 2 * RECENT.total_seconds())
    service.make_parent(epic)
    account = service.assign(epic)
    issues, _ = follow(tracker)
    assert {ancient, *rest} <= issues.keys() and forgotten not in issues
    assert [(issues[key].open, issues[key].done) for key in (ancient, done, abandoned)] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert [key for key, one in issues.items() if one.is_parent or one.assignee] == [epic]
    assert issues[epic] == tracker.issue(epic)
    assert (issues[epic].assignee, issues[epic].title, issues[epic].description) == (
        account,
        "Old work",
        "Words",
    )
    assert issues[epic].updated_at == pytest.approx(time.time(), abs=60)


@pytest.mark.usefixtures("service")
def test_an_empty_tracker_has_no_changes_until_an_issue_is_filed(tracker):
    issues, cursor = follow(tracker)
    place = file(tracker)
    assert (issues, list(follow(tracker, cursor)[0])) == ({}, [place.key])


def test_later_changes_take_one_request_and_are_masked(service, tracker):
    keys = service.seed(120)
    _, cursor = follow(tracker)
    service.stand_in.requests.clear()
    quiet, cursor = follow(tracker, cursor)
    service.append(keys[7], TOKEN)
    issues, _ = follow(tracker, cursor)
    assert len(service.stand_in.requests) == 2
    assert len(quiet) <= 1 and issues.keys() - quiet.keys() == {keys[7]}
    assert issues[keys[7]].description == "Words\n\n[secret]"


def test_no_change_is_missed_between_pages_even_among_those_of_one_moment(service, tracker):
    keys, finished, deleted = service.seed(330, apart=0), set(), set()

    def meddle(page):
        if len(page.issues) > 2 and len(finished) < 4:
            left = [one.key for one in page.issues if one.key not in finished | deleted]
            service.finish(left[0])
            service.delete(left[-1])
            finished.add(left[0])
            deleted.add(left[-1])

    issues, cursor = follow(tracker, between=meddle)
    issues |= follow(tracker, cursor)[0]
    assert issues.keys() >= set(keys) - deleted
    assert {key for key, one in issues.items() if one.done} == finished != set()


def test_a_rate_limit_on_changes_says_how_long_to_wait(service, tracker):
    service.stand_in.limit(service.listing, 120)
    with pytest.raises(Unavailable) as limited:
        tracker.changes(None)
    assert limited.value.retry_after == 120


def test_a_comment_has_the_quote_and_is_found_by_its_own_marker_alone(service, tracker):
    key = service.add("Slow exports", "Theirs", [("dana", "First")])
    markers = marker("ab"), marker("a")
    urls = [tracker.comment(key, replace(COMMENT, statement=f"Use {TOKEN}"), one) for one in markers]
    assert [tracker.find_comment(key, one) for one in (*markers, marker("c"))] == [*urls, None]
    assert urls[0] != urls[1] and key_in_link(urls[0]) == key
    issue = tracker.full_issue(key)
    assert (issue.title, issue.description, len(issue.comments)) == ("Slow exports", "Theirs", 3)
    assert all(words in issue.comments[1] for words in (SAID.quote, "Ana Ruiz", COMMENT.thread))
    assert not any(TOKEN.encode()[4:] in request.body for request in service.stand_in.requests)


def test_a_comment_whose_answer_is_lost_is_unconfirmed_and_can_be_found(service, tracker):
    key, ours = service.add("Slow exports", ""), marker()
    service.stand_in.fail(service.commenting, "drop_after")
    with pytest.raises(Unconfirmed):
        tracker.comment(key, COMMENT, ours)
    assert tracker.find_comment(key, ours)
    assert len(tracker.full_issue(key).comments) == 1


def test_a_comment_on_an_absent_issue_is_a_failure_that_names_it(service, tracker):
    with pytest.raises(Failure, match=service.absent):
        tracker.comment(service.absent, COMMENT, marker())


def test_linking_leaves_an_issues_words_alone(service, tracker):
    key = service.add("Slow exports", "Theirs")
    before = tracker.full_issue(key)
    tracker.link(key, COMMENT.thread, "Billing sync")
    assert tracker.full_issue(key) == before


@standalone
def test_a_restricted_issue_comes_without_its_words(service, tracker):
    key = service.add("Salaries", "Dana earns more")
    service.restrict(key)
    for issue in (tracker.issue(key), follow(tracker)[0][key]):
        assert (issue.restricted, issue.title, issue.description) == (True, "", "")


@standalone
def test_a_standalone_tracker_knows_its_own_keys_and_links(tracker):
    place = file(tracker)
    assert tracker.key_in(place.url) == tracker.key_in(place.key.lower()) == place.key
    assert tracker.key_in(place.url.replace(urlsplit(place.url).hostname, "other.example")) is None


@standalone
def test_a_standalone_tracker_links_a_pull_request_once(service, tracker):
    place, url = file(tracker), "https://git.example/acme/api/pull/1"
    for _ in range(2):
        tracker.link_pull(place.key, url, "Export faster")
    assert service.links(place.key) == [url]


@standalone
def test_a_standalone_tracker_that_is_set_up_well_passes_its_check(tracker):
    assert tracker.home in tracker.check()
    assert tracker.limits() == []
