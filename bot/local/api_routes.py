"""The HTTP routes that the bot calls: the Web API, files, response URLs and Socket Mode."""

import asyncio
from collections.abc import Callable

from fastapi import APIRouter, Request, Response, WebSocket
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse

from bot.local import methods, responses, validation
from bot.local.changes import CONTENTS
from bot.local.errors import SlackError
from bot.local.installation import APP_TOKEN, BOT_TOKEN
from bot.local.methods.files import readable, receive
from bot.local.models import Json
from bot.local.workspace import Workspace

LOGIN_PAGE = (
    '<!DOCTYPE html>\n<html lang="en-US"><head><meta charset="utf-8"><title>Slack</title></head>\n'
    "<body><h1>Sign in to your workspace</h1><p>You need to sign in to see this page.</p></body></html>\n"
)


def routes(workspace: Workspace, hang_up: Callable[[Request], None]) -> APIRouter:
    router, team, calls = APIRouter(), workspace.team, workspace.api

    async def answer(
        request: Request,
        name: str,
        params: Json,
        act: Callable[[], Response],
        refuse: Callable[[SlackError], Response],
    ) -> Response:
        """Carry out and record a call, unless a rate limit or a planned fault prevents it."""
        fault = calls.fault(name, params)
        await asyncio.sleep(calls.pace.latency * calls.pace.scale)
        outcome, response = fault.how if fault else "ok", Response()
        details: tuple[str, ...] = ()
        try:
            if not fault or fault.how == "drop_after":
                response = act()
            elif fault.how == "429":
                outcome, wait = "ratelimited", {"Retry-After": f"{fault.retry_after:g}"}
                response = JSONResponse({"ok": False, "error": outcome}, 429, wait)
            elif fault.how.isdecimal():
                response = PlainTextResponse("Server error", int(fault.how))
            elif fault.how != "drop_before":
                raise SlackError(fault.how)
        except SlackError as refusal:
            outcome, details, response = refusal.code, refusal.details, refuse(refusal)
        calls.record(name, params, outcome, details)
        if fault and fault.how in ("drop_before", "drop_after"):
            hang_up(request)
        return response

    def api_reply(body: Json) -> Response:
        return JSONResponse(body, headers={"x-oauth-scopes": ",".join(sorted(team.scopes))})

    def api_refusal(refusal: SlackError) -> Response:
        details = {"response_metadata": {"messages": refusal.details}} if refusal.details else {}
        return api_reply({"ok": False, "error": refusal.code} | details | refusal.fields)

    @router.api_route("/api/{name}", methods=["GET", "POST"])
    async def web_api(request: Request, name: str) -> Response:
        try:
            arguments = await _arguments(request)
        except SlackError as refusal:
            return api_refusal(refusal)
        in_body = arguments.pop("token", None)

        def act() -> Response:
            return api_reply({"ok": True} | methods.call(team, name, _bearer(request) or in_body, arguments))

        return await answer(request, name, arguments, act, api_refusal)

    @router.get("/files/{file}/{name:path}")
    async def download(request: Request, file: str) -> Response:
        def act() -> Response:
            if _bearer(request) != BOT_TOKEN or team.token_revoked or "files:read" not in team.scopes:
                raise SlackError("login_page")
            data = team.storage.read(CONTENTS, readable(team, file).id)
            return Response(data, media_type="application/octet-stream")

        def refuse(refusal: SlackError) -> Response:
            return HTMLResponse(LOGIN_PAGE) if refusal.code == "login_page" else _plain_refusal(refusal)

        return await answer(request, "download", {"file": file}, act, refuse)

    @router.post("/upload/{file}")
    async def upload(request: Request, file: str) -> Response:
        data = await request.body()

        def act() -> Response:
            with team.lock:
                receive(team, file, data)
            return PlainTextResponse(f"OK - {len(data)}")

        return await answer(request, "upload", {"file": file, "token": _bearer(request)}, act, _plain_refusal)

    @router.post("/respond/{key}")
    async def response_url(request: Request, key: str) -> Response:
        try:
            body = await _arguments(request)
        except SlackError as refusal:
            return _plain_refusal(refusal)

        def act() -> Response:
            with team.lock:
                responses.respond(team, key, body)
            return PlainTextResponse("ok")

        return await answer(request, "response_url", body, act, _plain_refusal)

    @router.websocket("/link")
    async def socket_mode(socket: WebSocket, ticket: str = "") -> None:
        allowed = ticket == APP_TOKEN and not workspace.courier.refusing
        await (workspace.courier.serve_socket(socket) if allowed else socket.close())

    return router


def _plain_refusal(refusal: SlackError) -> Response:
    gone = refusal.code in ("expired_url", "used_url", "file_not_found", "file_deleted")
    return PlainTextResponse(refusal.code, 404 if gone else 400)


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer").strip()


async def _arguments(request: Request) -> Json:
    if not request.headers.get("content-type", "").startswith("application/json"):
        return {**request.query_params, **await request.form()}
    body = validation.decoded((await request.body()).decode(errors="replace") or "{}", "invalid_json")
    if not isinstance(body, dict):
        raise SlackError("json_not_object")
    return {**request.query_params, **body}
