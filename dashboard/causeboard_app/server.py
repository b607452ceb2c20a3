"""The web application around the page: its workers, the browser's token and the graph library."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from causeboard.export.network import library
from causeboard_app.desks import COOKIE, is_token, new_token
from causeboard_app.jobs.job import problem
from causeboard_app.office import OFFICE
from causeboard_app.page import page
from causeboard_app.text import notice

# The browser itself refuses any request to another host, whatever a library or a cell of data asks for.
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"


def application(scheduler: str | None) -> st.App:
    @asynccontextmanager
    async def lifespan(_app: st.App) -> AsyncIterator[None]:
        with OFFICE.opened(scheduler):
            yield

    return st.App(
        page,
        lifespan=lifespan,
        routes=[Route("/{base:path}vis-network.js", _graph_library)],
        middleware=[Middleware(_PageHeaders)],
        on_script_error=_show_failure,
    )


def _show_failure(error: Exception) -> bool:
    notice(problem(error), "error")
    return True


def _graph_library(_request: Request) -> Response:
    return Response(library(), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})


class _PageHeaders:
    """Send the page with its content policy, and with a token if the browser has none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers["Content-Security-Policy"] = CONTENT_POLICY
                    headers.append("Link", "<./vis-network.js>; rel=preload; as=script")
                    if not is_token(HTTPConnection(scope).cookies.get(COOKIE)):
                        headers.append("Set-Cookie", _token_cookie(secure=scope["scheme"] == "https"))
            await send(message)

        if scope["type"] == "http":
            # On loopback, compressing the page's megabytes of script takes longer than sending them.
            del MutableHeaders(scope=scope)["accept-encoding"]
        await self.app(scope, receive, send_with_headers)


def _token_cookie(secure: bool) -> str:
    return f"{COOKIE}={new_token()}; Path=/; HttpOnly; SameSite=Lax{'; Secure' if secure else ''}"
