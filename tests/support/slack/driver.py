"""Drives a local Slack workspace as its users would: two members and a guest in one channel."""

from bot.local import Workspace
from tests.support.meeting import vtt

IN_A_MENU = {"Reject": "Wrong", "Show context": "Show quotes"}


def in_order(words, *parts):
    __tracebackhide__ = True
    for part in parts:
        assert part in words, f"{part!r} is not in {words!r}"
        words = words.partition(part)[2]


class SlackDriver:
    def __init__(self):
        self.workspace = Workspace()
        self.ana, self.bo = self.workspace.add_user("Ana Ruiz"), self.workspace.add_user("Bo Lind")
        self.guest = self.workspace.add_user("Gil Guest", guest=True)
        self.channel = self.workspace.add_channel("product", members=[self.ana, self.bo, self.guest])

    def wait(self, predicate, timeout=60):
        __tracebackhide__ = True
        return self.workspace.wait(predicate, timeout)

    def drop(self, data=None, name="sync.vtt", by=None, channel=None, **how):
        upload = (by or self.ana).upload(
            channel or self.channel, name, vtt() if data is None else data, **how
        )
        return Thread(self, upload.channel, upload.thread or upload.ts, upload)

    def meeting(self, **how):
        """Upload a transcript, and return its thread once the last cards have arrived."""
        return self.drop(**how).finished()

    def told(self, person, words):
        __tracebackhide__ = True
        return self.wait(lambda: next((m for m in person.ephemerals if words in m.words), None))

    def calls(self, method):
        return [call for call in self.workspace.calls if call.method == method]


class Thread:
    def __init__(self, slack, channel, ts, upload=None):
        self.slack, self.channel, self.ts, self.upload = slack, channel, ts, upload

    @property
    def messages(self):
        return self.slack.workspace.thread(self.channel, self.ts)

    @property
    def recap(self):
        """The bot's first message. In a thread that was there before, people's messages come earlier."""
        return next(one for one in self.messages if one.user == self.slack.workspace.bot_user)

    def finished(self):
        """Wait for the meeting's recap, and for the checks, which are its last message."""
        __tracebackhide__ = True
        self.slack.wait(lambda: "Checks" in self.headings and "Details" in self.recap.buttons)
        self.slack.wait(lambda: "Cancel" not in self.recap.buttons)
        return self

    def details(self, person):
        assert person.click(self.says("Details"), "Details") is None
        return person.modal

    @property
    def words(self):
        return "\n".join(message.words for message in self.messages)

    @property
    def headings(self):
        """The first line of each message after the status."""
        return [message.words.partition("\n")[0] for message in self.messages[1:]]

    def says(self, words):
        """Wait for these words, and return the last message that has them."""
        __tracebackhide__ = True
        return self._find(words)[0]

    def _find(self, words):
        """Wait for the words. Return their message, and them as shown: a deadline replaces a full stop."""
        __tracebackhide__ = True
        forms = (words, f"{words[:-1]} · ") if words.endswith(".") else (words,)
        return self.slack.wait(
            lambda: next(((m, one) for m in reversed(self.messages) for one in forms if one in m.words), None)
        )

    def card(self, text, showing=""):
        __tracebackhide__ = True

        def current():
            message, shown = self._find(text)
            return showing in (card := message.card(shown)) and card

        return self.slack.wait(current)

    def line(self, text):
        """Wait for a line of the recap, and return it with the small print under it."""
        __tracebackhide__ = True
        text = text.removesuffix(".")
        return self.slack.wait(lambda: text in (recap := self.recap).words and recap.card(text))

    def approved(self, text):
        """Wait until a line of the recap is marked as approved."""
        __tracebackhide__ = True
        self.slack.wait(lambda: self.line(text).startswith("✅"))

    def click(self, person, button, near):
        """Press a card's button, whether it is on the card, in its menu, or behind the menu's last option."""
        message, near = self._find(near)
        menu = message.menu(near)
        if IN_A_MENU.get(button) in menu:
            button = IN_A_MENU[button]
        if not (menu and menu[-1].endswith("…") and button in menu[-1][:-1].split(", ")):
            assert person.click(message, button, near=near) is None
            return
        assert person.click(message, menu[-1], near=near) is None
        card = person.modal.pane.id
        assert person.click(person.modal, button) is None
        if person.modal.pane.id == card:
            person.close_modal()
