"""Tries one wording of a prompt on one golden case."""

from dataclasses import dataclass

from agents.golden import Golden, Trial
from agents.model import Claude, Meter, Prompt
from bot.routing import AnyAgent
from bot.settings import Settings


@dataclass(frozen=True)
class Examiner:
    settings: Settings
    claude: Claude
    meter: Meter

    def try_out(self, agent: AnyAgent, prompt: Prompt, case: Golden) -> Trial:
        """A call that fails raises Failure, as it says nothing of the prompt."""
        assert agent.tier
        reply = self.claude.ask(agent.tier, prompt, case.material, agent.reply, self.meter)
        return Trial(case=case.name, misses=case.misses(reply))
