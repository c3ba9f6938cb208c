"""Lets only the project's owner in. A browser presents the token once, and after that a cookie that holds it."""

import hashlib
import re
import secrets
from urllib.parse import quote, urlencode

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from cypher.project import Project
from cypher.project.files import write_private

TOKEN_FILE = "dashboard-token"
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow

# Strangers read this, so it does not say where the project is.
NO_TOKEN = f"""This Flocklens dashboard opens only with its project's token.

If it is yours, open the address that the `dashboard` command printed, which ends in ?token=...
With Docker, `docker compose logs dashboard` shows it. After that, this browser needs no token.

You can also add the token to this page's address. It is in the file {TOKEN_FILE}, in the project's folder.
"""
FOREIGN = "This Flocklens dashboard answers its own pages only.\n"


def token_of(project: Project) -> str:
    """The project's token. A missing or damaged token is replaced, which signs every browser out."""
    path = project.path / TOKEN_FILE
    kept = path.read_text("ascii", errors="replace").strip() if path.exists() else ""
    token = kept if re.fullmatch("[0-9a-f]{48}", kept) else secrets.token_hex(24)
    write_private(path, token)  # an existing token too, since copying the folder may have widened its permissions
    return token


class OwnerOnly:
    """Admits only same-origin requests that have the cookie. An earlier middleware must check the Host header."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        # All ports of a host share their cookies, so each project's has a name of its own.
        self._cookie = f"flocklens-{hashlib.sha256(token.encode()).hexdigest()[:12]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        # Streamlit would trust any local port, and would ask an outside service for this machine's IP address.
        if any(origin != f"http://{request.headers['host']}" for origin in request.headers.getlist("origin")):
            return _refusal(request, FOREIGN)
        if request.scope["type"] == "http" and "token" in request.query_params:
            return self._trade_for_cookie(request)
        if self._is_token(request.cookies.get(self._cookie, "")):
            return self._app
        return _refusal(request, NO_TOKEN)

    def _trade_for_cookie(self, request: HTTPConnection) -> Response:
        """Redirect to the address without the token. A wrong token is removed too: it may be another project's."""
        path = "/" + quote(request.scope["path"].lstrip("/"))  # two slashes would name another host
        query = urlencode([(name, value) for name, value in request.query_params.multi_items() if name != "token"])
        response = RedirectResponse(f"{path}?{query}" if query else path, 303, {"Cache-Control": "no-store"})
        if self._is_token(request.query_params["token"]):
            # A strict cookie would not be sent when a link on another site is followed.
            response.set_cookie(self._cookie, self._token, max_age=COOKIE_SECONDS, httponly=True, samesite="lax")
        return response

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self._token.encode())  # as text, it takes ASCII only


def _refusal(request: HTTPConnection, reason: str) -> ASGIApp:
    if request.scope["type"] == "websocket":
        return WebSocketClose()
    return PlainTextResponse(reason, 403, {"Cache-Control": "no-store"})
