"""For each public member of `Service`, who may use it and who may not."""

import datetime as dt
from collections import Counter

import pytest

from agents.interfaces.lookup import ListRecords
from agents.records import Ref
from agents.records.minutes import Decision
from agents.records.suggestion import Suggestion
from bot.engine.run import Refused
from bot.features.documents import indexing
from bot.service import AlreadySubmitted, Delivery, Permission, Service
from bot.store.tables import InboxRow
from tests.service.company import HOME, sample
from tests.support.meeting import AUDITED, MIGRATION, THEME, TIMELY
from tests.support.runs import Driver
from tests.support.team_pulls import add_pull
from tests.support.toys import toy_routing

NOT_FULL = "Only full members of this channel can do that."
NOT_LISTED = "Only this project's approvers can do that."
LEFT = "That is from a channel that you are no longer in"
ELSEWHERE = "That is from another channel"
ABSENT = "That needs a channel that I am in."
NO_CHANNEL = "That needs a channel. "

COVERED = set()
ACTIONS = {}


def covers(*names):
    """Marks a test that shows who may use these members and who may not."""
    COVERED.update(names)
    return lambda test: test


def action(logged):
    """Adds an action on a run in #product. It makes the run, and returns a way to act on it."""

    def add(arrange):
        ACTIONS[arrange.__name__] = (arrange, logged)
        COVERED.add(arrange.__name__)

    return add


def refused(why):
    return pytest.raises(Refused, match=why)


def test_every_public_member_has_a_test_of_who_may_use_it():
    public = {name for name in dir(Service) if not name.startswith("_")}
    assert public - {"user"} == COVERED


@action("approved")
def decide(company, journal):
    run = company.meeting()
    return lambda service: service.decide(run.row, run.seen(TIMELY), "approved")


@action("approved")
def approve_the_rest(company, journal):
    run = company.meeting()
    return lambda service: service.approve_the_rest(run.row, [run.seen(TIMELY)])


@action("explained")
def explain(company, journal):
    run = company.meeting()
    run.decide(TIMELY, "rejected", by=company.people["Bo"].id, go=False)
    return lambda service: service.explain(run.row, run.seen(TIMELY), "Nobody agreed.")


@action("asked")
def press_button(company, journal):
    run = company.meeting()
    run.decide(MIGRATION, "approved", go=False)
    return lambda service: service.press_button(run.row, run.seen(MIGRATION), "Make ticket")


@action("edited")
def edit(company, journal):
    run = company.meeting()
    return lambda service: service.edit(run.row, run.seen(AUDITED), {"text": "Log every export."})


@action("added")
def add(company, journal):
    run = company.meeting()
    return lambda service: service.add(run.row, "decision", "Visit the museum.", "zeppelin museum")


@action("added")
def add_item(company, journal):
    run = company.meeting()
    return lambda service: service.add_item(run.row, Decision(text="Visit the museum."))


@action("merged")
def merge(company, journal):
    run = company.meeting()
    run.decide(TIMELY, "approved", go=False)
    repeat, into = (Ref(id=row.name, hash=row.hash) for row in (run.card(AUDITED).row, run.card(TIMELY).row))
    return lambda service: service.merge(run.row, repeat, into)


@action("restored")
def restore(company, journal):
    run = company.meeting()
    return lambda service: service.restore(run.row, run.card(THEME).row.name)


@action("weighed")
def weigh(company, journal):
    run = company.meeting()
    return lambda service: service.weigh(run.row, run.seen(TIMELY), "minor")


@action("dated")
def set_date(company, journal):
    run = company.meeting(go=False)
    return lambda service: service.set_date(run.row, dt.date(2026, 3, 2))


@action("retyped")
def set_type(company, journal):
    run = company.meeting(go=False)
    return lambda service: service.set_type(run.row, "coach")


@action("again")
def retry(company, journal):
    run = company.meeting()
    return lambda service: service.retry(run.row, run.step("minutes").id, "Shorter.")


@action("waived")
def waive(company, journal):
    company.configure(routing=toy_routing(journal))
    run = company.meeting(comment="clear faults=9")
    run.decide("PLAN-001", "approved")
    (held,) = [name for name, state in run.steps.items() if state == "held"]
    return lambda service: service.waive(run.row, run.step(held).id)


@action("steered")
def reply(company, journal):
    run = company.meeting(go=False)
    return lambda service: service.reply(run.row, "reply 1", "Leave out the small talk.")


@action("cancelled")
def cancel(company, journal):
    run = company.meeting(go=False)
    return lambda service: service.cancel(run.row)


@action("resumed")
def resume(company, journal):
    run = company.meeting(by="Gil", go=False)
    return lambda service: service.resume(run.row)


NOT_IN_PRODUCT = [
    ("Cy", HOME, LEFT),  # In another channel of the project.
    ("Cy", "design", ELSEWHERE),
    ("Dee", HOME, LEFT),  # In another project.
    ("Dee", "billing", ELSEWHERE),
    ("Ana", "billing", ELSEWHERE),  # An approver, but the answer would be shown elsewhere.
]


@pytest.mark.parametrize("name", ACTIONS)
def test_only_an_approver_in_its_channel_acts_on_a_run(company, journal, name):
    arrange, logged = ACTIONS[name]
    act, before = arrange(company, journal), company.stored()
    guests = [(person, place, NOT_FULL) for person in ("Gil", "Oz") for place in ("product", HOME)]
    for person, place, why in (*guests, *NOT_IN_PRODUCT):
        with refused(why):
            act(company.service(person, place))
    company.configure(approvers=["Bo", "Cy"])
    for person, place, why in (("Ana", "product", NOT_LISTED), ("Ana", HOME, NOT_LISTED), ("Cy", HOME, LEFT)):
        with refused(why):
            act(company.service(person, place))
    assert company.stored() == before
    act(company.service("Bo", "product"))
    assert company.actions_of("Bo")[-1] == logged


def test_an_approver_acts_from_home_until_they_leave_the_channel(company):
    run = company.meeting()
    company.service("Bo", HOME).decide(run.row, run.seen(TIMELY), "approved")
    company.people["Bo"].leave(company.channels["product"])  # No event tells the bot.
    with refused(LEFT):
        company.service("Bo", HOME).decide(run.row, run.seen(AUDITED), "approved")
    assert run.texts("requirement", "approved") == [TIMELY]


def test_an_approver_of_the_project_cannot_act_in_a_private_channel_that_they_are_not_in(company):
    company.configure(approvers=["Ana", "Bo"])
    run = company.meeting("leads")
    for place, why in ((HOME, LEFT), ("product", ELSEWHERE)):
        with refused(why):
            company.service("Bo", place).decide(run.row, run.seen(TIMELY), "approved")
    company.service("Ana", HOME).decide(run.row, run.seen(TIMELY), "approved")
    assert run.texts("requirement", "approved") == [TIMELY]


@covers("in_channel")
def test_a_viewer_moves_only_to_a_channel_that_they_are_in(company):
    product, anywhere = company.channels["product"], company.service("Cy", "design").in_channel(None)
    with refused(LEFT):
        anywhere.in_channel(product)
    assert company.service("Bo", HOME).in_channel(product).channel == product


@covers("forget")
def test_a_meeting_is_forgotten_by_its_uploader_or_an_approver(company):
    anas, gils = company.meeting(go=False), company.meeting(by="Gil", go=False)
    before = company.stored()
    guests = [(person, "product", "Only its uploader") for person in ("Gil", "Oz")]
    for person, place, why in (*guests, *NOT_IN_PRODUCT):
        with refused(why):
            company.service(person, place).forget(anas.row)
    assert company.stored() == before
    company.service("Gil", "product").forget(gils.row)
    company.service("Bo", HOME).forget(anas.row)
    assert (company.actions_of("Gil")[-1], company.actions_of("Bo")) == ("forgot", ["forgot"])


@covers("view", "get")
def test_drafts_are_read_by_everyone_in_their_channel_and_nobody_else(company):
    run, private = company.meeting(), company.meeting("leads")
    name = run.card(TIMELY).row.name
    for person in ("Bo", "Gil", "Oz"):
        for place in ("product", HOME):
            assert company.service(person, place).get(run.row, name).card.text == TIMELY
            with company.service(person, place).view(run.row) as loaded:
                assert loaded.transcript()
    hidden = [(run, *viewer) for viewer in NOT_IN_PRODUCT]
    hidden += [(private, "Bo", HOME, LEFT), (private, "Ana", "product", ELSEWHERE)]
    for meeting, person, place, why in hidden:
        with refused(why):
            company.service(person, place).get(meeting.row, meeting.card(TIMELY).row.name)
        with refused(why):
            company.service(person, place).view(meeting.row)


@covers("search", "trace", "memory")
@pytest.mark.parametrize(
    ("held_in", "approved_shown_in"), [("partners", ["design", "partners", "leads"]), ("leads", ["leads"])]
)
def test_a_record_is_found_only_where_it_may_be_shown(company, held_in, approved_shown_in):
    """#product has guests, so it gets no other channel's records."""
    run = company.meeting(held_in)
    run.decide(TIMELY, "approved", go=False)
    for text, shown_in in ((TIMELY, approved_shown_in), (AUDITED, [held_in])):
        name = run.card(text).row.name
        for channel in company.channels.keys() - {"random"}:
            service = company.service("Ana", channel)
            if channel in shown_in:
                assert [entry.id for entry in service.search(name.lower())] == [name]
                assert service.trace(name).asked.id == service.memory.entry(name).id == name
            else:
                assert (service.search(name), service.memory.entry(name)) == ([], None)
                with refused("This channel has no record of"):
                    service.trace(name)


@covers("team_work")
def test_peoples_pull_requests_are_shown_only_where_there_are_no_guests(company):
    company.configure(repositories={"calc": {"github": "acme/calc"}})
    add_pull(company.engine.database, 12, repo="acme/calc")
    for channel, keys in (("design", ["acme/calc#12"]), ("product", [])):
        assert [one.key for one in company.service("Ana", channel).team_work.named("#12")] == keys


@covers("documents")
def test_a_teams_own_adr_is_shown_only_in_its_project_and_where_there_are_no_guests(company, repository):
    repository.push({"docs/adr/0003-queue.md": "# Queue on Redis"})
    company.configure(repositories={"api": {"path": repository.path}})
    indexing.poll(company.engine)
    for channel, titles in (("design", ["Queue on Redis"]), ("product", []), ("billing", [])):
        assert [one.title for one in company.service("Ana", channel).documents.named("ADR-3")] == titles


@covers("pending")
def test_a_run_waits_for_those_who_may_approve_in_its_channel(company):
    runs = {company.meeting(channel).id: channel for channel in ("product", "leads", "billing")}

    def pending(person, place):
        return [runs[waiting.run] for waiting in company.service(person, place).pending()]

    assert pending("Ana", HOME) == ["product", "leads", "billing"]
    assert pending("Ana", "product") == pending("Bo", HOME) == ["product"]
    assert pending("Dee", HOME) == ["billing"]
    for person, place in (
        ("Gil", HOME),
        ("Gil", "product"),
        ("Oz", "product"),
        ("Cy", HOME),
        ("Cy", "design"),
    ):
        assert pending(person, place) == []
    company.configure(approvers=["Ana", "Cy"])
    assert pending("Bo", HOME) == pending("Bo", "product") == pending("Cy", HOME) == []


@covers("visibility")
def test_a_person_sees_their_channels_and_what_is_shared_with_those(company):
    names = {id: name for name, id in company.channels.items()}
    for channel in ("product", "design", "partners", "leads", "billing"):
        company.meeting(channel, go=False)

    def sees(person):
        seen = company.service(person, HOME).visibility
        return [{names[id] for id in ids} for ids in (seen.joined, seen.readable, seen.approves_in)]

    assert sees("Cy") == [{"design"}, {"product", "design", "partners"}, {"design"}]
    assert sees("Bo") == [{"product"}] * 3  # Its guests keep the other channels' records out of it.
    assert sees("Gil") == [{"product", "partners"}, {"product", "partners"}, set()]
    assert sees("Oz") == [{"product"}, {"product"}, set()]
    assert sees("Dee") == [{"billing"}] * 3
    assert sees("Ana") == [company.channels.keys() - {"random"}] * 3


@covers("submit_meeting", "channel")
def test_anyone_submits_a_meeting_but_only_an_approvers_starts(company):
    def state(person):
        return company.service(person, "product").submit_meeting(*sample()).state

    assert [state(person) for person in ("Bo", "Gil", "Oz")] == ["active", "waiting", "waiting"]
    company.configure(approvers=["Ana"])
    assert [state(person) for person in ("Ana", "Bo")] == ["active", "waiting"]
    with refused(NO_CHANNEL):
        company.service("Ana", HOME).submit_meeting(*sample())


@covers("suggest")
def test_any_full_member_suggests_and_only_once(company):
    def suggests(person, place):
        subject = Suggestion(title="A message", date=dt.date(2026, 3, 4))
        return company.service(person, place).suggest(subject, sample()[1], Decision(text="Drop IE."), "one")

    before = company.stored()
    for person, place, why in (("Gil", "product", "full members"), ("Ana", "random", ABSENT)):
        with refused(why):
            suggests(person, place)
    assert company.stored() == before
    company.configure(approvers=["Ana"])
    assert suggests("Bo", "product").id == suggests("Bo", "product").id


def test_only_an_approver_tries_one_agent_and_only_where_the_bot_is(company):
    only, before = company.engine.routing.agents["minutes"], company.stored()
    for person, place, why in (
        ("Gil", "product", NOT_FULL),
        ("Oz", "product", NOT_FULL),
        ("Ana", "random", ABSENT),
    ):
        with refused(why):
            company.service(person, place).submit_meeting(*sample(), only=only)
    assert company.stored() == before
    row = company.service("Bo", "product").submit_meeting(*sample(), only=only)
    assert Driver(company.engine, row.id).steps == {"minutes": "done"}


def test_a_meeting_starts_once_however_often_it_is_delivered(company):
    def submit(origin):
        delivery = Delivery(origin=origin, content="the same words")
        return company.service("Ana", "product").submit_meeting(*sample(), delivery)

    first = submit("upload 1")
    assert submit("upload 1").id == first.id
    with pytest.raises(AlreadySubmitted) as refusal:
        submit("upload 2")
    assert (refusal.value.earlier.id, company.actions_of("Ana")) == (first.id, ["started"])


@covers("ship")
def test_only_an_approver_ships(company):
    before = company.stored()
    for person, place, why in (
        ("Gil", "product", NOT_FULL),
        ("Oz", "product", NOT_FULL),
        ("Ana", HOME, NO_CHANNEL),
    ):
        with refused(why):
            company.service(person, place).ship("1", "Add an export.")
    company.configure(approvers=["Ana"])
    with refused(NOT_LISTED):
        company.service("Bo", "product").ship("1", "Add an export.")
    assert company.stored() == before
    company.service("Ana", "product").ship("1", "Add an export.")
    with company.engine.database.read() as session:
        assert "Add an export." in session.get_one(InboxRow, "ship 1").body


@covers("require", "may_approve")
@pytest.mark.parametrize(
    ("person", "place", "channel", "granted"),
    [
        ("Bo", "product", "product", "READ VIEW APPROVE START"),
        ("Bo", HOME, "product", "READ VIEW APPROVE START"),
        ("Gil", "product", "product", "READ VIEW"),
        ("Oz", HOME, "product", "READ VIEW"),
        ("Cy", "design", "product", "READ"),
        ("Cy", HOME, "product", "READ"),
        ("Bo", HOME, "design", ""),  # His one channel has guests.
        ("Gil", "partners", "design", ""),
        ("Gil", HOME, "design", ""),
        ("Cy", "design", "leads", ""),
        ("Cy", HOME, "leads", ""),
        ("Dee", "billing", "product", ""),
        ("Dee", HOME, "product", ""),
    ],
)
def test_the_permissions_that_features_ask_for(company, person, place, channel, granted):
    service, channel = company.service(person, place), company.channels[channel]
    for permission in Permission:
        if permission.name in granted:
            service.require(permission, channel)
        else:
            with pytest.raises(Refused):
                service.require(permission, channel)
    assert service.may_approve(channel) == ("APPROVE" in granted)


@covers("lookup", "projects", "channel_names")
def test_the_lookup_tools_cover_a_channel_or_else_the_channels_that_the_viewer_is_in(company):
    company.meeting().approve(TIMELY)
    company.meeting("billing")

    def seen(person, place):
        service = company.service(person, place)
        names = service.channel_names([channel for view in service.projects for channel in view.own])
        listed = service.lookup.list_records(ListRecords(kind="requirement")).records
        return sorted(names.values()), {(one.project, one.status) for one in listed}

    assert seen("Bo", HOME) == (["product"], {("app", "in force"), ("app", "waiting")})
    assert seen("Ana", "design") == seen("Cy", HOME) == (["design"], {("app", "in force")})
    assert seen("Gil", "partners") == (["partners"], set())
    assert seen("Dee", HOME) == (["billing"], {("#billing", "waiting")})


@covers("may_suggest", "is_guest")
def test_any_full_member_may_suggest_and_a_guest_may_not(company):
    assert company.service("Cy", "design").may_suggest()
    assert not company.service("Gil", "product").may_suggest()
    assert [company.service(name, HOME).is_guest for name in ("Cy", "Gil")] == [False, True]


@covers("require_presence")
def test_the_bot_is_present_only_in_a_channel_that_it_can_post_in(company):
    company.service("Gil", "product").require_presence()
    company.people["Ana"].archive(company.channels["design"])
    for channel in ("random", "design"):
        with refused(ABSENT):
            company.service("Ana", channel).require_presence()


def test_a_request_asks_slack_once_however_often_it_is_checked(company):
    run = company.meeting()
    service, earlier = company.service("Bo", HOME), len(company.workspace.calls)
    service.require(Permission.APPROVE, run.row.channel)
    service.get(run.row, run.card(TIMELY).row.name)
    service.decide(run.row, run.seen(TIMELY), "rejected")
    assert Counter(call.method for call in company.workspace.calls[earlier:]) == {"conversations.members": 1}
