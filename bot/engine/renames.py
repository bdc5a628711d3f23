"""An agent that a release has renamed takes over the steps of its old name, so that none is done twice."""

from bot.engine.routing import agents_in
from bot.engine.run import Run


def follow_renames(run: Run) -> None:
    """It is known by its work: the route's one agent with no step yet that makes the same kinds."""
    for leg_id, old in sorted({(s.leg_id, s.agent or "") for s in run.attempts.values() if run.orphaned(s)}):
        steps = [step for step in run.attempts.values() if step.leg_id == leg_id]
        own = {step.id: step for step in steps if step.agent == old}
        made = {row.kind for row in run.records.values() if row.step_id in own} & run.routing.kinds.keys()
        heirs = [
            agent.name
            for agent in agents_in(run.routing.route(run.legs[leg_id].trigger))
            if all(step.agent != agent.name for step in steps)
            if made and made <= {kind.kind for kind in agent.produces}
        ]
        if len(heirs) != 1:
            continue
        for step in steps:
            step.agent = heirs[0] if step.id in own else step.agent
            # "builder after reviewer round 1" names two agents.
            step.name, *step.fixes = (
                " ".join(heirs[0] if word == old else word for word in name.split(" "))
                for name in (step.name, *step.fixes)
            )
