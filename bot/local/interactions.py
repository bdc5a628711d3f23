"""Builds the payloads for commands, shortcuts, controls and modals, and acts on the bot's answers."""

from collections.abc import Mapping
from typing import Any

from bot.local import forms, payloads, responses, validation
from bot.local.connection import BotConnection, Unanswered
from bot.local.errors import SlackError
from bot.local.installation import APP_ID, BOT_NAME, TEAM_DOMAIN, TEAM_ID
from bot.local.models import Json, Pane, Post
from bot.local.team import Team


class InvalidAnswer(Unanswered):
    def __init__(self, refusal: SlackError) -> None:
        super().__init__(" ".join((f"{BOT_NAME}'s answer was refused: {refusal.code}.", *refusal.details)))


class Interactions:
    """One person's interactions. Each waits for the bot's acknowledgement, or raises Unanswered."""

    def __init__(self, team: Team, connection: BotConnection, user: str) -> None:
        self._team, self._connection, self._user = team, connection, team.users[user]

    def command(self, channel: str, name: str, text: str) -> None:
        team, user = self._team, self._user
        payload = {
            "command": name,
            # The manifest turns escaping off, and Slack does not say that it escapes & < > even so.
            "text": text,
            "team_id": TEAM_ID,
            "team_domain": TEAM_DOMAIN,
            "api_app_id": APP_ID,
            "channel_id": channel,
            "channel_name": team.name_of(channel),
            "user_id": user.id,
            "user_name": user.handle,
            "is_enterprise_install": "false",
            "trigger_id": responses.new_trigger(team, user.id),
            "response_url": responses.new_url(team, user.id, channel),
        }
        answer = self._connection.send_interaction("slash_commands", payload)
        if answer.get("text") or answer.get("blocks"):
            try:
                responses.say(team, user.id, channel, answer)
            except SlackError as refusal:
                raise InvalidAnswer(refusal) from None

    def shortcut(self, post: Post, callback_id: str) -> None:
        details = {"callback_id": callback_id, "message_ts": post.id, "action_ts": self._team.next_ts()}
        self._ask("message_action", details | self._about(post, replaceable=False))

    def operate(self, place: Post | Pane, block: Json, control: Json, entry: Any) -> None:
        ids = {"block_id": block["block_id"], "action_id": control["action_id"]}
        state = forms.state(control, entry)
        action = state | ids | {"action_ts": self._team.next_ts()}
        if isinstance(place, Pane):
            if control["type"] not in forms.STATELESS:
                place = self._remember(place, block["block_id"], {control["action_id"]: state})
            where = {"container": {"type": "view", "view_id": place.id}, "view": payloads.view(place)}
        else:
            container = {
                "message_ts": place.id,
                "channel_id": place.channel,
                "is_ephemeral": bool(place.only_for),
            }
            where = self._about(place, replaceable=True)
            # A thread's first message has one too, though it is shown in the channel.
            if thread := where.get("message", {}).get("thread_ts") or place.thread:
                container["thread_ts"] = thread
            where["container"] = {"type": "message"} | container
        self._ask("block_actions", where | {"actions": [action]})

    def submit(self, modal: Pane, entries: Mapping[str, Any]) -> dict[str, str]:
        """Submit a modal, and return its errors by block id. With none, its view has closed or changed."""
        values, faults = forms.fill(modal.view["blocks"], entries)
        if faults:
            return faults
        answer = self._ask("view_submission", {"view": payloads.view(modal, values), "response_urls": []})
        try:
            match answer:
                case {"response_action": "errors", "errors": dict(errors)} if errors.keys() & values.keys():
                    return {block: str(error) for block, error in errors.items() if block in values}
                case {"response_action": "update", "view": view}:
                    self._team.redraw(modal, validation.view(view, "modal"))
                case {"response_action": "push", "view": view}:
                    self._team.push(modal.user, validation.view(view, "modal"))
                case {"response_action": "clear"}:
                    self._team.close_all(modal.user, "modal")
                case _ if not answer:
                    self._team.panes.drop(modal.id)
                case _:
                    raise SlackError("invalid_response_action")
        except SlackError as refusal:
            raise InvalidAnswer(refusal) from None
        return {}

    def _remember(self, seen: Pane, block_id: str, values: Json) -> Pane:
        """Return the view with a picker's new value, which lasts until the view is redrawn."""
        with self._team.lock:
            current = self._team.panes.get(seen.id)
            unchanged = current if current and current.hash == seen.hash else None
            earlier = (unchanged or seen).picked
            picked = earlier | {block_id: earlier.get(block_id, {}) | values}
            if unchanged:
                self._team.panes.put(unchanged, picked=picked)
            return seen.model_copy(update={"picked": picked})

    def _about(self, post: Post, replaceable: bool) -> Json:
        """Return a payload's fields about a message. Slack keeps no copy of an ephemeral one to send."""
        team, source = self._team, post.id if replaceable else None
        return {
            "channel": {"id": post.channel, "name": team.name_of(post.channel)},
            "response_url": responses.new_url(team, self._user.id, post.channel, source),
        } | ({} if post.only_for else {"message": payloads.message(team, post)})

    def _ask(self, kind: str, details: Json) -> Json:
        user, view = self._user, details.get("view", {})
        modal = view["id"] if view.get("type") == "modal" else None
        sender = {
            "type": kind,
            "api_app_id": APP_ID,
            "team": {"id": TEAM_ID, "domain": TEAM_DOMAIN},
            "user": {
                "id": user.id,
                "username": user.handle,
                "name": user.handle,
                "team_id": payloads.team_of(user),
            },
            "is_enterprise_install": False,
            "trigger_id": responses.new_trigger(self._team, user.id, modal),
        }
        return self._connection.send_interaction("interactive", sender | details)
