"""The messages that follow a meeting's recap: Requirements, Needs a look, Checks, and later Tickets.

Each is one message however long the meeting was. It shows its first cards, and a listing has the others. A
card keeps its place when it is decided, so that no other takes that place just before a click.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from agents.records import Ref
from agents.records.item import Item
from agents.records.minutes import Closure, Minutes
from agents.records.requirement import Requirement
from agents.records.ticket import Ticket
from bot.engine.card_views import EDITED, OFFLINE, CardView
from bot.features.meetings import assumed_date
from bot.features.meetings.slack import checks, short_cards
from bot.slack import blocks as b
from bot.slack import listings
from bot.slack.blocks import Block, Message
from bot.slack.layouts import Layout, approve_all_button
from bot.slack.listings import Listing
from bot.slack.parts import Part, Parts, heading
from bot.slack.shared_warnings import SharedWarnings
from bot.store import records

REQUIREMENTS, WARNED, TICKETS = "requirements", "warned", "tickets"
"""The names of the messages of cards, and of their listings."""
CARDS_SHOWN = 5
UNSPLIT_REQUIREMENTS = 7
"""Up to so many are all shown. One or two in a listing would double the clicks to approve and file them."""
MESSAGE_BLOCKS, MESSAGE_SIZE = 46, 12_500
"""Slack allows 50 blocks and about 13,000 characters. The rest is for the heading and the last line."""
SHOWN_ON_A_LINE = {EDITED, assumed_date.WARNING}
"""The warnings for which an item does not leave the recap."""
LONGEST_LINE = 2500
"""A summary that an edit has made longer gets a card, since a line would be cut, and still approve it all."""


class Review:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._run = layout, layout.run
        self._checks = checks.Checks(layout)

    def messages(self) -> Parts:
        messages = {name: self._message(name) for name in (REQUIREMENTS, WARNED)}
        messages[checks.NAME] = self._checks.message(heading(self._run, "Checks"))
        messages[TICKETS] = self._message(TICKETS)
        ready = not self._run.working(self._run.first_leg.id)
        return {name: Part(message, ready) for name, message in messages.items() if message}

    def listing(self, name: str) -> Listing | None:
        if name in (REQUIREMENTS, WARNED, TICKETS):
            title, _, others = self._contents(name)
            return Listing(title, others, self._draw)
        return self._checks.listing() if name == checks.NAME else None

    @cached_property
    def holds(self) -> set[str]:
        """The ids of the cards that are in these messages or their listings."""
        cards = [*self.requirements, *self.needs_a_look, *self._other_tickets]
        return {view.row.name for view in self._with_tickets(cards)}

    @cached_property
    def requirements(self) -> list[CardView]:
        return [view for view in self._leading if isinstance(view.record, Requirement)]

    @cached_property
    def _other_tickets(self) -> list[CardView]:
        """The tickets that have no requirement's card to stand on, such as an action's."""
        leading = {view.row.name for view in self.requirements}
        cards = self._layout.cards
        return [
            view for view in cards if isinstance(view.record, Ticket) and view.record.source not in leading
        ]

    @cached_property
    def needs_a_look(self) -> list[CardView]:
        others = (view for view in self._leading if not isinstance(view.record, Requirement))
        return [view for view in others if self._was_warned(view) or _is_too_long(view)]

    @cached_property
    def _leading(self) -> list[CardView]:
        """The summary and the key items, with those that a person has skipped or restored."""
        items = (view for view in self._layout.cards if isinstance(view.record, Item | Closure | Minutes))
        return [view for view in items if view.weight == "key" or view.row.weighed_by or view.row.restored]

    @cached_property
    def _tickets(self) -> dict[str, list[CardView]]:
        """The tickets of each requirement, by its id."""
        tickets = defaultdict(list)
        for view in self._layout.cards:
            if isinstance(view.record, Ticket) and view.record.source.startswith(Requirement.prefix):
                tickets[view.record.source].append(view)
        return tickets

    def _was_warned(self, view: CardView) -> bool:
        """Return whether the card has a warning, or had one that an approval or an edit has answered."""
        if isinstance(view.record, Minutes) and view.warnings == (OFFLINE,):
            return False  # It only explains that there is no summary, which the recap should say.
        if set(view.warnings) - SHOWN_ON_A_LINE:
            return True
        if view.review and any(note.conflict for note in view.notes.values()):
            return True
        this = Ref(id=view.row.name, hash=view.row.hash)
        earlier = records.before(self._run.session, self._run.row.id, this) if view.row.author else ()
        return any(body.get("warnings") for _, body in earlier)

    def _contents(self, name: str) -> tuple[str, list[CardView], list[CardView]]:
        """Return a message's title, the cards that it shows, and those that are left to its listing."""
        title, cards = {
            REQUIREMENTS: (Requirement.plural, self.requirements),
            WARNED: ("Needs a look", self.needs_a_look),
            TICKETS: (Ticket.plural, self._other_tickets),
        }[name]
        if name == REQUIREMENTS and len(cards) <= UNSPLIT_REQUIREMENTS:
            return title, cards, []
        return title, cards[:CARDS_SHOWN], cards[CARDS_SHOWN:]

    def _with_tickets(self, cards: Sequence[CardView]) -> list[CardView]:
        return [one for view in cards for one in (view, *self._tickets.get(view.row.name, ()))]

    def _message(self, name: str) -> Message | None:
        title, first, others = self._contents(name)
        if not first:
            return None
        folded: set[str] = set()
        while b.size(blocks := self._draw(first, folded)) > MESSAGE_SIZE or len(blocks) > MESSAGE_BLOCKS:
            whole = (view for view in self._with_tickets(first) if view.row.name not in folded)
            longest = max(whole, key=lambda view: b.size(short_cards.draw(self._layout, view, (), None)))
            folded.add(longest.row.name)
        if others:
            waiting = sum(
                not short_cards.is_settled(self._layout, view) for view in self._with_tickets(others)
            )
            line = b.plain(f"{len(others)} more  ·  {f'{waiting} to decide' if waiting else 'all decided'}")
            blocks += [b.DIVIDER, b.section(line, listings.button("Show them", self._run, name))]
        return Message(title, [*heading(self._run, title), *blocks])

    def _draw(self, cards: Sequence[CardView], folded: Collection[str] = ()) -> list[Block]:
        """Draw cards with their tickets, and the buttons that approve those which are shown whole."""
        layout = self._layout
        undecided = [view for view in self._with_tickets(cards) if not short_cards.is_settled(layout, view)]
        shared, blocks = SharedWarnings.of(undecided), list[Block]()
        for card in cards:
            blocks += [b.DIVIDER] * bool(blocks)
            for view in self._with_tickets([card]):
                if view.row.name in folded:
                    blocks += short_cards.folded(layout, view)
                else:
                    source = None if view is card or card.row.name in folded else card
                    blocks += short_cards.draw(layout, view, shared.said, source)
        for kind in (Requirement, Ticket):
            clean = [view for view in undecided if isinstance(view.record, kind) and not view.warnings]
            shown = [view for view in clean if view.row.state == "open" and view.row.name not in folded]
            if len(shown) > 1:
                label = f"{kind.approve_label} {{}} with no warning"
                blocks += [b.DIVIDER, *b.actions(*approve_all_button(self._run, shown, label, "primary"))]
        return [*shared.blocks, *blocks] or [b.section(b.plain("There are no more."))]


def _is_too_long(view: CardView) -> bool:
    # On a line, a break is drawn as a dot between spaces.
    return len(" · ".join((*view.card.text.splitlines(), *view.card.points))) > LONGEST_LINE
