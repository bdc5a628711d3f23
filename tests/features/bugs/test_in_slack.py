from bot.slack.message_text import full_text
from tests.support.meeting import AUDITED, TIMELY, triage, triages
from tests.support.settings import connected
from tests.support.slack.driver import Thread

TITLE = triage()["title"]


def test_reports_on_a_message_and_on_a_card(slack, start, settings, site, script, claude):
    ready = connected(settings, {"app": {"channels": [slack.channel.id], "jira": "TASK"}}, site)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})
    monitor = slack.workspace.add_user("Monitor", bot=True)
    members = (*slack.channel.members, monitor.id)
    slack.workspace.team.channels.put(slack.channel.model_copy(update={"members": members}))
    root = monitor.say(slack.channel, "The export has 99 of 100 rows, with key sk-ant-" + "x1" * 12)
    slack.guest.shortcut(root, "report_bug")
    slack.told(slack.guest, "Only full members")
    slack.ana.shortcut(root, "report_bug")
    slack.told(slack.ana, "I am reading it")
    talk = Thread(slack, root.channel, root.ts)
    assert "with key [secret]” — Monitor" in talk.card(TITLE, "File creates an issue in TASK")
    talk.click(slack.ana, "Edit", TITLE)
    assert slack.ana.submit({"Root cause": "data", "Why that cause": ""}) == {}
    talk.card(TITLE, "Root cause: data")
    talk.click(slack.ana, "File", TITLE)
    talk.card(TITLE, "📍 TASK-")
    slack.bo.shortcut(root, "report_bug")
    slack.told(slack.bo, "has been reported before")
    talk.says("Rotate 1 credential")
    assert (len(talk.messages), len(site.issues), len(claude.requests)) == (2, 1, 1)
    slack.ana.command(slack.channel, "/countersign why BUG-001")
    assert TITLE in slack.told(slack.ana, "Why TASK-1").words

    thread = slack.meeting()
    script.first["TriageReply"] = [triage(nature="drafting mistake", happened="It took a joke in earnest.")]
    slack.ana.shortcut(thread.says(AUDITED), "report_bug")
    assert slack.ana.submit({"Which card?": f"REQ-002  {AUDITED}", "What is wrong?": "A joke!"}) == {}
    card = thread.card("It took a joke", "One-off, no ticket")
    assert "1 meeting (MTG-001)" in card and "“A joke!” — Ana Ruiz" in card
    assert "it is about REQ-002" in triages(claude)[-1].user

    slack.bo.shortcut(slack.bo.say(slack.channel, "The time limit is wrong too", thread.ts), "report_bug")
    thread.card(TITLE)
    assert f"REQ-001, by requirement_extractor: “{TIMELY}”" in triages(claude)[-1].user
    assert len(site.issues) == 1


def test_an_alert_is_read_wherever_its_app_has_put_the_words():
    def said(text):
        return {"type": "mrkdwn", "text": text}

    blocks = [
        {"type": "section", "text": said("KeyError: 'id'"), "fields": [said("Env: prod")]},
        {"type": "context", "elements": [said("Seen 40 times")]},
        {"type": "actions", "elements": [{"type": "button", "text": said("Resolve")}]},
    ]
    attached = {"title": "Disk is full", "fields": [{"title": "Host", "value": "db1"}], "fallback": "Alert"}
    alert = {
        "bot_id": "B1",
        "text": "New issue",
        "blocks": blocks,
        "attachments": [attached, {"fallback": "Down"}],
    }
    lines = ["New issue", "KeyError: 'id'", "Env: prod", "Seen 40 times", "Disk is full", "Host: db1", "Down"]
    assert full_text(alert).splitlines() == lines


def test_a_bug_that_the_team_already_has_is_linked_from_home(slack, start, settings, site, script):
    theirs = site.add_issue("TASK-9", "Off by one in the <!channel> export")
    ready = connected(settings, {"app": {"channels": [slack.channel.id], "jira": "TASK"}}, site)
    slack.guest.leave(slack.channel)
    start(**{name: getattr(ready, name) for name in ("config", "jira_url", "jira_email", "jira_token")})
    script.first["MatchReply"] = [{"same": 1}]
    root = slack.bo.say(slack.channel, "The export has 99 of 100 rows.")
    slack.ana.shortcut(root, "report_bug")
    talk = Thread(slack, root.channel, root.ts)
    assert "File anyway" in talk.card(TITLE, "Looks like TASK-9, To Do.")
    slack.ana.open_home()
    slack.wait(lambda: slack.ana.home and "Comment with the quote" in slack.ana.home.words)
    assert slack.ana.click(slack.ana.home, "Comment with the quote") is None
    assert "Linked, with a comment." in talk.card(TITLE, "📍 TASK-9")
    ((_, comment),) = theirs.comments
    assert "99 of 100 rows" in comment and len(site.issues) == 1
