"""The modal in which those who may approve set a stand-up's questions and times."""

from bot.features.standups.routine import BLOCKED, DONE, LONG_COMMAND, NEXT, Routine
from bot.service import Permission, Service
from bot.slack import blocks as b
from bot.slack import modals, time_fields
from bot.slack.blocks import Block
from bot.slack.forms import Invalid, Values, field, text_box
from bot.slack.interactions import Submission
from bot.slack.private_replies import confirm_saved
from bot.slack.services import SlackServices
from bot.store import schedules

CALLBACK = "standup settings"
MAX_QUESTION = 150
MORE = 5
LABELS = {DONE: "Question on what is done", NEXT: "Question on what is next", BLOCKED: "Question on blockers"}
HINTS = {
    DONE: "Drafted from finished work. A question that you leave empty is not asked.",
    NEXT: "Drafted from open work.",
    BLOCKED: "Its answers are listed first, until they are cleared.",
}


def default_routine(services: SlackServices, channel: str, user: str) -> Routine:
    """Return the settings for a new stand-up, in the zone of the channel's schedule or else the user's."""
    with services.engine.database.read() as session:
        zone = schedules.zone_of(session, channel)
    return Routine(zone=zone or services.members.users.get(user).zone.key)


def form(services: SlackServices, service: Service) -> Block:
    service.require(Permission.START)
    channel, user = service.channel, service.user
    routine = Routine.of(services.engine, channel) or default_routine(services, channel, user)
    boxes = {
        key: field(key, label, text_box(routine.questions.get(key), limit=MAX_QUESTION), True, HINTS[key])
        for key, label in LABELS.items()
    }
    more = "\n".join(question for key, question in routine.questions.items() if key not in LABELS)
    days, cutoff = time_fields.times_fields("cutoff", "Summary", routine.cutoff, "With no days, it is off.")
    early = "Anyone for whom that comes after the summary is asked on the working day before."
    blocks = [
        boxes[DONE],
        boxes[NEXT],
        field("more", "More questions", text_box(more, multiline=True), True, f"One per line, up to {MORE}."),
        boxes[BLOCKED],
        b.DIVIDER,
        days,
        cutoff,
        time_fields.zone_field(routine.zone),
        time_fields.time_field("ask", "Ask each person at their own", routine.ask_at)
        | {"hint": b.plain(early)},
    ]
    return modals.form("Stand-up settings", "Save", CALLBACK, (channel,), blocks)


def save(submission: Submission) -> None:
    services, channel, values = submission.services, submission.service.channel, submission.values
    cutoff, zone = time_fields.times_in("cutoff", values), time_fields.zone_in(values)
    fields = {"zone": zone, "cutoff": cutoff, "ask_at": values["ask"], "questions": _questions(values)}
    routine = Routine.model_validate(fields)
    routine.save(services.engine, channel)
    saved = f"Saved. {describe(routine)} People join with {LONG_COMMAND}."
    confirm_saved(services.api, channel, submission.service.user, saved)


def describe(routine: Routine) -> str:
    if not routine.cutoff.days:
        return f"The stand-up is off. {LONG_COMMAND} settings gives it days."
    eve = f" In {routine.zone}, that is on the working day before." * (routine.ask_at >= routine.cutoff.at)
    return (
        f"The summary is posted {time_fields.described(routine.cutoff)}, {routine.zone} time. "
        f"Everyone is asked at {routine.ask_at:%H:%M}, their own time.{eve}"
    )


def _questions(values: Values) -> dict[str, str]:
    more = [line.strip() for line in (values["more"] or "").splitlines() if line.strip()]
    if len(more) > MORE:
        raise Invalid("more", f"That is {len(more)} questions, and there is room for {MORE}.")
    if any(len(question) > MAX_QUESTION for question in more):
        raise Invalid(
            "more", f"A question can have up to {MAX_QUESTION} characters. Put each on its own line."
        )
    others = {f"more{number}": question for number, question in enumerate(more, 1)}
    asked = {DONE: values[DONE], NEXT: values[NEXT], **others, BLOCKED: values[BLOCKED]}
    if not any(asked.values()):
        raise Invalid(DONE, "A stand-up needs at least one question.")
    return {key: question for key, question in asked.items() if question}
