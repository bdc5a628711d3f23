"""A project with a folder of prompts, worked through the engine. Its cases and replies are model-written."""

from dataclasses import replace

from sqlalchemy import select

from agents.prompting.template import packaged
from bot.features.prompts.polling import poll_prompts
from bot.features.prompts.status import status_of
from bot.store.tables import RecordRow, RunRow
from tests.support.runs import Driver, upload

AGENT = "requirement_extractor"
PATH = f"requirements/{AGENT}.md"
CASES_PATH = f"requirements/{AGENT}.cases.yaml"
CASES = """
- name: a time limit
  material:
    transcript: "[1] Ana: Exports take a minute at most."
    comment: ""
    glossary: []
    reviewed: []
    remarks: []
  expect:
    - {that: the limit is found, at: requirements.text, like: 60 seconds}
"""


def worded(words, path=PATH):
    return f"{words}\n{packaged(path)}"


def write(folder, path, text):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)


class PromptFolder:
    """The folder in which a project keeps its own wordings, and the engine that watches it."""

    def __init__(self, engine, folder, claude):
        self.engine, self.folder, self.claude = replace(engine, pins_prompts=True), folder, claude
        self._known = set()

    def write(self, path, text):
        write(self.folder, path, text)

    def poll(self):
        """Return the runs that a poll starts, each taken as far as it goes."""
        poll_prompts(self.engine)
        with self.engine.database.read() as session:
            ids = set(session.scalars(select(RunRow.id).filter_by(occasion=True))) - self._known
        self._known |= ids
        return [Driver(self.engine, one) for one in sorted(ids)]

    def edit(self, words):
        self.write(PATH, worded(words))
        (run,) = self.poll()
        return run

    def meeting(self, channel="C1", only=AGENT):
        # A comment of its own, or the saved reply would be used.
        return upload(self.engine, f"Call {len(self.claude.requests)}", channel=channel, only=only)

    def brief(self, channel="C1"):
        """Return the first line that the agent is now given."""
        self.meeting(channel)
        return self.claude.requests[-1].system.partition("\n")[0]

    @property
    def standing(self):
        return status_of(self.engine, "C1")


def card(run):
    (view,) = run.cards
    return view


def decide_card(run, verdict):
    run.decide(card(run).row.name, verdict)


def notice(run):
    with run.engine.database.read() as session:
        rows = session.scalars(select(RecordRow).filter_by(run_id=run.id, kind="prompt notice"))
        return rows.unique().one().body["text"]
