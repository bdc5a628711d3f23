import json
import time

from sqlalchemy import insert

from agents.prompting.template import Prompt
from bot.settings import Config
from bot.slack import blocks as b
from bot.slack.overview import agent_figures
from bot.store.tables import CaseRow
from tests.support.meeting import AUDITED, ENCRYPTED, TIMELY


def shown(run, rows, room=9000):
    usual = {"run_id": run.id, "channel": "C1", "record": "REQ-900", "kind": "requirement", "by": "ana"}
    usual |= {"agent": "scribe", "prompt": "a" * 64, "offline": False, "outcome": "approved", "step_id": 1}
    with run.engine.database.write() as session:
        session.connection().execute(insert(CaseRow), [usual | row for row in rows])
    began = time.process_time()
    with run.engine.database.read() as session:
        return agent_figures(session, ["C1"], room), time.process_time() - began


def test_versions_and_offline_drafts_are_counted_apart(upload):
    rows = [{"seconds": 60}, {"seconds": 120}, {"seconds": 240, "outcome": "edited"}]
    rows += [{"seconds": 90_000, "outcome": "rejected"}, {"seconds": None, "outcome": "added"}]
    rows += [{"seconds": 5, "prompt": "b" * 64, "step_id": 3}, {"seconds": 5, "channel": "C2"}]
    rows += [{"seconds": 9000, "prompt": None, "offline": True, "outcome": "rejected", "step_id": 2}]
    (_, agents, _), _ = shown(upload(go=False), rows)
    assert agents["elements"][1]["elements"][1]["text"].splitlines()[1:] == [
        "bbbbbbbb: 1 reviewed · 100% untouched · 5 s · $0.00",
        "offline: 1 reviewed · 0% untouched · 2 hours",
        "aaaaaaaa: 4 reviewed · 50% untouched · 3 min · $0.00 · 1 missed",
    ]


def test_a_long_history_is_read_quickly_and_fits_in_one_message(upload):
    rows = [{"agent": f"agent_{n % 40}", "prompt": f"{n % 1000:08}", "seconds": n} for n in range(20_000)]
    blocks, took = shown(upload(go=False), rows)
    words = json.dumps(blocks)
    assert b.size(blocks) < 9300 and "22 older versions" in words and "more agents" in words
    assert took < 1


def test_status_counts_clicks_in_the_channels_that_one_is_in(slack, start):
    private = slack.workspace.add_channel("board", members=[slack.ana])
    start(config=Config(projects={"app": {"channels": [slack.channel.id, private.id]}}))
    thread = slack.meeting(channel=private)
    for button, text in (("Approve", TIMELY), ("Approve", ENCRYPTED), ("Reject", AUDITED)):
        thread.click(slack.ana, button, text)
        thread.card(text, " by ")
    slack.ana.command(slack.channel, "/countersign status")
    words = slack.told(slack.ana, "The agents in your 2 channels").words
    version = Prompt.load("requirements", "requirement_extractor").hash[:8]
    assert f"requirement_extractor\n{version}: 3 reviewed · 66% untouched" in words
    assert f"{Prompt.load('requirements', 'minutes').hash[:8]}: none reviewed · $0.0" in words
    assert "$0.00" not in words
    slack.bo.command(slack.channel, "/countersign status")
    assert "reviewed" not in slack.told(slack.bo, "No meetings yet").words
