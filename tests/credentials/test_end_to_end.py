"""Credentials are planted by each way in, and then looked for everywhere that words can go."""

import json
import logging
import sqlite3
import subprocess
from contextlib import closing

import pytest

from bot.features.standups.routine import Routine
from tests.support.command import countersign
from tests.support.credentials import ANTHROPIC, AWS_ID, AWS_SECRET, DATABASE, GITHUB, PASSWORD, SLACK, leaked
from tests.support.meeting import AUDITED, ENCRYPTED, POSTGRES, SPEECH, TIMELY, claim, vtt
from tests.support.settings import connected
from tests.support.slack.driver import Thread
from tests.support.standins.jira import JiraStandIn

pytestmark = pytest.mark.sqlite

WARNING = "A credential in this was masked"
CONNECTION = ("config", "jira_url", "jira_email", "jira_token", "github_api_url", "github_token")


def speech(aws, token, database):
    """On lines that a requirement and a decision quote."""
    lines = list(SPEECH)
    lines[2] = ("Ana Ruiz", f"The export must finish within 60 seconds, using {aws} for the bucket.")
    lines[3] = ("Bo Lind", f"Agreed, and it pushes with {token} each night.")
    lines[6] = ("Ana Ruiz", f"We have decided to use Postgres for the queue, at {database} from now on.")
    return vtt(lines)


PLANTED = speech(f"{AWS_ID} and {AWS_SECRET}", GITHUB, DATABASE)


class Places:
    """The running bot, and all that it has sent or kept."""

    def __init__(self, slack, start, settings, claude, caplog, site=None, hub=None):
        self.slack, self.claude, self.caplog, self.home = slack, claude, caplog, settings.home
        self.tracker, self.stop = site or hub, start.stop
        project = {"jira": "TASK"} if site else {"repositories": {"api": {"github": "acme/api"}}}
        ready = connected(settings, {"app": {"channels": [slack.channel.id], **project}}, site, hub)
        self.start = lambda: start(**{name: getattr(ready, name) for name in CONNECTION})
        caplog.set_level(logging.DEBUG, "bot")
        self.start()

    def git(self):
        every_object = ["git", "cat-file", "--batch-all-objects", "--batch"]
        folders = [path.parent for path in self.home.glob("records/*/.git")]
        return b"".join(subprocess.check_output(every_object, cwd=folder) for folder in folders)

    def leaks(self, stored_too):
        """By place. The bot is stopped first, so that nothing is still on its way."""
        self.stop()
        workspace = self.slack.workspace
        people = (self.slack.ana, self.slack.bo)
        places = {
            "Slack": [call.params for call in workspace.calls],
            "private replies": [message.words for person in people for message in person.ephemerals],
            "the model": [request.body for request in self.claude.requests],
            "the tracker": [(request.query, request.body) for request in self.tracker.requests],
            "git": self.git(),
            "the log": self.caplog.text,
        }
        if stored_too:
            places |= {path.name: path.read_bytes() for path in self.home.glob("*.db*")}
        return {place: found for place, content in places.items() if (found := leaked(content))}


@pytest.fixture
def places_with(slack, start, settings, claude, caplog):
    return lambda **tracker: Places(slack, start, settings, claude, caplog, **tracker)


@pytest.fixture
def on_jira(places_with):
    with JiraStandIn() as site:
        yield places_with(site=site)


@pytest.fixture(params=["Jira", "GitHub"])
def places(request, places_with):
    if request.param == "Jira":
        return request.getfixturevalue("on_jira")
    return places_with(hub=request.getfixturevalue("hub"))


def told(slack, person, *words):
    __tracebackhide__ = True
    slack.wait(lambda: any(all(one in dm.words for one in words) for dm in person.dms))


def file_and_publish(slack, places, thread):
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card("TKT-001", "File creates")
    thread.click(slack.ana, "File", "TKT-001")
    thread.card("TKT-001", "📍")
    assert any(b"secret" in request.body for request in places.tracker.requests)
    slack.wait(lambda: b"for the bucket" in places.git())


def test_an_upload_is_masked_and_its_uploader_told(slack, places):
    thread = slack.meeting(data=PLANTED, name=f"sync {SLACK}.vtt", comment=f"Our key is {ANTHROPIC}")
    notice = thread.says("Rotate 5 credentials").words
    assert "@Ana Ruiz" in notice and "a Slack token, in the file's name" in notice
    assert "a GitHub token, in line 4 (Bo Lind, 4:00)" in notice
    told(slack, slack.ana, "an Anthropic key", "#product")
    assert WARNING in thread.card(TIMELY) and WARNING not in thread.card(AUDITED)
    assert "with no warning" not in thread.words  # Only one requirement has none.
    assert WARNING in thread.card(POSTGRES) and POSTGRES not in thread.recap.words
    file_and_publish(slack, places, thread)
    assert places.leaks(stored_too=True) == {}


def test_what_people_type_is_masked_and_they_are_told(slack, on_jira, script):
    ana, bo, channel, reply = slack.ana, slack.bo, slack.channel, script.reply
    logged = {"decisions": [claim("Move to the new database.", 1, architectural=False)]}
    script.reply = lambda request: logged if request.title == "ThreadReply" else reply(request)
    thread = slack.meeting()

    ana.command(channel, f"/countersign run minutes Ana: The password is {PASSWORD} for now.")
    told(slack, ana, "your /countersign command", "a password")
    trial = slack.wait(lambda: [m for m in slack.workspace.messages(channel) if "Pasted text" in m.words])
    Thread(slack, channel.id, trial[0].ts).says("Minutes")  # Only then is the thread known to be the bot's.
    bo.say(channel, f"Try it with {SLACK}", trial[0].ts)
    told(slack, bo, "your message", "a Slack token")
    bo.say(channel, f"@Countersign who made {GITHUB}?")
    told(slack, bo, "your message", "a GitHub token")
    ana.command(channel, f"/countersign ask Who uses {AWS_ID}?")
    told(slack, ana, "your /countersign command", "an AWS access key")
    slack.told(ana, "You asked: Who uses [secret]?")

    thread.click(ana, "Edit", AUDITED)
    assert ana.submit({"Statement": f"Exports are logged to {DATABASE}"}) == {}
    told(slack, ana, "Edit REQ-002", "a password in a URL")
    assert WARNING in thread.card("Exports are logged to postgres://billing:[secret]@")
    thread.click(ana, "Reject", ENCRYPTED)
    thread.card(ENCRYPTED, "Rejected")
    thread.click(ana, "Add a reason", ENCRYPTED)
    assert ana.submit({"Why was it rejected?": f"The password is {PASSWORD}"}) == {}
    thread.card(ENCRYPTED, "Reason: The password is [secret]")

    talk = bo.say(channel, f"We move to {DATABASE} today")
    ana.shortcut(talk, "log_decision")
    Thread(slack, talk.channel, talk.ts).says("a password in a URL, in line 1 (Bo Lind)")
    complaint = bo.say(channel, f"The export fails with key {ANTHROPIC}")
    ana.shortcut(complaint, "report_bug")
    Thread(slack, complaint.channel, complaint.ts).says("an Anthropic key, in line 1 (Bo Lind)")

    bo.command(channel, "/standup join")
    bo.command(channel, "/standup")
    slack.wait(lambda: bo.modal and bo.modal.fields)
    blocked = list(Routine(zone="UTC").questions.values())[-1]
    assert bo.submit({blocked: f"AWS refuses {AWS_ID} {AWS_SECRET}"}) == {}
    told(slack, bo, "Stand-up", "an AWS secret key")
    assert on_jira.leaks(stored_too=True) == {}


def store_as_before_masking(path, words):
    """Puts these words in place of others in every row, where an earlier release would have had them."""
    with closing(sqlite3.connect(path)) as database, database:
        for table in ("transcripts", "records", "revisions"):
            for old, new in words.items():
                database.execute(f"UPDATE {table} SET body = replace(body, ?, ?)", (old, new))
        database.execute("UPDATE transcripts SET body = json_remove(body, '$.masked')")


@pytest.mark.parametrize("places", ["Jira", pytest.param("GitHub", marks=pytest.mark.long)], indirect=True)
def test_what_an_earlier_release_stored_is_masked_and_its_buttons_work(slack, places):
    ana, filler = slack.ana, "very " * 55
    thread = slack.meeting(data=speech("alpaca", "bison", f"{filler}camel"))
    places.stop()
    # The card cuts the last quote short in the middle of its key.
    words = {"alpaca": f"{AWS_ID} and {AWS_SECRET}", "bison": DATABASE, "camel": f"{'very ' * 9}{GITHUB}"}
    store_as_before_masking(places.home / "bot.db", words)
    places.start()

    thread.click(ana, "rest", "Approve 2 with no warning")
    slack.told(ana, "REQ-001 has a warning")
    thread.says("Rotate 4 credentials")
    thread.click(ana, "Show context", TIMELY)
    assert "using [secret] and [secret] for" in ana.modal.words
    ana.close_modal()
    thread.click(ana, "Edit", TIMELY)
    ana.close_modal()
    ana.open_home()
    ana.command(slack.channel, "/countersign why REQ-001")
    slack.told(ana, "using [secret]")
    thread.click(ana, "Approve", POSTGRES)
    thread.card(POSTGRES, "Approved")
    thread.click(ana, "Approve", "REQ-001")
    thread.card("TKT-002", "File creates")
    thread.click(ana, "File", "TKT-002")
    thread.card("TKT-002", "📍")
    assert any(b"for the bucket" in request.body for request in places.tracker.requests)
    slack.wait(lambda: b"for the bucket" in places.git())
    assert places.leaks(stored_too=False) == {}


def test_the_command_masks_what_it_prints_stores_and_writes(tmp_path, claude):
    (file := tmp_path / f"sync {SLACK}.vtt").write_bytes(PLANTED)
    model = {"ANTHROPIC_BASE_URL": claude.url, "ANTHROPIC_API_KEY": "sk-ant-dummy"}
    comment = f"The password is {PASSWORD}"
    done = countersign(tmp_path, "process", file, "--json", "--out", "records", "--comment", comment, **model)
    assert done.returncode == 0, done.stderr
    assert "masked a GitHub token, in line 4 (Bo Lind, 4:00). Rotate it." in done.stderr
    checklist = json.loads(done.stdout)["saved"]["checklist"]
    assert "Rotate these credentials" in checklist and "a password, in the comment" in checklist
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path != file]
    assert {".md", ".db"} <= {path.suffix for path in written}
    kept = [(path.name, path.read_bytes()) for path in written]
    assert not leaked((done.stdout, done.stderr, kept, [request.body for request in claude.requests]))
