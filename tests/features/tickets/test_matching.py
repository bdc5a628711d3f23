"""Comparing tickets with the backlog, and Link, Comment with the quote and File anyway."""

import re
from dataclasses import replace

import pytest

from agents.project.backlog_matcher import backlog_matcher
from agents.project.issue_commenter import issue_commenter
from agents.project.ticket_writer import ticket_writer
from agents.records.minutes import Decision
from agents.records.requirement import Requirement
from bot.engine.card_views import OFFLINE, AlreadyDecided, Outdated
from bot.engine.run import Refused
from bot.features.tickets import comparing, linking
from bot.features.tickets.existing_issues import DecisionCommenting
from bot.features.tickets.linking import Answer
from bot.queries.memory import ProjectMemory
from bot.queries.named_issues import ProjectIssues
from bot.routing import Approved
from evals.messages_api import HttpError
from tests.support import tickets
from tests.support.backlog import issue, put_in_backlog, read_backlog
from tests.support.meeting import MIGRATION, TIMELY
from tests.support.tickets import SAID, THREAD, TicketScript, approve_item, poll_tracker, requirement

TITLE, THEIRS = "Make exports fast", "What Sam wrote."
LOOKS = "Looks like TASK-240, In Progress, Sam."
QUICKER = "The export must finish within 30 seconds."
DROPPED = "Exports stay as slow as they are."


class Matching(TicketScript):
    """Picks the first candidate that has these words."""

    same = TITLE

    def reply(self, request):
        found = re.findall(rf"(?m)^(?:Candidate|Issue) (\d+) .*{self.same}", request.user)
        if request.title == "MatchReply":
            return {"same": int(found[0]) if found else 0}
        if request.title == "AffectedReply":
            return {"affected": [{"issue": int(n), "effect": "cancels"} for n in found]}
        return super().reply(request)


@pytest.fixture
def script():
    return Matching()


@pytest.fixture
def start(start_team):
    def start(project, **how):
        usual = tickets.routing()
        routes = {
            Approved(Requirement): [ticket_writer, backlog_matcher],
            Approved(Decision): [issue_commenter],
        }
        routing = replace(usual, routes={**usual.routes, **routes})
        team = start_team(routing, {"app": {"channels": ["C1"], **project}}, **how)
        team.frontend.link = THREAD
        return team

    return start


@pytest.fixture
def theirs(site):
    site.users["sam"] = "Sam"
    site.add_issue("TASK-7", "Export to PDF")
    return site.add_issue("TASK-240", TITLE, THEIRS, status="In Progress", fields={"assignee": "sam"})


@pytest.fixture
def team(start, site, theirs):
    return start({"jira": "TASK"}, site=site)


def answer(case, choice, seen=None, by="ana"):
    linking.answer(case.service(by), case.row, seen or case.seen(case.draft.row.name), choice)
    case.drain()


def recheck(team, poll=None):
    read_backlog(team.engine)
    (poll or comparing.Rechecking())(team.engine)
    team.settle()


def untouched(site):
    return not site.sent("create") and not site.sent("edit")


def test_a_match_is_named_and_never_filed_in_bulk(team, site):
    case = approve_item(team, requirement())
    assert case.draft.warnings == (LOOKS,)
    for words in (TITLE, "/browse/TASK-240", "'Link'", "Comment with the quote", "File anyway"):
        assert words in case.drawn
    (refusal,) = case.approve_the_rest([case.seen("TKT-001")])
    case.drain()
    assert "click of its own" in str(refusal) and untouched(site)


def test_link_places_the_ticket_and_sends_none_of_the_meetings_words(team, site, theirs):
    case = approve_item(team, requirement())
    answer(case, Answer.LINK)
    poll_tracker(team)
    assert (case.place.key, case.place.status, case.draft.warnings) == ("TASK-240", "In Progress", ())
    assert [one["object"]["url"] for one in theirs.remote_links] == [THREAD]
    assert not theirs.comments and untouched(site) and "second" not in str(theirs)


@pytest.mark.both_databases
def test_a_comment_keeps_the_quote_as_text_and_is_posted_once_though_its_answer_is_lost(team, site, theirs):
    said = SAID.model_copy(update={"quote": "Ask [~admin] about {code} in sixty seconds."})
    case = approve_item(team, requirement(evidence=(said,)))
    seen = case.seen("TKT-001")
    site.fail("add_comment", "drop_after")
    answer(case, Answer.COMMENT, seen)
    with pytest.raises(AlreadyDecided):
        answer(case, Answer.FILE, seen)
    ((_, text),) = theirs.comments
    assert TIMELY in text and "sixty seconds" in text and "Ana Ruiz" in text
    assert "[~admin]" not in text and "{code}" not in text
    assert case.place.key == "TASK-240" and untouched(site)


def test_on_github_a_comment_goes_to_the_issue(start, hub):
    theirs = hub.add_issue("acme/api", TITLE, THEIRS)
    team = start({"repositories": {"api": {"github": "acme/api"}}}, hub=hub)
    read_backlog(team.engine)
    case = approve_item(team, requirement())
    answer(case, Answer.COMMENT)
    assert case.place.key == "acme/api#1" and len(hub.issues) == len(hub.sent("add_comment")) == 1
    assert (theirs.title, theirs.body) == (TITLE, THEIRS)


@pytest.mark.parametrize("private", [True, False])
def test_an_issue_in_another_repository_counts_if_that_may_take_a_meetings_words(start, hub, private):
    hub.add_repo("acme/web", hub.repos["acme/api"].path, private=private)
    hub.add_issue("acme/web", TITLE, THEIRS)
    team = start({"repositories": {name: {"github": f"acme/{name}"} for name in ("api", "web")}}, hub=hub)
    read_backlog(team.engine)
    assert len(decide(team, "Drop acme/web#1.").of_kind("issue comment")) == private
    case = approve_item(team, requirement("Exports must be fast, as acme/web#1 says."))
    assert case.draft.warnings == ("Looks like acme/web#1, open.",) * private
    if private:
        answer(case, Answer.COMMENT)
        assert case.place.key == "acme/web#1" and len(hub.issues) == len(hub.sent("add_comment")) == 1


def test_file_anyway_creates_an_issue_that_later_edits_update(team, site, theirs):
    case = approve_item(team, requirement())
    answer(case, Answer.FILE)
    case.edit("TKT-001", title="Export in a minute")
    assert not case.draft.warnings and "File anyway" not in case.drawn
    case.file()
    assert site.issues[case.place.key].summary == "Export in a minute"
    assert (len(site.issues), theirs.summary, theirs.comments) == (3, TITLE, [])


def test_an_edit_or_a_replacement_offers_another_comment_and_rewrites_nothing(team, site, theirs):
    case = approve_item(team, requirement())
    answer(case, Answer.LINK)
    case.revise(text=QUICKER)
    assert case.draft.needs_own_click and "Update TASK" not in case.drawn and not theirs.comments
    answer(case, Answer.COMMENT)
    later = approve_item(team, requirement("The export must finish within 10 seconds."), revising=[case])
    assert later.draft.needs_own_click and "Update TASK" not in later.drawn
    later.file()
    assert [re.search(r"\d+ seconds", text)[0] for _, text in theirs.comments] == ["30 seconds", "10 seconds"]
    assert later.place.key == "TASK-240" and untouched(site)


@pytest.mark.parametrize("how", ["withdrawn", "revised", "withdrawn and revised"])
def test_a_wrong_link_is_undone_by_filing_without_touching_that_issue(team, site, theirs, how):
    case = approve_item(team, requirement())
    answer(case, Answer.COMMENT)
    if "withdrawn" in how:
        team.reject("TKT-001")
        poll_tracker(team)
        assert case.place is None and not team.memory().placed_as("TASK-240")
    if "revised" in how:
        case.revise(text=QUICKER)
    else:
        team.decide("TKT-001", "reopened")
        poll_tracker(team)
        assert case.place is None
    answer(case, Answer.FILE)
    assert case.place.key == "TASK-241" and not site.sent("edit") and len(theirs.comments) == 1


def test_linking_again_after_a_withdrawal_posts_no_second_comment(team, theirs):
    case = approve_item(team, requirement())
    answer(case, Answer.COMMENT)
    team.reject("TKT-001")
    team.decide("TKT-001", "reopened")
    answer(case, Answer.COMMENT)
    assert case.place.key == "TASK-240" and len(theirs.comments) == 1


@pytest.mark.both_databases
def test_a_draft_that_repeats_another_can_link_to_it_once_that_is_filed(team, site, script):
    script.same = "Do: The export"
    first, second = approve_item(team, requirement()), approve_item(team, requirement(QUICKER))
    assert second.draft.warnings == ("Looks like TKT-001, not filed.",) and "File anyway" not in second.drawn
    first.file()
    team.settle()
    assert second.draft.warnings == ("Looks like TASK-241.",)
    answer(second, Answer.COMMENT)
    first.edit("TKT-001", title="Export in a minute")
    first.file()
    assert site.issues["TASK-241"].summary == "Export in a minute"
    assert (second.draft.row.state, second.place.key) == ("approved", "TASK-241")


def test_a_link_keeps_no_issue_readable_once_the_channel_that_filed_it_is_private(start, site, script):
    script.same, team = "Do: The export", start({"jira": "TASK", "channels": ["C1", "C2"]}, site=site)
    key = tickets.file_ticket(team).place.key
    answer(approve_item(team, requirement(QUICKER), channel="C2"), Answer.LINK)

    def read():
        return ProjectIssues(team.engine.integrations("C2"), ProjectMemory(team.engine, "C2")).read(key)

    assert SAID.quote in read().description
    team.frontend.private.add("C1")
    assert not read()


def test_two_drafts_of_one_meeting_are_compared_with_each_other(team, script):
    script.same = "Do: The export"
    team.engine.routing.agents["scribe"].heard = [requirement(), requirement(QUICKER)]
    meeting = team.agrees(TIMELY, QUICKER)
    team.settle()
    assert any("not filed" in "".join(one.warnings) for one in meeting.of_kind("ticket"))


def test_a_key_that_was_spoken_nearby_is_a_candidate_however_unlike_its_issue(team, site):
    site.seed((f"The export must finish, part {n}", "") for n in range(40))
    site.add_issue("TASK-312", "Zeppelin")
    team.engine.routing.agents["scribe"].heard = [requirement()]
    team.meets(SAID.quote, "That is task three twelve, I think.").approve(TIMELY).drain()
    assert "Candidate 1 (TASK-312" in team.asked("MatchReply")[0].user


def test_a_key_that_was_typed_under_redo_is_a_candidate(team, site):
    site.seed((f"The export must finish, part {n}", "") for n in range(40))
    site.add_issue("TASK-312", "Zeppelin")
    approve_item(team, requirement()).again("ticket_writer", "This is TASK-312.")
    assert "Candidate 1 (TASK-312" in team.asked("MatchReply")[-1].user


def test_an_open_issue_that_the_ticket_names_is_offered_though_it_seems_other_work(team, site, script):
    script.same = "nothing"
    site.add_issue("TASK-9", "Old exports", status="Done")
    assert not approve_item(team, requirement(f"{QUICKER} That follows TASK-9.")).draft.warnings
    case = approve_item(team, requirement("Exports can be paused, as part of TASK-240."))
    assert case.draft.warnings == ("Names TASK-240, In Progress, Sam, which seems to be other work.",)
    answer(case, Answer.LINK)
    assert case.place.key == "TASK-240" and untouched(site)


def test_an_edited_draft_is_compared_again_and_its_old_buttons_do_nothing(team, script, theirs):
    case = approve_item(team, requirement())
    seen, script.same = case.seen("TKT-001"), "nothing"
    case.edit("TKT-001", title="Warn of a slow export")
    assert not case.draft.warnings
    with pytest.raises(Outdated):
        answer(case, Answer.COMMENT, seen)
    with pytest.raises(Refused, match="no existing issue"):
        answer(case, Answer.COMMENT)
    assert not theirs.comments


def test_a_ticket_is_not_filed_in_bulk_while_it_is_compared_again(team, site, script):
    script.same = "nothing"
    case = approve_item(team, requirement())
    script.same = TITLE
    case.service().edit(case.row, case.seen("TKT-001"), {"title": "Fast exports"})
    assert case.approve_the_rest([case.seen("TKT-001")])
    case.drain()
    assert case.draft.warnings == (LOOKS,) and untouched(site)


def test_a_waiting_card_follows_the_backlog_and_costs_nothing_while_that_is_still(
    team, site, script, monkeypatch
):
    monkeypatch.setattr(comparing, "FRESH", 0)
    script.same, poll = "Speed up", comparing.Rechecking()
    case = approve_item(team, requirement())
    for _ in range(2):
        recheck(team, poll)
    assert not case.draft.warnings and case.step("backlog_matcher").attempt == 1
    new = site.add_issue("TASK-300", "Speed up the export")
    recheck(team, poll)
    assert case.draft.warnings == ("Looks like TASK-300, To Do.",)
    new.status = "Done"
    recheck(team, poll)
    assert case.draft.warnings == ("Looks like TASK-300, Done. It is closed, and linking won't reopen it.",)
    new.security = "Managers"
    recheck(team, poll)
    assert "TASK-300" not in case.drawn


def test_a_ticket_that_was_drafted_before_there_was_a_comparison_gets_one(team):
    case = approve_item(team.with_engine(routing=tickets.routing()), requirement())
    assert not case.draft.warnings
    recheck(team)
    assert team.card("TKT-001").warnings == (LOOKS,)


def test_a_ticket_that_gives_an_issue_back_is_compared_before_it_is_filed(team, script):
    script.same = "nothing"
    first = tickets.file_ticket(team)
    later = approve_item(team, requirement(QUICKER), revising=[first])
    script.same = TITLE
    later.decide(later.source, "rejected")
    later.decide(later.source, "reopened")
    later.approve(later.source, as_new=True).drain()
    assert LOOKS in later.draft.warnings


def test_an_issue_that_was_hidden_since_it_was_indexed_is_neither_named_nor_written_to(team, theirs):
    case = approve_item(team, requirement())
    theirs.security = "Hidden"
    assert TITLE not in approve_item(team, requirement(QUICKER)).drawn
    answer(case, Answer.COMMENT)
    assert "nothing was sent" in case.sending.says and not theirs.comments and case.place is None


def test_an_issue_that_moved_away_since_it_was_indexed_does_not_stop_the_comparison(team, site):
    read_backlog(team.engine)
    site.move("TASK-240", "HR-1")
    assert not approve_item(team, requirement()).draft.warnings


def test_a_channel_that_gains_guests_is_shown_no_issue_and_links_to_none(team, theirs):
    case = approve_item(team, requirement())
    team.frontend.with_guests.add("C1")
    with pytest.raises(Refused, match="has guests"):
        answer(case, Answer.COMMENT)
    recheck(team)
    assert "TASK-240" not in case.drawn and TITLE not in case.drawn
    assert re.fullmatch("Not compared with the backlog.*guests.*", *case.draft.warnings)


def test_only_an_approver_links_and_not_from_a_channel_that_has_become_private(start, site, theirs):
    team = start({"jira": "TASK"}, site=site)
    case = approve_item(team, requirement())
    with pytest.raises(Refused, match="another channel"):
        linking.answer(team.service("C2"), case.row, case.seen("TKT-001"), Answer.COMMENT)
    team.frontend.private.add("C1")
    answer(case, Answer.COMMENT)
    assert "private channel" in case.sending.says and not theirs.comments


def test_while_the_index_fills_the_cards_say_so_and_are_then_compared_with_no_click(team):
    put_in_backlog(team.engine, issue("TASK-7", "Export to PDF"), filled=False)
    case, decided = approve_item(team, requirement()), decide(team)
    assert case.draft.warnings[0].startswith("Not compared with the backlog.")
    assert "Not compared with the backlog." in decided.drawn
    recheck(team)
    assert case.draft.warnings == (LOOKS,) and decided.of_kind("issue comment")


@pytest.mark.parametrize("fault", [HttpError(400), {"same": 9}], ids=["error", "unknown issue"])
def test_a_comparison_that_fails_says_so_and_can_be_run_again(team, script, fault):
    script.first["MatchReply"] = [fault]
    case = approve_item(team, requirement())
    assert case.draft.warnings == ("Not checked: Backlog.",) and "Compare again" in case.drawn
    case.again("backlog_matcher")
    assert case.draft.warnings == (LOOKS,)


@pytest.mark.parametrize(
    ("text", "matches"),
    [("Exports must be fast.", True), ("Finish TASK-240 in a minute.", True), ("Exports are logged.", False)],
)
def test_without_a_key_plain_rules_match_a_named_key_or_a_repeated_title(team, text, matches):
    warnings = approve_item(team.with_engine(claude=None), requirement(text)).draft.warnings
    assert OFFLINE in warnings and (LOOKS in warnings) == matches


def decide(team, text=DROPPED):
    scribe = team.engine.routing.agents["scribe"]
    scribe.produces, scribe.heard = (Decision, Requirement), [Decision(text=text, evidence=(SAID,))]
    meeting = team.meets(SAID.quote).approve(text)
    meeting.drain()
    return meeting


def test_a_decision_that_cancels_an_open_issue_offers_a_comment(team, site, theirs, monkeypatch):
    monkeypatch.setattr(DecisionCommenting, "timeout", 0)
    site.add_issue("TASK-9", f"{TITLE} once", status="Done")
    meeting = decide(team)
    assert meeting.only("issue comment").card.text == "DEC-001 cancels TASK-240, In Progress, Sam."
    assert "Comment with the quote" in meeting.drawn and not theirs.comments
    site.fail("add_comment", "drop_after")
    team.approve("CMT-001")
    ((_, text),) = theirs.comments
    assert DROPPED in text and SAID.quote in text and theirs.status == "In Progress" and untouched(site)
    team.edit("DEC-001", text="Exports stay slow until May.")
    team.approve("DEC-001", "CMT-001")
    assert "until May" in theirs.comments[1][1]


def test_a_decisions_comment_is_not_sent_from_a_channel_that_has_become_private(team, theirs):
    meeting = decide(team)
    team.frontend.private.add("C1")
    team.approve("CMT-001")
    assert "private channel" in meeting.drawn and not theirs.comments


def test_with_no_tracker_no_ticket_is_offered_and_no_comparison_is_waited_for(start_team):
    meeting = start_team().uploads().approve(TIMELY, MIGRATION)
    assert meeting.steps["backlog_matcher"] == "idle" and "Make ticket" not in meeting.drawn


def test_why_an_issue_starts_from_its_ticket_and_not_from_a_later_comment(team):
    answer(approve_item(team, requirement()), Answer.LINK)
    decide(team)
    team.approve("CMT-001")
    assert [one.id for one in team.service().search("TASK-240")] == ["TKT-001"]


def test_a_withdrawn_decision_posts_no_comment(team, theirs):
    decide(team)
    team.reject("DEC-001")
    with pytest.raises(Refused, match="withdrawn"):
        team.approve("CMT-001")
    assert not theirs.comments


@pytest.mark.parametrize("channel", ["private", "with_guests"])
def test_a_decision_in_a_private_channel_or_among_guests_names_no_issue(team, channel):
    getattr(team.frontend, channel).add("C1")
    assert "TASK-240" not in decide(team, "Drop TASK 240.").drawn and not team.asked("AffectedReply")
