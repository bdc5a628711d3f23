"""The Requirements, Needs a look and Checks messages."""

import pytest

from bot.local import validation, visible_text
from bot.slack.blocks import Message
from bot.slack.message_text import controls_of
from evals.messages_api import Stop
from tests.support.backlog import read_backlog
from tests.support.meeting import AUDITED, ENCRYPTED, POSTGRES, SPEECH, TIMELY, vtt, weighed
from tests.support.runs import driving
from tests.support.settings import connected
from tests.support.slack.before_recaps import predate_recaps
from tests.support.slack.driver import in_order

DOUBT = "It may have been MySQL."


def words(run, name):
    return visible_text.words(run.parts[name].message.blocks, str)


def approved_at_once(run, name):
    """Return the ids that each of the message's bulk buttons would approve."""
    controls = controls_of({"blocks": run.parts[name].message.blocks})
    return [one["value"].split()[1::2] for one in controls if one.get("action_id") == "rest"]


def doubt_the_decision(script):
    script.minutes["decisions"][0]["unclear"] = DOUBT


def test_a_requirement_has_its_best_quote_two_buttons_and_a_menu(thread):
    card = thread.card(TIMELY)
    in_order(card, "REQ-001", "non-functional", "P1", TIMELY, "Ana Ruiz, 3:00")
    assert "Agreed." not in card and card.endswith("Approve\nReject")
    assert thread.says(TIMELY).menu(TIMELY) == ["Edit", "Skip", "Show quotes"]
    in_order(thread.card(ENCRYPTED), "⚠️ P0", ENCRYPTED, "Why P0")


def test_a_skipped_card_shrinks_in_its_place_and_can_be_brought_back(slack, thread):
    thread.click(slack.ana, "Skip", AUDITED)
    assert SPEECH[4][1] not in thread.card(AUDITED, "Skipped by @Ana Ruiz")
    in_order(thread.says(TIMELY).words, TIMELY, AUDITED, ENCRYPTED)
    assert "with no warning" not in thread.words and "Approve" not in thread.says(AUDITED).menu(AUDITED)
    thread.click(slack.bo, "Undo skip", AUDITED)
    thread.card(AUDITED, SPEECH[4][1])


def test_an_item_is_skipped_and_brought_back_from_home(slack, thread, database):
    predate_recaps(database)
    ana = slack.ana
    ana.click(ana.open_home(), "Skip", near=AUDITED)
    slack.wait(lambda: "REQ-002 is skipped" in ana.home.words)
    assert ana.home.words.count(AUDITED) == 1
    ana.click(ana.home, "Undo skip")
    slack.wait(lambda: "REQ-002 is open again" in ana.home.words)


def test_a_warned_item_leads_with_what_to_check_and_stays_when_that_is_answered(upload, script):
    doubt_the_decision(script)
    run = upload()
    in_order(words(run, "warned"), "Needs a look", DOUBT, POSTGRES, SPEECH[6][1])
    assert run.drawn.count(POSTGRES) == 1
    run.edit(POSTGRES, text="Use MySQL.")
    run.decide("Use MySQL.", "approved")
    assert words(run, "warned").splitlines()[1:] == [
        "DEC-001  ·  Use MySQL.",
        "architectural",
        "✅ Approved by @ana.",
        "Edited by @ana.",
    ]


def test_a_message_with_nothing_to_show_is_not_posted(upload, script):
    doubt_the_decision(script)
    for draft in (*script.requirements, *script.minutes["decisions"]):
        draft["weight"] = "minor"
    assert list(upload().messages) == ["status", "checks"]


def test_offline_is_said_once_a_message_and_no_draft_is_approved_in_bulk(settings):
    with driving(settings.model_copy(update={"anthropic_api_key": None})) as upload:
        run = upload()
        for name in ("requirements", "warned", "checks"):
            assert words(run, name).count("Offline") == 1, name
            assert words(run, name).lower().count("not checked") == 1, name
        assert approved_at_once(run, "requirements") == approved_at_once(run, "warned") == []


def test_with_no_key_one_approve_covers_the_checks_that_ran_and_passes_no_other(slack, start):
    start(anthropic_api_key=None)
    thread = slack.meeting()
    checks = thread.says("Priority: ")
    assert checks.buttons == ["Approve", "Reject…"]
    slack.ana.click(checks, "Approve")
    checks = thread.says("✅ Priority: ")
    (unchecked,) = (line for line in checks.words.splitlines() if "not checked" in line)
    assert "✅" not in unchecked and checks.buttons == ["Change…"] and "Offline" in checks.words
    assert all(word in thread.says("REQ-001").words for word in ("Offline", "Not checked"))


def test_a_failed_check_is_said_once_and_retry_clears_it(slack, bot, script):
    script.first["EvidenceReply"] = [Stop("max_tokens", "{")]
    thread = slack.drop()
    checks = thread.says("❌ Evidence failed.")
    assert thread.says(TIMELY).words.count("Not checked: Evidence.") == 1
    assert "with no warning" not in thread.words
    slack.ana.click(checks, "Retry")
    thread.says("Approve 2 with no warning")
    slack.wait(lambda: "failed" not in thread.words and "Not checked" not in thread.words)


def test_checks_are_approved_together_and_reject_asks_which(slack, thread):
    ana, checks = slack.ana, thread.says("Evidence: ")
    assert checks.buttons == ["Open", "Approve", "Reject…"]
    ana.click(checks, "Reject…")
    ana.click(ana.modal, "Reject", near="Priority")
    assert "Rejected by @Ana Ruiz" in ana.modal.card("Priority")
    assert "P1" not in thread.says("Not checked: Priority").card(TIMELY)
    ana.click(thread.says("🚫 Priority: "), "Approve")
    assert "🚫 Priority: " in thread.says("✅ Evidence: ").words


@pytest.fixture
def on_jira(slack, start, settings, site):
    slack.guest.leave(slack.channel)
    ready = connected(settings, {"app": {"channels": [slack.channel.id], "jira": "TASK"}}, site)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})


def test_a_ticket_is_filed_on_its_requirements_card(slack, on_jira, site):
    thread = slack.meeting()
    before = [message.ts for message in thread.messages]
    thread.click(slack.ana, "rest", "Approve 2 with no warning")
    drafted = thread.says("File 2 with no warning")
    in_order(drafted.words, "REQ-001", "TKT-", "File creates an issue in TASK", "2 quotes", "REQ-002", "TKT-")
    thread.click(slack.ana, "rest", "File 2 with no warning")
    slack.wait(lambda: thread.words.count("📍 TASK-") == 2)
    assert len(site.issues) == len(thread.says("📍").links) == 2
    assert [message.ts for message in thread.messages] == before


def test_a_ticket_that_is_too_long_to_show_is_filed_only_where_it_is_shown(slack, on_jira, script, site):
    criteria = [f"Case {'abcdefghijkl'[n]}: " + "it holds, " * 95 for n in range(12)]
    script.first["TicketReply"] = [{"title": "The long one", "criteria": criteria}]
    thread = slack.meeting()
    thread.click(slack.ana, "rest", "Approve 2 with no warning")
    thread.says("File creates an issue")
    message = thread.says("No room for it here")
    assert (message.buttons.count("File"), "with no warning" in message.words) == (1, False)
    slack.ana.click(message, "Open", near="The long one")
    assert all(one.strip() in slack.ana.modal.words for one in criteria)
    slack.ana.click(slack.ana.modal, "File")
    slack.wait(lambda: site.issues)


def test_a_ticket_with_no_room_still_names_the_issue_that_it_looks_like(start_team, script, site):
    site.add_issue("TASK-240", "Make exports fast", status="In Progress")
    criteria = [f"Case {letter}: " + "it holds, " * 95 for letter in "abcdefghijkl"]
    script.first["TicketReply"] = [{"title": "The long one", "criteria": criteria}]
    script.first["MatchReply"] = [{"same": 1}]
    team = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site)
    read_backlog(team.engine)
    run = team.uploads()
    run.decide(TIMELY, "approved")
    in_order(words(run, "requirements"), "The long one", "Looks like TASK-240, In Progress", "No room")


def test_a_ticket_that_was_not_compared_shows_how_to_try_again(start_team, script, site):
    site.add_issue("TASK-240", "Make exports fast")
    script.first["MatchReply"] = [{"same": 9}]
    team = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site)
    read_backlog(team.engine)
    run = team.uploads()
    run.decide(TIMELY, "approved")
    in_order(words(run, "requirements"), "TKT-001", "Compare again", "File", "Not compared")


def test_an_approved_requirement_says_what_its_ticket_waits_for(start_team, site):
    run = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site).uploads()
    run.decide(TIMELY, "approved", go=False)
    assert "⏳ Drafting its ticket." in words(run, "requirements")
    run.advance("ticket_writer")
    assert "⏳ Comparing with the backlog." in words(run, "requirements")
    run.drain()
    assert "⏳" not in words(run, "requirements") and "TKT-001" in words(run, "requirements")


def test_an_adrs_file_is_not_posted_before_its_card(start_team, script, site):
    script.minutes["decisions"][0]["architectural"] = True
    run = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site).uploads()
    run.decide("DEC-001", "approved", go=False)
    run.advance("adr_writer")
    (file,) = (name for name in run.parts if name.startswith("file ARC-001"))
    assert run.steps["issue_commenter"] == "queued" and file not in run.messages
    run.drain()
    assert file in run.messages


def test_the_ticket_of_a_minor_requirement_has_a_card_of_its_own(start_team, script, site):
    script.requirements[0]["weight"] = "minor"
    run = start_team(projects={"app": {"channels": ["C1"], "jira": "TASK"}}, site=site).uploads()
    assert TIMELY not in words(run, "requirements")
    run.decide(TIMELY, "approved")
    in_order(words(run, "tickets"), "Tickets", "TKT-001", f"For REQ-001: {TIMELY}", "File")
    assert "TKT-001" not in words(run, "requirements")


def many(script, count, length=1):
    """Have the meeting yield so many key requirements, and as many decisions with a warning."""
    filler = " The 界 <&> must hold." * length
    speech = [("Ana Ruiz", f"Rule {n} is agreed.{filler}") for n in range(1, count + 1)]
    script.requirements = [weighed(f"Rule {n}:{filler}", n, type="goal") for n in range(1, count + 1)]
    script.minutes["decisions"] = [
        weighed(f"Choice {n}:{filler}", n, architectural=False) | {"unclear": DOUBT}
        for n in range(1, count + 1)
    ]
    return speech


@pytest.mark.parametrize("length", [1, 45])
def test_150_items_take_four_messages_that_slack_accepts(upload, script, length):
    run = upload(speech=many(script, 75, length))
    assert list(run.messages) == ["status", "requirements", "warned", "checks"]
    for message in run.messages.values():
        assert isinstance(message, Message) and validation.content({"blocks": list(message.blocks)})
    assert all("70 more  ·  70 to decide" in words(run, name) for name in ("requirements", "warned"))
    assert approved_at_once(run, "requirements") == [[f"REQ-00{n}" for n in range(1, 6)]]


def test_every_card_of_a_long_meeting_can_be_decided_and_none_moves(slack, bot, script):
    ana, thread = slack.ana, slack.meeting(data=vtt(many(script, 17)))
    thread.click(ana, "rest", "Approve 5 with no warning")
    thread.card("Rule 5:", "Approved")
    assert "Rule 6:" not in thread.words

    ana.click(thread.says("Rule 5:"), "Show them")
    ana.click(ana.modal, "Edit", near="Rule 6:")
    assert ana.submit({"Statement": "Rule 6: reworded."}) == {}
    ana.click(ana.modal, "Approve", near="Rule 6: reworded.")
    ana.click(ana.modal, "Skip", near="Rule 7:")
    ana.click(ana.modal, "Approve 8 with no warning")
    in_order(ana.modal.words, "1 to 10 of 12", *(f"Rule {n}:" for n in range(6, 16)))
    ana.click(ana.modal, "Next")
    ana.click(ana.modal, "Reject", near="Rule 16:")
    ana.click(ana.modal, "Approve", near="Rule 17:")
    thread.says("12 more  ·  all decided")

    ana.click(ana.modal, "Withdraw…", near="Rule 17:")
    ana.click(ana.modal, "Withdraw")
    ana.click(ana.modal, "Back")
    assert "Rejected by @Ana Ruiz" in ana.modal.card("Rule 17:")


def test_a_refusal_shows_above_the_page_on_which_it_was_earned(slack, bot, script):
    thread = slack.meeting(data=vtt(many(script, 7)))
    for person in (slack.ana, slack.bo, slack.guest):
        person.click(thread.says("Choice 1:"), "Show them")
    slack.bo.click(slack.bo.modal, "Skip", near="Choice 6:")
    slack.ana.click(slack.ana.modal, "Approve", near="Choice 6:")
    in_order(slack.ana.modal.words, "DEC-006 has changed since", "Skipped by @Bo Lind", "Choice 7:")
    slack.guest.click(slack.guest.modal, "Approve", near="Choice 7:")
    assert "Approved" not in slack.guest.modal.card("Choice 7:")
    assert slack.guest.modal.words.startswith("Only full members")


def test_a_summary_that_is_too_long_for_a_line_is_approved_only_where_it_is_whole(upload):
    run = upload()
    run.edit("MIN-001", summary=f"{'We talked. ' * 300}The launch is off.")
    assert approved_at_once(run, "status") == [["DEC-001", "QST-001"]]
    in_order(words(run, "warned"), "MIN-001", "The launch is off.", "Approve")
