"""Refuses to approve a prompt change that was compared with a version that is no longer in force."""

from agents.records.prompt_change import PromptChange
from bot.engine.policy import Policy
from bot.engine.run import Refused, Run
from bot.features.prompts.versions import contract_of, in_force, prompted
from bot.store.tables import RecordRow


class PromptChangePolicy(Policy):
    kinds = (PromptChange,)

    def check_approval(self, run: Run, row: RecordRow) -> None:
        """After a rollback or an upgrade, the card's diff is not all that an approval would change."""
        card = PromptChange.model_validate(row.body)
        for change in () if card.in_pull else card.changes:
            agent = prompted(run.routing).get(change.agent)
            now = in_force(run.session, run.project, change.agent, contract_of(agent)) if agent else None
            if not now or (now.hash, now.contract) != (change.old, change.contract):
                raise Refused(
                    f"{row.name} is compared with a wording of {change.agent} that is no longer in force. "
                    "If the edit still applies, the bot's next poll makes a new card."
                )
