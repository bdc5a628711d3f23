"""What `POST /meetings` makes of a body. test_in_slack.py has its signature."""

import json
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from bot.engine.run import Refused
from bot.events.cleaning import clean_up
from bot.features.arrivals.webhook import take_meeting
from bot.store.coordinator import Coordinator
from bot.store.tables import InboxRow
from tests.support.meeting import SPEECH, vtt

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def bot(arriving):
    bot = arriving()
    bot.post = lambda body: take_meeting(bot.engine, bot.inbox, body)
    return bot


def headed(file=None, **fields):
    head = "".join(f"# {name}: {value}\r\n" for name, value in {"channel": "C1", **fields}.items())
    return f"{head}\r\n".encode() + (vtt() if file is None else file)


def as_json(**fields):
    return json.dumps({"channel": "C1", "transcript": vtt().decode(), **fields}).encode()


def test_a_file_of_any_encoding_follows_its_head(bot):
    assert bot.post(headed(vtt().decode().encode("utf-16"), title="Café: Q3", date="2026-03-04T23:30:00Z"))
    bot.handle(ZoneInfo("Asia/Tokyo"))
    (meeting,) = bot.meetings
    assert (meeting["title"], meeting["date"], meeting["speakers"][1]) == (
        "Café: Q3",
        "2026-03-05",
        "Bo Lind",
    )


def test_json_holds_a_tools_own_json_and_an_absent_date_is_assumed(bot):
    turns = [{"speaker": who, "start": n, "end": n + 1, "text": text} for n, (who, text) in enumerate(SPEECH)]
    assert bot.post(as_json(transcript={"segments": turns}, id=7, title=None))
    bot.handle()
    (meeting,) = bot.meetings
    assert meeting["date_assumed"] and meeting["speakers"] == ["Ana Ruiz", "Bo Lind"]


def test_a_repeat_does_nothing_even_after_the_meeting_is_forgotten(bot):
    assert [bot.post(body) for body in (headed(), as_json(), headed(id="a"), as_json(id="a"))] == [1, 0, 1, 0]
    bot.handle()
    assert len(bot.meetings) == 1
    bot.forget_latest()
    assert (bot.post(headed()), bot.post(headed(id="b"))) == (False, True)
    bot.handle()
    assert bot.meetings == []
    assert bot.post(headed(channel="C2"))


def test_a_body_that_is_sent_again_months_later_does_not_revive_a_forgotten_meeting(clock, bot):
    bot.post(headed())
    bot.handle()
    bot.forget_latest()
    clock.to("2026-09-01 09:00")
    clean_up(bot.engine, Coordinator(), [])
    bot.post(headed())
    bot.handle()
    assert bot.meetings == []


def test_the_meetings_of_a_series_may_share_an_id(bot):
    assert bot.post(headed(id="weekly", date="2026-03-04"))
    assert bot.post(headed(vtt(SPEECH[:4]), id="weekly", date="2026-03-11"))
    bot.handle()
    assert len(bot.meetings) == 2


def test_credentials_are_masked_before_anything_is_stored(bot):
    bot.post(headed(vtt([*SPEECH, ("Bo Lind", f"Use {TOKEN}.")]), title=f"Sync {TOKEN}", id=TOKEN))
    (row,) = bot.team.select(select(InboxRow))
    assert TOKEN not in row.key + row.body
    assert [one["where"][:7] for one in json.loads(row.body)["transcript"]["masked"]] == [
        "the tit",
        "line 12",
    ]


def test_bad_input_gets_its_cause_and_stores_nothing(bot):
    for body, cause in (
        (b"", "does not say where"),
        (vtt(), "does not say where"),
        (b"# channel: C1\n" + vtt(), "an empty line"),
        (b"# title: Sync\n\n" + vtt(), "required: channel"),
        (headed(titel="Sync"), "Unknown key: titel"),
        (headed(channel="C9"), "no channel with the id “C9”"),
        (headed(date="4/3/2026"), "Give the date as"),
        (headed(date="0001-01-01T00:00+09:00"), "year 0001"),
        (headed(date="2035-01-01"), "still to come"),
        (headed(b""), "empty"),
        (headed(b"Transcript not ready"), "only a few words"),
        (headed(b"\x89PNG\r\n\x1a\n" + bytes(range(256))), "can't read the transcript"),
        (b'{"channel": "C1",', "Invalid JSON"),
        (b'{"transcript":' + b"[" * 100_000, "Invalid JSON"),
        (b'{"channel": "C1"}', "required: transcript"),
        (as_json(transcript=None), "valid string: transcript"),
        (as_json(title="\ud800"), "Invalid JSON"),
    ):
        with pytest.raises(Refused, match=cause):
            bot.post(body)
    assert bot.team.select(select(InboxRow)) == []
