"""Ana approves and Bo asks for things. They go by what Slack and the trackers show, not by the database."""

import re
from collections import Counter
from dataclasses import dataclass, field

from bot.local.validation import controls
from bot.slack.blocks import button_behind
from tests.crashes import model
from tests.support import repos


@dataclass
class People:
    services: object
    meetings: dict = field(default_factory=dict)
    """Each one's number, by its upload."""
    ships: dict = field(default_factory=dict)
    """For each Jira key, how many private answers Bo had before his last acknowledged `/ship`."""
    pulls: list = field(default_factory=list)
    digests: int = 0
    """Those that the bot has promised."""
    approvals: set = field(default_factory=set)
    """The record and what was shown of it, for each click that was acknowledged and not refused."""
    clicks: Counter = field(default_factory=Counter)
    stops: Counter = field(default_factory=Counter)
    """The failures and questions that Ana has dealt with."""

    def __post_init__(self):
        self._ana, self._bo, self._done = self.services.slack.ana, self.services.slack.bo, set()

    def upload(self, channel):
        number = len(self.meetings) + 1
        self.meetings[self._bo.upload(channel, f"sync {number}.vtt", model.transcript(number)).ts] = number

    def ship(self):
        key = f"TASK-{1000 * (len(self.ships) + 1)}"
        self.services.jira.add_issue(key, f"Total {key}", "Invoices need a total.")
        self.ships[key] = None

    def ask_for_a_digest(self):
        """Ask for a digest, and return whether the bot promised one."""
        before = len(self._bo.ephemerals)
        self._bo.command(self.services.app, "/countersign digest weekly")
        promised = any("in this channel in a moment" in one.words for one in self._bo.ephemerals[before:])
        self.digests += promised
        return promised

    def propose(self):
        clone, name = self.services.folder / "tools", f"change-{len(self.pulls)}"
        repos.git(clone, "checkout", "--quiet", "-b", name, "trunk")
        repos.commit(clone, {"extra.py": f"NAME = {name!r}\n"}, "Add a name")
        self.pulls.append(self.services.hub.propose("acme/tools", clone, name))

    def press_waiting(self, kinds=""):
        """Press each waiting button twice, approving only ids that begin with `kinds`. True if any waited."""
        waiting = [one for one in self._buttons() if self._wants(*one, kinds)]
        for message, block, control, button in waiting:
            for _ in range(2):
                self._press(message, block, control, button)
        return bool([key for key in self.ships if self._request_ship(key)] or waiting)

    def _buttons(self):
        """Yield each button with its message, block and control. An option of a ⋯ menu counts as one."""
        workspace = self.services.workspace
        for channel in (self.services.app, self.services.tools):
            for head in workspace.messages(channel):
                for message in (head, *workspace.thread(channel, head.ts)):
                    for block in message.blocks:
                        for control in controls(block):
                            yield from ((message, block, control, one) for one in _offered(control))

    def _wants(self, message, block, control, button, kinds):
        action = button["action_id"]
        if (action, button.get("value")) in self._done:
            return False
        if action == "approve":
            name = button["value"].split()[1]
            # A recap's menus have no colours. Its lines are gates, and its summary is published too.
            return (button.get("style") == "primary" or control is not button) and name.startswith(kinds)
        if action in ("again", "insist") and "Send it" in message.buttons:
            arrived = self.services.titled(model.requirement(self.meetings[message.thread]))
            return action == ("again" if arrived else "insist")
        return action == "again"

    def _press(self, message, block, control, button):
        before, pressed = len(self._ana.ephemerals), (button["action_id"], button["value"])
        if self._ana.operate(message, block, control, button["text"]["text"]):
            self.clicks["unanswered"] += 1
        elif len(self._ana.ephemerals) > before:
            self.clicks["refused"] += 1
        else:
            self.clicks["acknowledged"] += 1
            if button["action_id"] == "approve":
                self.approvals.add(tuple(button["value"].split()[1:]))
            elif pressed not in self._done:
                cause = re.sub(r"\d+", "N", " ".join(message.text.split()))[:170]
                self.stops[f"{button['text']['text']}: {cause}"] += 1
            self._done.add(pressed)

    def _request_ship(self, key):
        """Have Bo ask for this `/ship`. He asks again only if he was told that it failed."""
        if any(
            f"Total {key}" in message.words for message in self.services.workspace.messages(self.services.app)
        ):
            return False
        answers, before = self._bo.ephemerals, self.ships[key]
        if before is not None and not any(f"You asked for: {key}" in one.words for one in answers[before:]):
            return False
        failed = self._bo.command(self.services.app, f"/ship {key}")
        refused = any("You asked for" not in one.words for one in self._bo.ephemerals[len(answers) :])
        self.ships[key] = None if failed or refused else len(answers)
        return True


def _offered(control):
    return map(button_behind, control["options"]) if control["type"] == "overflow" else [control]
