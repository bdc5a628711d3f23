"""Refuses to approve a prompt change that was compared with a version that is no longer in force."""

from agents.records.prompt_change import PromptChange
from bot.engine.policy import Policy
from bot.engine.run import Refused, Run
from bot.features.prompts.versions import agents_with_prompts, contract_of, in_force
from bot.store.tables import RecordRow


class PromptChangePolicy(Policy):
    kinds = (PromptChange,)

    def check_approval(self, run: Run, row: RecordRow) -> None:
        """Refuse after a rollback or an upgrade, when an approval would change more than the diff shows."""
        card = PromptChange.model_validate(row.body)
        for change in () if card.in_pull else card.changes:
            agent = agents_with_prompts(run.routing).get(change.agent)
            current = in_force(run.session, run.project, change.agent, contract_of(agent)) if agent else None
            if not current or (current.hash, current.contract) != (change.old, change.contract):
                raise Refused(
                    f"{row.name} is compared with a wording of {change.agent} that is no longer in force. "
                    "If the edit still applies, the bot's next poll makes a new card."
                )
