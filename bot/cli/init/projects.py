"""Asks for a project's channels, approvers, repositories, tracker and meetings, and saves each."""

import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from agents.text.meeting_links import room_in
from bot.cli import doctor
from bot.cli.init import connections, files
from bot.cli.init.connecting import connect
from bot.cli.init.questions import by_name, confirm, heading, one_of, several_by_name, tell, valid_text
from bot.integrations import listings
from bot.settings import MappedMeeting, Project, Settings
from bot.slack.api import PAGE, Payload, RateLimited, paged

T = TypeVar("T")

SLACKBOT = "USLACKBOT"


def add_project() -> None:
    heading("A project")
    tell(
        "A project's channels share approved records, a tracker and repositories. Any other channel that the "
        "bot is invited to works alone."
    )
    if not (channels := _choose_channels()):
        return
    taken = Settings.load().config.projects
    name = valid_text(
        "Project name",
        lambda typed: re.fullmatch(r"[\w-]+", typed) and typed not in taken,
        "Give one word that no other project has.",
        channels[0]["name"],
    )
    files.add_project(name, [one["id"] for one in channels])
    _prepare_channels(name, channels)
    _add_the_rest(name)


def extend_project(name: str) -> None:
    heading(f"Project {name}")
    if confirm("Add channels?"):
        channels = _choose_channels()
        files.add_to_project(name, channels=[one["id"] for one in channels])
        _prepare_channels(name, channels)
    _add_the_rest(name)


def _add_the_rest(name: str) -> None:
    for step in (_add_approvers, _add_repositories, _add_tracker, _add_meetings):
        print()
        step(name, Settings.load().config.projects[name])


def _choose_channels() -> list[Payload]:
    taken = {channel for project in Settings.load().config.projects.values() for channel in project.channels}
    tell("Type to search, and pick with Tab. A private channel is listed once the bot has been invited.")
    while True:
        free = {f"#{one['name']}": one for one in _channels() if one["id"] not in taken}
        about = {name: "private" if one["is_private"] else "" for name, one in free.items()}
        if chosen := several_by_name("channel", about):
            return [free[name] for name in chosen]
        if not confirm("No channel chosen. Look again?" if free else "No channel is free. Look again?"):
            return []


def _prepare_channels(name: str, channels: list[Payload]) -> None:
    for channel in channels:
        if channel["is_private"] and _confirm_sharing(channel["name"]):
            files.add_to_project(name, share_private=[channel["id"]])
        if not channel["is_member"]:
            _wait_for_invitation(channel)


def _confirm_sharing(channel: str) -> bool:
    tell(
        f"#{channel} is private, so its approved records stay in it: other channels don't see them, and they "
        "get no ticket, pull request or file in a repository."
    )
    return confirm("Share them with the project?")


def _wait_for_invitation(channel: Payload) -> None:
    """Joining by itself would take another scope, with which the bot could read any public channel."""
    tell(f"The bot is not in #{channel['name']} yet. Type /invite @Countersign there.")
    while confirm("Check now?", default=True):
        finding = doctor.check("Channel", partial(doctor.check_channel, Settings.load(), channel["id"]))
        tell(str(finding))
        if finding.state != "fail":
            return


def _add_approvers(name: str, project: Project) -> None:
    question = (
        "Add approvers?" if project.approvers else "Any full member may approve. Name approvers instead?"
    )
    if not confirm(question):
        return
    people = {
        f"@{one['name']}": one
        for one in _from_slack("users.list", "members")
        if not (one["deleted"] or one.get("is_bot") or one.get("is_restricted"))
        and one["id"] not in (SLACKBOT, *project.approvers)
    }
    chosen = several_by_name("approver", {handle: one.get("real_name", "") for handle, one in people.items()})
    files.add_to_project(name, approvers=[people[handle]["id"] for handle in chosen])


def _add_repositories(name: str, project: Project) -> None:
    if not (confirm("Add GitHub repositories, for /ship and for issues?") and connect(connections.GITHUB)):
        return
    listed = _fetched(listings.github_repositories)
    about = {one.key: one.about for one in listed if not project.repository_hosted_as(one.key)}
    taken = set(project.repositories)
    for repository in several_by_name("repository", about):
        short = repository.partition("/")[2]
        called = repository.replace("/", "-") if short in taken else short
        while called in taken:
            called += "_"
        taken.add(called)
        files.add_repository(name, called, repository)


def _add_tracker(name: str, project: Project) -> None:
    if project.tracker_key:
        tell(f"Tickets go to {project.tracker_key} in {project.tracker_service}.")
        return
    neither = "GitHub issues, in the first private repository" if project.hosted_repositories else "Nowhere"
    trackers = {
        "Jira": ("jira", connections.JIRA, "Jira project", listings.jira_projects),
        "Linear": ("linear", connections.LINEAR, "Linear team", listings.linear_teams),
    }
    if not (tracker := one_of("Where do approved tickets go?", {neither: None, **trackers})):
        return
    key, connection, question, listing = tracker
    if connect(connection) and (home := by_name(question, {one.key: one.about for one in _fetched(listing)})):
        files.add_to_project(name, **{key: home})


def _add_meetings(_: str, project: Project) -> None:
    tell("Transcripts can arrive by themselves from Zoom and Google Meet, for the meetings that you name.")
    while room := room_in(
        valid_text(
            "A meeting's id or join link (Enter if none)",
            lambda typed: not typed or room_in(typed),
            "Give a Zoom meeting id, a Meet code, or a join link.",
        )
    ):
        if room in (meeting.room for meeting in Settings.load().config.meetings):
            tell(f"{room} already goes to a channel.")
            continue
        if not (channel := _channel_for_meeting(project)):
            continue
        meeting = {"id": room.id, "channel": channel}
        if room.service == "Google Meet" and (organizer := _ask_organizer()):
            meeting["organizer"] = organizer
        if _is_reached(MappedMeeting.model_validate(meeting)):
            files.add_meeting(meeting)


def _is_reached(meeting: MappedMeeting) -> bool:
    """Connect to the meeting's service, and return whether the meeting can be read there in the end."""
    anew: bool | None = False
    while anew is not None and connect(connections.for_meeting(meeting), anew=anew):
        finding = doctor.check(str(meeting.room), partial(doctor.check_meeting, Settings.load(), meeting))
        tell(str(finding))
        if finding.state != "fail":
            return True
        anew = one_of(
            "What now?",
            {"Give another id, or none": None, "Check again": False, "Give other credentials": True},
        )
    return False


def _channel_for_meeting(project: Project) -> str | None:
    if len(project.channels) == 1:
        return project.channels[0]
    ids = {f"#{one['name']}": str(one["id"]) for one in _channels() if one["id"] in project.channels}
    return ids.get(by_name("Channel for its transcripts", dict.fromkeys(ids, "")) or "")


def _ask_organizer() -> str:
    return valid_text(
        "Its organizer's email address (needed with a service account)",
        lambda typed: re.fullmatch(r"([^@\s]+@[^@\s]+)?", typed),
        "That is not an email address.",
    )


def _channels() -> list[Payload]:
    kinds = "public_channel,private_channel"
    return _from_slack("conversations.list", "channels", types=kinds, exclude_archived=True)


def _from_slack(method: str, field: str, **arguments: Any) -> list[Payload]:
    api = doctor.slack_api(Settings.load())

    def call(method: str, **arguments: Any) -> Payload:
        while True:
            try:
                return api.call(method, **arguments)
            except RateLimited as limit:
                tell(f"{limit} Waiting {limit.retry_after:.0f} s.")
                time.sleep(limit.retry_after)

    return _fetched(lambda _: paged(call, method, field, PAGE, **arguments))


def _fetched(listing: Callable[[Settings], Iterator[T]]) -> list[T]:
    """Return the whole list, or an empty one if it fails and is given up."""
    while True:
        try:
            return list(listing(Settings.load()))
        except Exception as error:
            tell(str(doctor.fault("Listing", error)))
        if not confirm("Try again?", default=True):
            return []
