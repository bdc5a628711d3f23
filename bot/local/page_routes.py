"""The HTTP routes that the demo's page calls: its files, its live updates, and a person's actions."""

import asyncio
from contextlib import suppress
from functools import partial
from importlib import resources
from pathlib import PurePath
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import (
    APIRouter,
    Body,
    Depends,
    Form,
    Request,
    Response,
    UploadFile,
    WebSocket,
    WebSocketDisconnect,
)
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse

from bot.local import visible_text
from bot.local.actor import Actor
from bot.local.errors import Impossible
from bot.local.installation import BOT_NAME, BOT_USER, COMMANDS, SHORTCUTS
from bot.local.models import Json, Post, dm_id
from bot.local.snapshots import Message, View
from bot.local.workspace import Workspace

MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
SAMPLE = "invoice-export-planning.vtt"
MAX_UPLOAD_MB = 100
GATHER_SECONDS = 0.03

Text = Annotated[str, Body(embed=True)]
MaybeText = Annotated[str | None, Body(embed=True)]


class PageState:
    """What one person's page shows. Messages are sent as changes since the last update."""

    def __init__(self, workspace: Workspace, user: str) -> None:
        """An unknown user becomes the first person, as the page may remember an earlier workspace."""
        self._workspace, self._team = workspace, workspace.team
        people = [person.id for person in self._team.people()]
        self._user = user if user in people else next(iter(people), BOT_USER)
        self._sent: dict[str, Post] = {}

    def changes(self) -> Json:
        team = self._team
        with team.lock:
            channels = {channel.id: channel for channel in team.channels if team.sees(self._user, channel)}
            posts = {
                p.id: p for p in team.posts if p.channel in channels and p.only_for in (None, self._user)
            }
            before, self._sent = self._sent, posts
            return {
                "me": self._user,
                "app": {"user": BOT_USER, "name": BOT_NAME, "commands": COMMANDS, "shortcuts": SHORTCUTS},
                "sample_change": self._workspace.sample_change,
                "connected": self._workspace.connected,
                "names": {user.id: user.name for user in team.users}
                | {c.id: c.name for c in channels.values()},
                "people": [person.model_dump() for person in team.people()],
                "channels": [channel.model_dump() for channel in channels.values() if not channel.direct],
                "dm": dm_id(self._user),
                "modal": self._pane("modal"),
                "home": self._pane("home"),
                "changed": [self._post(post) for post in posts.values() if before.get(post.id) is not post],
                "gone": list(before.keys() - posts.keys()),
            }

    def _pane(self, kind: str) -> Json | None:
        pane = self._team.pane(self._user, kind)
        return {"id": pane.id, "below": pane.below} | visible_text.parsed(pane.view) if pane else None

    def _post(self, post: Post) -> Json:
        file = self._team.files.get(post.file)
        shown = post.model_dump(include={"id", "channel", "user", "thread", "only_for"})
        return shown | {
            "blocks": visible_text.parsed(visible_text.shown_blocks(post)),
            "broadcast": post.broadcast,
            "file": file and file.model_dump(),
        }


def routes(workspace: Workspace) -> APIRouter:
    router = APIRouter()
    for part in (_files(), _live(workspace), _actions(workspace)):
        router.include_router(part)
    return router


def impossible_response(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 409)


def _files() -> APIRouter:
    router = APIRouter()
    files = {file.name: file for file in (resources.files("bot.local") / "page").iterdir()}

    @router.get("/")
    def index() -> Response:
        return static("index.html")

    @router.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in files:
            return Response(status_code=404)
        return Response(files[name].read_bytes(), media_type=MEDIA.get(PurePath(name).suffix))

    @router.get("/archives/{channel}/p{digits}")
    def permalink(channel: str, digits: str, thread_ts: str = "") -> Response:
        thread = thread_ts or f"{digits[:-6]}.{digits[-6:]}"
        return RedirectResponse(f"/#{urlencode({'channel': channel, 'thread': thread})}")

    return router


def _live(workspace: Workspace) -> APIRouter:
    router = APIRouter()

    async def keep_current(socket: WebSocket, state: PageState, changed: asyncio.Event) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                changed.clear()
                await socket.send_json(state.changes())
                await changed.wait()
                await asyncio.sleep(GATHER_SECONDS)

    @router.websocket("/live")
    async def live(socket: WebSocket, user: str = "") -> None:
        await socket.accept()
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        with workspace.team.storage.watched(wake):
            sending = asyncio.create_task(keep_current(socket, PageState(workspace, user), changed))
            try:
                await socket.receive()  # The page sends nothing, so this returns when it disconnects.
            finally:
                sending.cancel()

    return router


def _actions(workspace: Workspace) -> APIRouter:
    router, team = APIRouter(prefix="/as/{user}"), workspace.team

    def actor(user: str) -> Actor:
        return workspace.user(user)

    Me = Annotated[Actor, Depends(actor)]

    def message(ts: str) -> Message:
        if post := team.posts.get(ts):
            return Message(team.name_of, post)
        raise Impossible("That message is no longer there.")

    @router.post("/say")
    def say(me: Me, channel: Text, text: Text, thread: MaybeText = None) -> Json:
        return {"ts": me.say(channel, text, thread).ts}

    @router.post("/upload")
    def upload(
        me: Me,
        file: UploadFile,
        channel: Annotated[str, Form()],
        text: Annotated[str, Form()] = "",
        thread: Annotated[str, Form()] = "",
    ) -> Json:
        if (file.size or 0) > MAX_UPLOAD_MB * 1_000_000:
            raise Impossible(f"The local workspace takes files of up to {MAX_UPLOAD_MB} MB.")
        return {"ts": me.upload(channel, file.filename or "untitled", file.file.read(), text, thread).ts}

    @router.post("/sample")
    def sample(me: Me, channel: Text) -> Json:
        data = (resources.files("bot.local") / "sample" / SAMPLE).read_bytes()
        return {"ts": me.upload(channel, SAMPLE, data, "Here is the transcript of our planning call.").ts}

    @router.get("/file/{ts}")
    def open_file(me: Me, ts: str) -> Response:
        """Serve a file as plain text or as a download, so that none can act as a page of this site."""
        shared = message(ts)
        data = me.open_file(shared)
        if b"\0" not in data:
            return PlainTextResponse(data)
        name = quote(team.files[shared.file or ""].name, safe="")
        saved_as = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
        return Response(data, headers=saved_as, media_type="application/octet-stream")

    @router.post("/command")
    def command(me: Me, channel: Text, text: Text) -> Json:
        return {"error": me.command(channel, text)}

    @router.post("/shortcut")
    def shortcut(me: Me, ts: Text, callback: Text) -> Json:
        return {"error": me.shortcut(message(ts), callback)}

    @router.post("/operate")
    def operate(
        me: Me,
        on: Text,
        block: Text,
        action: Text,
        value: MaybeText = None,
        entry: Annotated[Any, Body()] = None,
    ) -> Json:
        pane = team.panes.get(on)
        surface = View(team.name_of, pane) if pane else message(on)
        return {"error": me.operate(surface, *surface.control(block, action, value), entry)}

    @router.post("/submit")
    def submit(me: Me, entries: Annotated[Json, Body(embed=True)]) -> Json:
        return {"faults": me.send_form(entries)}

    @router.post("/close-modal")
    def close_modal(me: Me) -> None:
        me.close_modal()

    @router.post("/open-home")
    def open_home(me: Me) -> None:
        me.open_home()

    @router.post("/open-messages")
    def open_messages(me: Me) -> None:
        me.open_messages()

    @router.post("/delete-file")
    def delete_file(me: Me, ts: Text) -> None:
        me.delete_file(message(ts))

    @router.post("/delete-message")
    def delete_message(me: Me, ts: Text) -> None:
        me.delete_message(message(ts))

    return router
