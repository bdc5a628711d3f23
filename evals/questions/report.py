"""Asks all the questions, prints a row for each, and writes the answers to a file."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from agents.records import spelled
from agents.records.answer import Answer
from bot.settings import Settings
from bot.store.calls import spent
from bot.store.tables import CallRow
from bot.text import printable
from evals.extraction import Unscorable, answered_by
from evals.questions import cases
from evals.questions.asking import Reply, conversations, converse
from evals.questions.bot import running
from evals.questions.cases import Question
from evals.questions.meetings import morning_of
from evals.questions.scoring import faults


def report(
    folder: Path, only: Collection[int], jobs: int, answers: Path, settings: Settings
) -> Iterator[str]:
    history, questions = cases.load(folder)
    if not (chosen := [one for one in conversations(questions) if not only or one.keys() & only]):
        raise Unscorable(f"There is no such question among the {len(questions)}.")
    try:
        answers.write_text("")  # Before money is spent.
    except OSError as error:
        raise Unscorable(f"Can't write {answers}: {error.strerror}.") from None
    with running(history, settings) as bot, ThreadPoolExecutor(jobs) as pool:
        held = pool.map(lambda one: list(zip(one, converse(bot, list(one.values())), strict=True)), chosen)
        replies = dict(sorted(pair for pairs in held for pair in pairs))
        with bot.engine.database.read() as session:
            cost = spent(session, CallRow.at >= morning_of(history.today).timestamp())
    found = {n: faults(questions[n - 1], reply, history) for n, reply in replies.items()}
    entries = (_entry(n, questions[n - 1], reply, found[n]) for n, reply in replies.items())
    answers.write_text("\n\n".join(entries) + "\n", "utf-8")

    words = {n: len(reply.shown.split()) for n, reply in replies.items()}
    yield " #  Result  Calls  Words"
    for n, reply in replies.items():
        result = "wrong" if found[n] else "right"
        yield printable(f"{n:2}  {result:6}  {reply.calls:5}  {words[n]:5}  {questions[n - 1].asks}")
        yield from (printable(f"{'':28}{fault}") for fault in found[n])
    calls = [reply.calls for reply in replies.values()]
    yield f"{sum(not one for one in found.values())} of {len(found)} right"
    yield f"Model calls: median {median(calls):g}, most {max(calls)}"
    yield f"Words: median {median(words.values()):g}, most {max(words.values())}"
    yield f"{answered_by(settings, cost)}. Code can't tell an invented fact, so read {answers}."


def _entry(number: int, question: Question, reply: Reply, found: list[str]) -> str:
    where = " (follow-up)" if question.follows else f" ({question.place})" if question.place else ""
    verdict = f"Wrong: {'; '.join(found)}." if found else "Right."
    folded = reply.record.sources if isinstance(reply.record, Answer) else ()
    lines = (f"## {number}. {question.by}{where}: {question.asks}", verdict, "", reply.shown)
    return "\n".join((*lines, *(f"> {spelled(one)}" for one in folded)))
