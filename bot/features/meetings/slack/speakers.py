"""The Who is who form, in which a person matches a meeting's names to Slack's users."""

from collections import Counter
from collections.abc import Iterator, Sequence

from agents.records import Person, short_hash
from agents.text import counted
from bot.engine.editable import require_not_forgotten
from bot.engine.run import Run
from bot.features.meetings import speakers
from bot.features.meetings.name_matching import suggestions
from bot.features.meetings.speakers import Speaker
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import CHECKBOX_LIMIT, NONE, Invalid, checkboxes, field, ticked
from bot.slack.interactions import RunClick, RunSubmission
from bot.slack.private_replies import confirm_saved

TITLE, ACTION, ABSENT = "Who is who", "who", "absent"
PER_PAGE = 70
"""A modal holds 100 blocks. Each name takes one, and so does each ten's "Not in Slack"."""
MAX_PAGES = 25
"""A row holds 25 buttons."""


def button(run: Run) -> Block:
    return b.button(TITLE, ACTION, run.row.id, 0)


def button_if_needed(run: Run) -> list[Block]:
    """Return the button, with a count, while an action's owner is unmatched."""
    count = run.row.state != "forgotten" and sum(not owner.settled for owner in speakers.owners(run))
    return [b.button(f"{TITLE} ({count})", ACTION, run.row.id, 0)] if count else []


def form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        everyone = speakers.everyone(require_not_forgotten(run))
    members = {one.id: one.names for one in click.services.members.people_in(click.run.channel)}
    known = Counter(name for names in members.values() for name in {*map(str.casefold, names)})
    # Someone who has just one member's exact name is matched without being asked.
    listed = [one for one in everyone if one.actions or one.settled or known[one.name.casefold()] != 1]
    page = int(click.value[0])
    if not (shown := listed[page * PER_PAGE :][:PER_PAGE]):
        return modals.modal(TITLE, b.notice("There is no name here to match.").blocks)
    suggested = suggestions([one.name for one in everyone], members)
    groups = {
        "Owners of actions": [one for one in shown if one.actions and not one.settled],
        "Other speakers": [one for one in shown if not one.actions and not one.settled],
        "Already answered": [one for one in shown if one.settled],
    }
    lead = "Nothing applies until you confirm. It holds for this meeting and the channel's later ones."
    blocks = [b.context(b.plain(lead))]
    for heading, group in groups.items():
        blocks += [b.header(heading), *_fields(group, suggested)] if group else []
    more = _page_buttons(click.run.id, len(listed)) if page == 0 else []
    return modals.form(TITLE, "Confirm", ACTION, (click.run.id,), [*blocks, *b.actions(*more)])


def _fields(group: Sequence[Speaker], suggested: dict[str, str]) -> Iterator[Block]:
    for first in range(0, len(group), CHECKBOX_LIMIT):
        some = group[first : first + CHECKBOX_LIMIT]
        for one in some:
            user = one.user if one.settled else one.user or suggested.get(one.name)
            hints = [f"Owns {counted(one.actions, 'action')}."] * bool(one.actions)
            hints += ["Suggested from the name."] * bool(user and not one.settled)
            picker = {"type": "users_select", "initial_user": user, "placeholder": b.plain("Choose someone")}
            yield field(_field_id(one), b.clip(one.name, 150), picker, optional=True, hint=" ".join(hints))
        options = {short_hash(one.name): one.name for one in some}
        absent = [short_hash(one.name) for one in some if one.settled and not one.user]
        yield field(f"{ABSENT}.{short_hash(some[0].name)}", "Not in Slack", checkboxes(options, absent), True)


def _field_id(speaker: Speaker) -> str:
    """Name the speaker and the answer that was shown, so that a form saves only what its reader changed."""
    return f"{short_hash(speaker.name)}:{(speaker.user or NONE) if speaker.settled else ''}"


def _page_buttons(run: int, count: int) -> list[Block]:
    starts = range(PER_PAGE, min(count, PER_PAGE * MAX_PAGES), PER_PAGE)
    return [
        b.button(f"Names {start + 1} to {min(start + PER_PAGE, count)}", f"{ACTION} {page}", run, page)
        for page, start in enumerate(starts, 1)
    ]


def save(form: RunSubmission) -> None:
    with form.service.view(form.run) as run:
        names = {short_hash(one.name): one.name for one in speakers.everyone(require_not_forgotten(run))}
    absent, people = ticked(form.values, ABSENT), []
    for field_id, user in form.values.items():
        key, _, was = field_id.partition(":")
        # Of a tick and a user, whichever is new counts, as either is easier to add than to take away.
        if key in absent and not (was == NONE and user):
            user = None
        elif not user and was in ("", NONE):
            continue
        if key not in names or (user or NONE) == was:
            continue
        if user and not form.services.members.users.get(user).person:
            raise Invalid(field_id, "That is an app or a closed account. Choose a person.")
        people.append(Person(name=names[key], user=user))
    speakers.confirm(form.service, form.run, people)
    if people:
        saved = f"Saved {counted(len(people), 'name')}. To correct one, open {TITLE} in the recap's Details."
        confirm_saved(form.services.api, form.run.channel, form.service.user, saved)
