"""A meeting that nobody uploads heads its own thread, and is reviewed like any other."""

import hmac
import re
import threading

import httpx2
import pytest
from pydantic import SecretStr

from bot.features.arrivals.webhook import LARGEST
from bot.store.tables import ScheduleRow
from tests.store.contents import contents
from tests.support.clock import let_finish, quick
from tests.support.meeting import MIGRATION, POSTGRES, SPEECH, vtt
from tests.support.slack.driver import Thread
from tests.support.standins.meet import Meet
from tests.support.standins.meeting_service import ago
from tests.support.standins.zoom import Zoom

ROOM, CODE, SECRET = "81234567890", "abc-defg-hij", "dummy-secret"


class OwnThread(Thread):
    @property
    def messages(self):
        head = next(one for one in self.slack.workspace.messages(self.channel) if one.ts == self.ts)
        return [head, *(one for one in super().messages if one.ts != self.ts)]


def posted(slack, words, channel=None):
    messages = slack.workspace.messages
    return slack.wait(lambda: next((m for m in messages(channel or slack.channel) if words in m.words), None))


def arrived(slack, title):
    return OwnThread(slack, slack.channel, posted(slack, title).ts).finished()


@pytest.fixture
def zoom():
    with Zoom() as zoom:
        zoom.schedule(ROOM)
        yield zoom


@pytest.fixture
def serve(slack, start, zoom, settings):
    def serve(*others, channel=slack.channel, **changes):
        for service in (zoom, *others):
            changes |= {name: getattr(service.connect(settings), name) for name in service.variables}
        meetings = [{"id": one, "channel": channel.id} for one in (ROOM, *[CODE] * len(others))]
        return re.search(r"http://[^/\s]+", start(config=quick(meetings=meetings), **changes))[0]

    return serve


def test_a_polled_meeting_has_its_own_thread_and_an_upload_of_it_links_there(slack, serve, zoom, settings):
    zoom.hold(ROOM, "Billing <!channel> sync", said=SPEECH, participants=["Ana Ruiz", "Bo Lind", "Cy Quiet"])
    serve(countersign_owner_messages="at-once")
    thread = arrived(slack, "Billing <!channel> sync")
    assert "In Zoom: Ana Ruiz · Bo Lind · Cy Quiet" in thread.recap.words
    assert len(thread.messages) <= 4 and "assumed" not in thread.words and "no transcript" not in thread.words
    assert (len(slack.workspace.messages(slack.channel)), slack.workspace.broadcasts(slack.channel)) == (
        1,
        [],
    )
    slack.wait(lambda: any(MIGRATION[:-1] in one.words for one in slack.bo.dms))
    thread.click(slack.ana, "Approve", POSTGRES)
    thread.approved(POSTGRES)

    copy = "".join(
        f"[00:{n:02}:00] {who.split()[0]}: {text.lower()}\n" for n, (who, text) in enumerate(SPEECH)
    )
    (link,) = slack.drop(copy, "transcript.txt").says("before").links
    assert thread.ts.replace(".", "") in link
    slack.wait(lambda: contents(settings.bot_database)[ScheduleRow.__tablename__])


@pytest.mark.long
def test_a_recap_says_that_a_part_is_missing(slack, serve, zoom):
    zoom.hold(ROOM, "Billing sync", ago(hours=9), parts=[SPEECH, SPEECH[:2]]).finished = 1
    serve()
    assert "Part of this meeting has no transcript" in arrived(slack, "Billing sync").recap.words


def test_a_signed_transcript_starts_a_meeting(slack, serve):
    address = serve(meetings_webhook_secret=SecretStr(SECRET))
    body = f"# channel: {slack.channel.id}\n# title: Billing sync\n# date: 2026-03-04\n\n".encode() + vtt()

    def send(data, signed=None):
        signature = f"sha256={hmac.new(SECRET.encode(), signed or data, 'sha256').hexdigest()}"
        answer = httpx2.post(f"{address}/meetings", content=data, headers={"X-Hub-Signature-256": signature})
        return f"{answer.status_code} {answer.text}"

    assert send(body.replace(b"Billing", b"Another"), signed=body).startswith("401")
    assert send(b"x" * (LARGEST + 1)).startswith("413")
    assert re.match("422 .*# channel:", send(vtt()))
    assert (send(body), send(body)) == ('202 {"accepted":true}', '200 {"repeat":true}')
    posted(slack, "Billing sync · Wed 4 Mar 2026")


@pytest.mark.long
def test_a_stopped_service_says_so_once_and_the_health_check_knows(slack, serve, zoom):
    zoom.revoke()
    serve()
    assert "ZOOM_CLIENT_SECRET" in posted(slack, "Meetings from Zoom are not arriving here").words
    address = serve()
    health = httpx2.get(f"{address}/healthz")
    assert (health.status_code, health.json()["troubles"]) == (200, ["Meetings are not arriving from Zoom."])
    assert httpx2.post(f"{address}/meetings").status_code == 404
    zoom.hold(ROOM, "Billing sync", said=SPEECH)
    zoom.restore()
    arrived(slack, "Billing sync")
    assert len(slack.workspace.messages(slack.channel)) == 2


@pytest.mark.long
def test_deleted_transcripts_are_mentioned_once_and_an_earlier_upload_is_not_repeated(
    slack, serve, zoom, settings
):
    serve()
    slack.meeting()
    for hours in (5, 4):
        zoom.hold(ROOM, "Retro", ago(hours=hours), recorded=False).delete()
    zoom.hold(ROOM, "Billing sync", ago(hours=3), SPEECH)
    zoom.hold(ROOM, "Design review")
    posted(slack, "Design review")
    let_finish(slack, settings)
    words = "\n".join(one.words for one in slack.workspace.messages(slack.channel))
    assert words.count("I have nothing to read for Retro") == 1 and "Billing sync" not in words


@pytest.mark.long
def test_nothing_is_fetched_for_a_channel_until_the_bot_is_in_it(slack, serve, zoom):
    room = slack.workspace.add_channel("new", members=[slack.ana], private=True, bot=False)
    zoom.hold(ROOM, "Billing sync", said=SPEECH)
    address = serve(channel=room)
    slack.wait(lambda: httpx2.get(f"{address}/healthz").json()["troubles"])
    assert zoom.sent("recordings") == []
    slack.ana.invite_bot(room)
    posted(slack, "Billing sync", room)


@pytest.mark.long
def test_a_slow_service_delays_no_other(slack, serve, zoom):
    released = threading.Event()
    zoom.interpose(lambda _, answer: released.wait(120) and answer())
    with Meet() as meet:
        meet.hold(CODE, "Design review", said=SPEECH)
        try:
            serve(meet)
            posted(slack, "Design review")
        finally:
            released.set()


@pytest.mark.long
def test_two_workers_start_a_meeting_once_and_one_takes_over(slack, zoom, worker, postgres_url, tmp_path):
    variables = {name.upper(): value for name, value in zoom.variables.items()} | {
        "DATABASE_URL": postgres_url
    }
    workers = []
    for folder in (tmp_path / "one", tmp_path / "two"):
        folder.mkdir()
        config = f'poll_seconds = 0.2\n[[meetings]]\nid = "{ROOM}"\nchannel = "{slack.channel.id}"\n'
        (folder / "countersign.toml").write_text(config)
        workers.append(worker(folder=folder, **variables))
        workers[-1].ready()
    zoom.hold(ROOM, "Billing sync", said=SPEECH)
    arrived(slack, "Billing sync")
    workers[0].running.kill()
    zoom.hold(ROOM, "Retro", said=[(who, text[::-1]) for who, text in SPEECH])
    posted(slack, "Retro")
    assert len(slack.workspace.messages(slack.channel)) == 2
