"""Toy agents that use every part of the frame. The upload's comment steers them, and they log to a folder.

In the comment, "faults=2" makes the first two reviews find a blocker, and "risky" warns on the parcel.
A file named "hang <entry>" in the folder stalls whoever logs that entry, for a test to kill the bot there.
"""

import re
import time
from typing import Annotated

from agents.base import Agent, Failure
from agents.records import Ask, Card, Editable, Record
from agents.records.meeting import Meeting
from bot.routing import Approved, Each, Fix, Routing, always, if_warned


class Toy(Record, frozen=True):
    text: Annotated[str, Editable("Text")]

    def card(self):
        return Card(self.text)


class Plan(Toy, frozen=True):
    kind, prefix, plural = "plan", "PLAN", "Plans"
    tasks: tuple[str, ...]


class Commit(Toy, frozen=True):
    kind, prefix, plural = "commit", "COM", "Commits"


class Blocker(Toy, frozen=True):
    kind, prefix, plural = "blocker", "BLK", "Blockers"

    @property
    def blocks(self):
        return True


class Parcel(Toy, frozen=True):
    kind, prefix, plural = "parcel", "PAR", "Parcels"


class Journal:
    def __init__(self, folder):
        self.folder = folder
        (folder / "outside").mkdir(parents=True, exist_ok=True)
        (folder / "journal").touch()

    @property
    def entries(self):
        return (self.folder / "journal").read_text().splitlines()

    @property
    def outside(self):
        return sorted(path.read_text() for path in (self.folder / "outside").iterdir())

    def hang(self, entry):
        (self.folder / f"hang {entry}").touch()

    def release(self, entry):
        (self.folder / f"hang {entry}").unlink()

    def log(self, entry):
        with (self.folder / "journal").open("a") as file:
            file.write(entry + "\n")
        while (self.folder / f"hang {entry}").exists():
            time.sleep(0.02)


class Post:
    """Sends a parcel by writing a file named after its marker."""

    action = "posts the parcel"
    timeout = 0.05
    conclusive = False

    def __init__(self, journal):
        self.journal, self.faults = journal, []

    def apply(self, outside, record, marker):
        fault = self.faults.pop(0) if self.faults else None
        if fault == "refuse":
            raise Failure("The post office is shut.")
        if fault != "lose request":
            (self.journal.folder / "outside" / marker).write_text(record.text)
        self.journal.log("post")
        if fault:
            raise TimeoutError
        return marker

    def find(self, outside, record, marker):
        return marker if (self.journal.folder / "outside" / marker).exists() else None

    def update(self, outside, record, receipt):
        (self.journal.folder / "outside" / receipt).write_text(record.text)
        return receipt


def agent(name, produces, run):
    fields = {"name": name, "group": "toys", "title": name.title(), "produces": produces}
    return type(name, (Agent,), fields | {"run": staticmethod(run)})()


def toy_routing(journal):
    def clarify(meeting, ctx):
        journal.log(" ".join(["clarify", *(f"{r.question} {r.text}" for r in ctx.step.remarks)]))
        return [] if ctx.step.remarks or "clear" in meeting.comment else Ask(question="Which colour?")

    def plan(meeting, ctx):
        journal.log("plan")
        text = " ".join(["Paint it", *(remark.text for remark in ctx.step.remarks)])
        return [Plan(key="plan", text=text, tasks=("sand", "paint"))]

    def build(plan, ctx):
        job = ctx.step.task or "fix " + ", ".join(blocker.record.text for blocker in ctx.step.blockers)
        journal.log(job)
        return [Commit(text=job)]

    def review(plan, ctx):
        journal.log("review")
        faults, number = re.search(r"faults=(\d+)", ctx.run.subject.comment), journal.entries.count("review")
        return [Blocker(text=f"fault {number}")] if faults and number <= int(faults[1]) else []

    def pack(plan, ctx):
        journal.log("pack")
        return [
            Parcel(key="parcel", text=plan.text, warnings=("Risky.",) * ("risky" in ctx.run.subject.comment))
        ]

    builder = agent("builder", (Commit,), build)
    fix = Fix([agent("reviewer", (Blocker,), review)], by=builder, rounds=2)
    return Routing(
        routes={
            Meeting: [agent("clarifier", (), clarify), agent("planner", (Plan,), plan)],
            Approved(Plan): [Each(builder, "tasks"), fix, agent("packer", (Parcel,), pack)],
        },
        gates={Plan: always, Parcel: if_warned},
        writes={Parcel: Post(journal)},
    )
