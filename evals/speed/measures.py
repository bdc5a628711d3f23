"""The list of measures, and the short ones. Each gives a row for every target that it bears on."""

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
from evals.speed.backlog import backlog
from evals.speed.bot_process import BARE_BOLT, SLACK, TIMEOUT, BotProcess, start_bot
from evals.speed.growth import actions, growth
from evals.speed.idle import idle
from evals.speed.meeting import Model, transcript
from evals.speed.prefix import prefix
from evals.speed.publishing import publishing
from evals.speed.pull_review import pull_review
from evals.speed.row import Row, at_least, at_most
from evals.speed.scale import scale
from evals.speed.workers import workers

MEETINGS = 20
WAVES = 3
CLICKS_A_WAVE = 16
EVENTS = 200


def upload() -> Iterator[Row]:
    data, model = transcript(0), Model()
    with start_bot(model) as bot, start_bot(Model(one_at_a_time=True)) as slow:
        began, first = time.monotonic(), bot.upload(data)
        # Both mostly wait, so they can overlap once the first has asked the model.
        time.sleep(3)
        began_slow, second = time.monotonic(), slow.upload(data)
        seconds, in_turn = bot.last_card([first]) - began, slow.last_card([second]) - began_slow
        # The status is posted while the model works.
        posts = len(bot.replies(first)) - 1
        calls, tokens = len(bot.claude.requests), sum(r.input_tokens for r in bot.claude.requests)
        again = bot.upload(data, first.channel)
        bot.workspace.wait(lambda: bot.replies(again))
        more = len(bot.claude.requests) - calls

    took = model.seconds
    drafted = max(took["MinutesReply"], took["RequirementsReply"])
    checked = drafted + max(took["EvidenceReply"], took["PriorityReply"])
    # The minutes are the first post, and the others wait for the checks too. Each takes a second's turn.
    chain = max(took["MinutesReply"] + 1, checked) + posts - 2 + SLACK.latency
    own = len(numbered(transcripts.read(data).lines)) / 4
    yield at_most("Upload to last card, against its longest chain", seconds, chain, "{:.1f} s", 1.1)
    yield at_least("The same agents one at a time, against that", in_turn, seconds, "{:.1f} s", 1.3)
    yield at_most("Input tokens, against the numbered transcript's", tokens, own, "{:,.0f}", 3.2)
    yield Row("The same file again", f"{more} model calls", "none", more == 0)


def click() -> Iterator[Row]:
    with start_bot(Model(), BARE_BOLT) as bot:
        client, channel = WebClient(bot.workspace.bot_token, bot.api_url), bot.channel()
        client.chat_postMessage(
            channel=channel, text="Card", blocks=b.actions(b.button("Approve", "approve", 1))
        )
        (card,) = bot.workspace.messages(channel)
        bare = [_click(bot, card) for _ in range(WAVES * CLICKS_A_WAVE)]

    ours: list[float] = []
    with start_bot(Model()) as bot:
        reviewed = [bot.upload(transcript(-1 - wave)) for wave in range(WAVES)]
        bot.last_card(reviewed)
        for wave, meeting in enumerate(reviewed):
            files, began = [transcript(wave * MEETINGS + n) for n in range(MEETINGS)], time.monotonic()
            running = [bot.upload(data) for data in files]
            for _ in range(CLICKS_A_WAVE):
                ours.append(_click(bot, bot.offering([meeting], "Approve")))
                time.sleep(1.8)
            bot.last_card(running)
            # Slack's limit on updates would hold back any bot that was clicked much faster.
            time.sleep(max(0, began + 60 - time.monotonic()) * (wave + 1 < WAVES))
    measure = f"Click to updated card, p95 while {MEETINGS} meetings run, against bare Bolt"
    yield at_most(measure, _percentile(ours, 95) * 1000, _percentile(bare, 95) * 1000, "{:.0f} ms", 3)


def burst() -> Iterator[Row]:
    with start_bot(Model()) as bot:
        # An upload is two events.
        files = {bot.channel(): transcript(n) for n in range(EVENTS // 2)}
        uploads = [bot.upload(data, channel) for channel, data in files.items()]
        time.sleep(3)
        with suppress(AssertionError):
            bot.workspace.wait(lambda: all(map(bot.replies, uploads)), TIMEOUT)
        lost = sum(not bot.replies(upload) for upload in uploads)
        p99 = _percentile([ack.latency for ack in bot.workspace.acks[:EVENTS]], 99)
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
    for m in (
        upload,
        click,
        approval,
        burst,
        read,
        prefix,
        scale,
        growth,
        actions,
        publishing,
        pull_review,
        backlog,
        idle,
        workers,
    )
}


def _click(bot: BotProcess, card: Message) -> float:
    before, began = len(bot.workspace.calls), time.monotonic()
    bot.person.click(card, "Approve")
    return bot.workspace.wait(lambda: bot.times("chat.update", before, ts=card.ts), TIMEOUT)[0] - began


def _percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]
