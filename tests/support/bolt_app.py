"""A small Bolt app: it answers an upload with cards, and remembers all that it hears."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def button(label, action, value="x", **more):
    return {"type": "button", "text": plain(label), "action_id": action, "value": value, **more}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def overflow(*labels, **more):
    return {"type": "overflow", "action_id": "menu", "options": [option(label) for label in labels], **more}


def field(name, element, **more):
    element = element | {"action_id": "value"}
    return {"type": "input", "block_id": name.lower(), "label": plain(name), "element": element, **more}


def modal(*blocks, **more):
    return {"type": "modal", "title": plain("Edit"), "blocks": list(blocks), **more}


SURE = {"title": plain("Sure?"), "text": plain("It will go."), "confirm": plain("Yes"), "deny": plain("No")}
FORM = modal(
    field("Statement", {"type": "plain_text_input", "initial_value": "As drafted", "max_length": 40}),
    field("Priority", {"type": "static_select", "options": [option("Low"), option("High")]}, optional=True),
    field("Owner", {"type": "users_select"}, optional=True),
    field("Due", {"type": "datepicker"}, optional=True),
    field("Remember", {"type": "checkboxes", "options": [option("Always")]}, optional=True),
    actions(button("More", "more"), button("Deeper", "push")),
    submit=plain("Save"),
    callback_id="edit",
)


def card(name):
    buttons = actions(
        button("Approve", "approve", name, style="primary"),
        button("Edit", "edit", name),
        button("Drop", "drop", name, style="danger", confirm=SURE),
    )
    return [section(f"*{name}* is a card"), buttons, {"type": "divider"}]


CARDS = [
    section("Held on", accessory={"type": "datepicker", "action_id": "date", "initial_date": "2026-03-02"}),
    *card("REQ-1"),
    *card("REQ-2"),
    actions({"type": "static_select", "action_id": "sort", "options": [option("Old"), option("New")]}),
]


class BoltApp:
    def __init__(self, workspace, server):
        self.workspace, self.requests = workspace, []
        self.ignores_requests = False
        self.client = WebClient(workspace.bot_token, server.api_url, retry_handlers=[])
        self.app = App(
            client=self.client, signing_secret=workspace.signing_secret, process_before_response=True
        )
        self.app.use(self._remember)
        self.app.event({"type": "message", "subtype": "file_share"})(self._on_upload)
        self.app.event("app_home_opened")(self._on_home)
        self.app.event(re.compile(""))(lambda: None)
        self.app.action(re.compile(""))(self._on_action)
        self.app.view("edit")(self._on_submit)
        self.app.command("/countersign")(self._on_command)
        self.app.command("/ship")(lambda ack: ack())
        self.app.message_shortcut("read_transcript")(self._on_shortcut)

    def received(self, kind):
        """The bodies of one type of event or interaction."""
        bodies = (request.body for request in self.requests)
        return [body for body in bodies if body.get("event", body).get("type", "command") == kind]

    @contextmanager
    def on_socket(self):
        handler = SocketModeHandler(self.app, self.workspace.app_token)
        handler.connect()
        self.workspace.wait(lambda: self.workspace.connected)
        try:
            yield self
        finally:
            handler.client.auto_reconnect_enabled = False
            # Closing waits out the SDK's own timers, which no test needs to.
            threading.Thread(target=handler.close, daemon=True).start()

    @contextmanager
    def on_http(self, port=0):
        app = self.app

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"])).decode()
                answer = app.dispatch(BoltRequest(body=body, headers=dict(self.headers)))
                self.send_response(answer.status)
                self.send_header("content-type", answer.first_headers()["content-type"])
                self.end_headers()
                self.wfile.write(answer.body.encode())

        with ThreadingHTTPServer(("127.0.0.1", port), Handler) as web:
            threading.Thread(target=web.serve_forever, args=(0.01,)).start()
            self.workspace.deliver_to(f"http://127.0.0.1:{web.server_port}/slack/events")
            try:
                yield self
            finally:
                web.shutdown()

    def _remember(self, request, next):
        self.requests.append(request)
        return None if self.ignores_requests else next()

    def _on_upload(self, event):
        self.client.chat_postMessage(
            channel=event["channel"], thread_ts=event["ts"], text="Cards", blocks=CARDS
        )

    def _on_home(self, event):
        blocks = [section("Welcome home"), actions(button("Edit", "edit"))]
        self.client.views_publish(user_id=event["user"], view={"type": "home", "blocks": blocks})

    def _on_action(self, ack, body, action, respond):
        if action["action_id"] == "edit":
            self.client.views_open(trigger_id=body["trigger_id"], view=FORM)
        elif action["action_id"] == "more":
            longer = FORM | {"blocks": [*FORM["blocks"], section("There is more")]}
            self.client.views_update(view_id=body["view"]["id"], view=longer)
        elif action["action_id"] == "push":
            self.client.views_push(trigger_id=body["trigger_id"], view=modal(section("On top")))
        elif action["action_id"] == "approve":
            blocks = [*CARDS, section(f"{action['value']} *approved* by <@{body['user']['id']}>")]
            self.client.chat_update(
                channel=body["channel"]["id"], ts=body["message"]["ts"], text="-", blocks=blocks
            )
        elif "response_url" in body:
            thread = body["container"].get("thread_ts")
            respond(f"Heard {action['action_id']}", replace_original=False, thread_ts=thread)
        ack()

    def _on_submit(self, ack, view):
        match view["state"]["values"]["statement"]["value"]["value"]:
            case "bad":
                ack(response_action="errors", errors={"statement": "Not that."})
            case "push":
                ack(response_action="push", view=FORM)
            case "clear":
                ack(response_action="clear")
            case _:
                ack()

    def _on_command(self, ack, command):
        if command["text"] == "run":
            self.client.views_open(trigger_id=command["trigger_id"], view=FORM)
            ack()
        else:
            ack(text="-", blocks=[section(f"You said {command['text']}"), actions(button("Again", "again"))])

    def _on_shortcut(self, ack, respond):
        respond("Shortcut taken")
        ack()
