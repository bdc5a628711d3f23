"""Drafts the outcome of an open decision, once one experiment meets all its criteria."""

from collections.abc import Sequence

from agents.base import Agent, Context, NothingToDo
from agents.experiments.evidence_collector import is_open, of_this_run, turned_down
from agents.records.experiments import Candidate, OpenDecision, Opening
from agents.records.minutes import Decision


class ReadinessDetector(Agent[Opening, Decision]):
    name = "readiness_detector"
    group = "experiments"
    title = "Readiness"
    produces = (Decision,)

    def run(self, subject: Opening, ctx: Context) -> Sequence[Decision]:
        """Draft the outcome.

        With nothing new to offer, raise NothingToDo, which leaves a stale card where it is.
        """
        decision = next(filter(is_open, of_this_run(OpenDecision, ctx)), None)
        candidate = next((one for one in of_this_run(Candidate, ctx) if not one.stale), None)
        refused = turned_down(ctx)
        if not (decision and candidate and candidate.record.grounds) or candidate.record.grounds in refused:
            raise NothingToDo
        drafts = [one for one in of_this_run(Decision, ctx) if one.state == "draft"]
        if any(not one.stale for one in drafts):
            raise NothingToDo
        figures = candidate.record
        key = f"turn {figures.turn} after {len(refused)}"
        # Newer figures for the same experiment keep a person's wording.
        text = next((one.record.text for one in drafts if one.record.key == key), None)
        return [
            Decision(
                key=key,
                text=text or f"Go ahead with {figures.experiment}, which settles: {decision.record.text}",
                grounds=figures.grounds,
                built_on=(*figures.built_on, candidate.ref),
                mentions=(decision.mention("closes"),),
            )
        ]


readiness_detector = ReadinessDetector()
