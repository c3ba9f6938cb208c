"""Serves the app, to its owner's browsers on this machine only."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from analytics.explore.coverage.method import make_coverage
from analytics.explore.palette import COLOURS
from analytics.training.record import Predictions
from cypher.errors import FlocklensError
from cypher.graph import Graph, indexes
from cypher.output.progress import say
from cypher.project import Project
from cypher.results import ledger, summary
from dashboard import app, downloads, explainers
from dashboard.access import OwnerOnly

HOSTS = ["127.0.0.1", "localhost"]

# By default Streamlit sends statistics, shows tracebacks, and offers tables as CSV in which formulas still run.
SETTINGS = {
    "server.allowedHosts": HOSTS,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.enableAgentApi": False,
    "browser.serverAddress": "127.0.0.1",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.disableDataExport": True,
    "client.toolbarMode": "minimal",
    "global.disableWidgetStateDuplicationWarning": True,  # `address` gives widgets their values
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "theme.base": "light",
    "theme.primaryColor": COLOURS[0],
    "theme.textColor": "#1c2830",
    "theme.secondaryBackgroundColor": "#f1f4f6",
    "theme.baseFontSize": 15,
    "theme.headingFontSizes": ["1.9rem", "1.4rem", "1.15rem"],
}

# A second line of defence: even markup that got into a page could make the browser ask nothing of another address.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' data: blob:; "
        "form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    # A page on another local port could load a download as a script or a picture: with the cookie, and no Origin.
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
}


class WithHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def add(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._app(scope, receive, add)


def prepare(project: Project) -> None:
    """Build indexes and fill caches, with progress in the terminal, so that the first pages are quick."""
    with Graph(project) as graph:
        if summary.read(graph).counts[0].tweets:
            indexes.ensure_search_indexes(graph)
            make_coverage(graph)
        for task in ledger.names(project, Predictions)[: explainers.MAX_CACHED]:
            if (record := ledger.read(graph, Predictions, task)) and not project.is_locked():
                # If a model can give no reasons, the account's page says why.
                with suppress(FlocklensError):
                    explainers.get(graph, record)
                if record.predicted > explainers.LARGE_MODEL:
                    break


def serve(address: str, port: int, token: str) -> None:
    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        say(f"The dashboard is at http://127.0.0.1:{port}/?token={token} (Ctrl-C stops it)")
        yield

    # Streamlit checks the Host of its web socket only, and downloads go by plain HTTP.
    middleware = [
        Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS),
        Middleware(WithHeaders),
        Middleware(OwnerOnly, token=token),
    ]
    served = st.App(
        app.main, routes=[downloads.ROUTE], middleware=middleware, lifespan=announce, on_script_error=app.explain
    )
    served.run(config=SETTINGS | {"server.address": address, "server.port": port})
