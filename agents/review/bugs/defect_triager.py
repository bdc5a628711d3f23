"""Turns a complaint, or red CI, into a bug. A model diagnoses; code counts the meetings and decides."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from agents.base import Agent, Context, Failure, NeedsModel
from agents.interfaces.tracker import Tracker
from agents.meetings.material import numbered
from agents.records import Cite
from agents.records.bug import MAX_REASONING, MEETINGS, Bug, Cause, Mistake, OneOff, Stage, UnfiledBug
from agents.records.bug_report import Breakage, Report, ReportedRun
from agents.records.item import MAX_STATEMENT
from agents.records.requirement import Level
from agents.records.ticket import MAX_TITLE, PRIVATE
from agents.records.ticket_fields import proposed, type_for
from agents.review.bugs import mistakes
from agents.text import clipped
from agents.text.markdown import flat

QUOTES = 3
CITED = 5
"""The most mistakes that a bug cites, as all that its ticket will say must fit on its card."""
NO_TRACKER = "This project has no tracker, so the bug is kept on record here."
PUBLIC = (
    "This project's repositories on GitHub are public, and a bug may repeat what was said here. To file "
    "bugs, give it a tracker in countersign.toml, or set meeting_text_in_public for a repository."
)


class TriageReply(BaseModel):
    nature: Literal["defect", "drafting mistake", "no defect"]
    title: str
    happened: str
    lines: list[int]
    priority: Level
    stage: Stage
    cause: Cause
    # The API may refuse a schema with a field called `reasoning`.
    evidence: str
    agent: str
    same: list[int]


class DefectTriager(Agent[Report | Breakage, Bug | OneOff]):
    name = "defect_triager"
    group = "review"
    title = "Bug triage"
    produces = (Bug, UnfiledBug, OneOff)
    tier = "standard"
    reply = TriageReply
    without_key = "refuses"

    def run(self, subject: Report | Breakage, ctx: Context) -> Sequence[Bug | OneOff]:
        report = subject if isinstance(subject, Report) else None
        scene, known = (report.scene, mistakes.known_mistakes(ctx)) if report else (None, [])
        tracker, public = ctx.project.tracker(), None
        # The model is then told nothing that is not in that repository. A note came from Slack.
        if isinstance(subject, Breakage) and not (tracker or ctx.step.remarks):
            tracker, public = ctx.project.tracker(subject.repository), subject.repository
        glossary = [] if public else sorted(ctx.project.glossary.items())
        reply = ctx.ask(
            TriageReply,
            transcript=numbered(ctx.run.transcript.lines),
            build="" if report else flat(subject.card().text),
            chosen=", ".join(map(str, report.chosen if report else ())),
            agents=", ".join(sorted(scene.prompts)) if scene else "",
            cards=[
                flat(f"{o.id}, by {o.agent or 'a person'}: {o.text}") for o in (scene.shown if scene else ())
            ],
            picked=(scene and scene.picked) or "",
            corrections=[flat(f"Correction {n} ({o.agent}): {o.text}") for n, o in enumerate(known, 1)],
            glossary=[flat(f"{term}: {meaning}") for term, meaning in glossary],
            remarks=[flat(remark.text) for remark in ctx.step.remarks],
        )
        if not (title := clipped(reply.title, MAX_TITLE)):
            raise Failure("The model's draft had no title.")
        evidence = ctx.run.transcript.cite(reply.lines)[:QUOTES]
        bug = Bug(
            title=title,
            statement=clipped(reply.happened, MAX_STATEMENT) or title,
            level=reply.priority,
            stage=reply.stage,
            cause=reply.cause,
            reasoning=clipped(reply.evidence, MAX_REASONING) or None,
            evidence=evidence,
            warnings=() if evidence else ("It cites no line of what was reported.",),
            sources=scene.sources if scene else (),
        )
        if isinstance(subject, Breakage):
            commit = Cite(id=subject.commit, label=subject.card().text, url=subject.url)
            bug = bug.model_copy(update={"stage": "CI", "commit": commit, "public": bool(public)})
            bug = bug.passing(subject.green_at) if subject.green_at else bug
        elif isinstance(weighed := _bug_or_one_off(bug, reply, scene, _picked(reply.same, known)), OneOff):
            return [weighed]
        else:
            bug = weighed
        return [_for_tracker(bug, tracker, ctx)]

    def run_offline(self, subject: Report | Breakage, ctx: Context) -> Sequence[Bug | OneOff]:
        # Nobody asked for this run, so its refusal has to say what it was about.
        about = f"CI is red on {subject.card().text}. " if isinstance(subject, Breakage) else ""
        raise NeedsModel(f"{about}Drafting a bug needs Claude, and ANTHROPIC_API_KEY is not set.")


def _bug_or_one_off(
    bug: Bug, reply: TriageReply, scene: ReportedRun | None, same: list[Mistake]
) -> Bug | OneOff:
    """Decide between a bug and a one-off.

    An agent's mistake is a bug only once it is known in enough meetings, whatever a model calls it.
    """
    agent = _blamed(reply.agent, scene, same)
    one_off = OneOff(text=bug.statement, evidence=bug.evidence, sources=bug.sources)
    if reply.nature == "no defect":
        return one_off
    if reply.nature == "defect" and not (reply.cause == "prompt" and agent):
        return bug
    this = None
    if scene and scene.meeting and agent and (prompt := scene.prompts.get(agent)):
        text = clipped(bug.statement, 2 * mistakes.PART)
        this = Mistake(id=scene.picked or "", meeting=scene.meeting, agent=agent, prompt=prompt, text=text)
    seen = mistakes.by_meeting(agent, [*same, *filter(None, [this])])
    if len(seen) < MEETINGS:
        meetings = tuple(sorted(one.meeting for one in seen))
        return one_off.model_copy(update={"sighting": this, "meetings": meetings})
    return bug.model_copy(
        update={"cause": "prompt", "stage": "draft review", "sightings": tuple(seen[:CITED])}
    )


def _blamed(named: str, scene: ReportedRun | None, same: Sequence[Mistake]) -> str | None:
    if named in (*(scene.prompts if scene else ()), *(one.agent for one in same)):
        return named
    picked = (one.agent for one in scene.shown if one.id == scene.picked) if scene else ()
    return next(iter(picked), None) or mistakes.commonest(same)


def _picked(numbers: Sequence[int], among: Sequence[Mistake]) -> list[Mistake]:
    return [among[n - 1] for n in sorted(set(numbers)) if 1 <= n <= len(among)]


def _for_tracker(bug: Bug, tracker: Tracker | None, ctx: Context) -> Bug:
    if not tracker:
        why = PRIVATE.format(channel=ctx.run.origin.channel) if ctx.project.private else PUBLIC
        return UnfiledBug(**dict(bug), unfiled=why if ctx.project.has.tracker else NO_TRACKER)
    forms = tuple(proposed(form, bug.level, None, None) for form in tracker.forms())
    where = {"type": type_for(bug.nature, forms), "forms": forms, "home": tracker.home}
    known = {"people": tuple(tracker.people()), "thread": ctx.run.thread_url()}
    return bug.model_copy(update=where | known).filled_in()


defect_triager = DefectTriager()
