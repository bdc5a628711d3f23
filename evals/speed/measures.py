"""Each measure starts its own rig, and gives a row for every target that it bears on."""

import math
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from slack_sdk import WebClient

from agents.meetings.material import numbered
from bot import transcripts
from bot.local import Message
from bot.slack import blocks as b
from evals.speed.approval import approval
from evals.speed.growth import actions, growth
from evals.speed.idle import idle
from evals.speed.meeting import Model, transcript
from evals.speed.prefix import prefix
from evals.speed.rig import BARE_BOLT, PATIENCE, SLACK, Rig, rigged
from evals.speed.row import Row, at_least, at_most
from evals.speed.scale import scale
from evals.speed.workers import workers

MEETINGS = 20
WAVES = 3
CLICKS_A_WAVE = 16
EVENTS = 200


def upload() -> Iterator[Row]:
    data, model = transcript(0), Model()
    with rigged(model) as rig, rigged(Model(one_at_a_time=True)) as slow:
        began, first = time.monotonic(), rig.upload(data)
        # Both mostly wait, so they can overlap once the first has asked the model.
        time.sleep(3)
        began_slow, second = time.monotonic(), slow.upload(data)
        seconds, in_turn = rig.last_card([first]) - began, slow.last_card([second]) - began_slow
        # The status is posted while the model works.
        posts = len(rig.replies(first)) - 1
        calls, tokens = len(rig.claude.requests), sum(r.input_tokens for r in rig.claude.requests)
        again = rig.upload(data, first.channel)
        rig.workspace.wait(lambda: rig.replies(again))
        more = len(rig.claude.requests) - calls

    took = model.seconds
    checked = max(model.drafted, took["RequirementsReply"]) + max(
        took["EvidenceReply"], took["PriorityReply"]
    )
    # The minutes are the first post, and the others wait for the checks too. Each takes a second's turn.
    chain = max(took["MinutesReply"] + 1, checked) + posts - 2 + SLACK.latency
    own = len(numbered(transcripts.read(data).lines)) / 4
    yield at_most("Upload to last card, against its longest chain", seconds, chain, "{:.1f} s", 1.1)
    yield at_least("The same agents one at a time, against that", in_turn, seconds, "{:.1f} s", 1.5)
    yield at_most("Input tokens, against the numbered transcript's", tokens, own, "{:,.0f}", 3.2)
    yield Row("The same file again", f"{more} model calls", "none", more == 0)


def click() -> Iterator[Row]:
    with rigged(Model(), BARE_BOLT) as rig:
        client, channel = WebClient(rig.workspace.bot_token, rig.api_url), rig.channel()
        client.chat_postMessage(
            channel=channel, text="Card", blocks=b.actions(b.button("Approve", "approve", 1))
        )
        (card,) = rig.workspace.messages(channel)
        bare = [_click(rig, card) for _ in range(WAVES * CLICKS_A_WAVE)]

    ours: list[float] = []
    with rigged(Model()) as rig:
        reviewed = [rig.upload(transcript(-1 - wave)) for wave in range(WAVES)]
        rig.last_card(reviewed)
        for wave, meeting in enumerate(reviewed):
            files, began = [transcript(wave * MEETINGS + n) for n in range(MEETINGS)], time.monotonic()
            running = [rig.upload(data) for data in files]
            for _ in range(CLICKS_A_WAVE):
                ours.append(_click(rig, next(m for m in rig.replies(meeting) if "Approve" in m.buttons)))
                time.sleep(1.8)
            rig.last_card(running)
            # Slack's limit on updates would hold back any bot that was clicked much faster.
            time.sleep(max(0, began + 60 - time.monotonic()) * (wave + 1 < WAVES))
    measure = f"Click to updated card, p95 while {MEETINGS} meetings run, against bare Bolt"
    yield at_most(measure, _percentile(ours, 95) * 1000, _percentile(bare, 95) * 1000, "{:.0f} ms", 2.5)


def burst() -> Iterator[Row]:
    with rigged(Model()) as rig:
        # An upload is two events.
        files = {rig.channel(): transcript(n) for n in range(EVENTS // 2)}
        uploads = [rig.upload(data, channel) for channel, data in files.items()]
        time.sleep(3)
        with suppress(AssertionError):
            rig.workspace.wait(lambda: all(map(rig.replies, uploads)), PATIENCE)
        lost = sum(not rig.replies(upload) for upload in uploads)
        p99 = _percentile([ack.latency for ack in rig.workspace.acks[:EVENTS]], 99)
    measure, figures = (
        f"Acknowledgement, p99 in a burst of {EVENTS} events",
        f"{p99 * 1000:.0f} ms, {lost} lost",
    )
    yield Row(measure, figures, "at most 300 ms, none lost", p99 <= 0.3 and not lost)


def read() -> Iterator[Row]:
    def fastest(hours: int) -> float:
        return min(timeit.repeat(partial(transcripts.read, transcript(0, hours)), number=1, repeat=7)) * 1000

    yield at_most("Reading ten hours, against one", fastest(10), fastest(1), "{:.0f} ms", 12)


MEASURES: dict[str, Callable[[], Iterator[Row]]] = {
    m.__name__: m
    for m in (upload, click, approval, burst, read, prefix, scale, growth, actions, idle, workers)
}


def _click(rig: Rig, card: Message) -> float:
    before, began = len(rig.workspace.calls), time.monotonic()
    rig.person.click(card, "Approve")
    return rig.workspace.wait(lambda: rig.times("chat.update", before, ts=card.ts), PATIENCE)[0] - began


def _percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]
