"""The shop's back end. It keeps nothing: each request names the variant that the page is playing."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import PurePath

from aiohttp import web

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
Override = Callable[[web.Request, Handler], Awaitable[web.StreamResponse]]

RECEIPT = {"id": 1042, "total": 78}
PRODUCTS = [
    {"id": key, "name": name, "kind": kind, "price": price, "note": note}
    for key, name, kind, price, note in (
        ("mug", "Ember mug", "kitchen", 18, "Holds a long coffee and warms both hands."),
        ("bowl", "Tide bowl", "kitchen", 24, "Deep enough for ramen, glazed like a wave."),
        ("vase", "Dune vase", "home", 42, "A narrow neck, for one good stem."),
        ("teapot", "Moss teapot", "kitchen", 64, "Pours four cups and never drips."),
        ("plates", "Dusk plates", "kitchen", 48, "Three sizes that stack as one."),
        ("planter", "Clay planter", "home", 28, "Unglazed inside, so roots can breathe."),
    )
]
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def _answer(status: int, body: object) -> Override:
    async def override(request: web.Request, healthy: Handler) -> web.StreamResponse:
        return web.json_response(body, status=status)

    return override


def _slow(seconds: float) -> Override:
    async def override(request: web.Request, healthy: Handler) -> web.StreamResponse:
        await asyncio.sleep(seconds)
        return await healthy(request)

    return override


async def _drop(request: web.Request, healthy: Handler) -> web.StreamResponse:
    if request.transport:
        request.transport.abort()
    return web.Response()


async def _busy_at_first(request: web.Request, healthy: Handler) -> web.StreamResponse:
    first = request.headers.get("x-attempt") == "1"
    return web.json_response({"error": "busy"}, status=503) if first else await healthy(request)


async def _redirect(request: web.Request, healthy: Handler) -> web.StreamResponse:
    if "region" not in request.query:
        raise web.HTTPTemporaryRedirect(f"{request.path}?region=eu")
    return await healthy(request)


async def _broad_searches_lag(request: web.Request, healthy: Handler) -> web.StreamResponse:
    await asyncio.sleep(1 if len(request.query.get("q", "")) == 1 else 0)
    return await healthy(request)


_BROKEN = _answer(500, {"error": "the database is locked"})
OVERRIDES: dict[str, tuple[str, Override]] = {
    "toast-over-500": ("/api/orders", _BROKEN),
    "toast-over-422": ("/api/orders", _answer(422, {"error": "no delivery address"})),
    "toast-over-dropped-connection": ("/api/orders", _drop),
    "error-inside-200": ("/api/orders", _answer(200, {"ok": False, "error": "card declined"})),
    "order-hangs": ("/api/orders", _slow(3600)),
    "wishlist-write-fails": ("/api/wishlist", _BROKEN),
    "late-write-fails": ("/api/wishlist", _BROKEN),
    "stale-search-wins": ("/api/products", _broad_searches_lag),
    "cookie-not-set": ("/api/session", _answer(200, {})),
    "order-answered-201": ("/api/orders", _answer(201, RECEIPT)),
    "order-slow": ("/api/orders", _slow(0.7)),
    "order-redirected": ("/api/orders", _redirect),
    "empty-errors-inside-200": ("/api/orders", _answer(200, RECEIPT | {"errors": []})),
    "wishlist-retried": ("/api/wishlist", _busy_at_first),
    "stale-search-dropped": ("/api/products", _broad_searches_lag),
    "search-slow": ("/api/products", _slow(0.3)),
}
"""The server's side of a variant: the path that it answers differently, and how."""


@web.middleware
async def _play_variant(request: web.Request, handler: Handler) -> web.StreamResponse:
    path, override = OVERRIDES.get(request.headers.get("x-variant", ""), (None, None))
    return await (override(request, handler) if override and path == request.path else handler(request))


async def _products(request: web.Request) -> web.Response:
    words = request.query.get("q", "").casefold()
    return web.json_response([product for product in PRODUCTS if words in str(product["name"]).casefold()])


async def _order(request: web.Request) -> web.Response:
    return web.json_response(RECEIPT | {"total": (await request.json())["total"]})


async def _coupon(request: web.Request) -> web.Response:
    return web.json_response({"percentOff": 10 if (await request.json())["code"].strip().upper() == "KILN10" else 0})


async def _session(request: web.Request) -> web.Response:
    response = web.json_response({})
    response.set_cookie("visit", "1", max_age=3600 if request.method == "POST" else 0)
    return response


def fixed(body: bytes, content_type: str = "application/json", status: int = 200) -> Handler:
    async def handler(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8", status=status)

    return handler


def shop_app(variant: str | None = None) -> web.Application:
    """`variant` is played in a visit whose address names none."""
    assets = {
        file.name: fixed(file.read_bytes(), content_type)
        for file in (files(__package__) / "shop").iterdir()
        if (content_type := _TYPES.get(PurePath(file.name).suffix))
    }
    app = web.Application(middlewares=[_play_variant])
    app.router.add_get("/api/products", _products)
    app.router.add_post("/api/orders", _order)
    app.router.add_get("/api/orders/{id}", fixed(json.dumps(RECEIPT).encode()))
    app.router.add_post("/api/coupons", _coupon)
    app.router.add_put("/api/wishlist", fixed(b"{}"))
    app.router.add_post("/api/stock", fixed(b"{}"))
    app.router.add_post("/api/session", _session)
    app.router.add_delete("/api/session", _session)
    app.router.add_post("/metrics", fixed(b"{}", status=500))
    for name, handler in assets.items():
        app.router.add_get(f"/static/{name}", handler)
    page = (files(__package__) / "shop/index.html").read_text(encoding="utf-8")
    if variant:
        page = page.replace("</head>", f"<script>sessionStorage.variant ??= {json.dumps(variant)}</script></head>")
    app.router.add_get("/{view:(?!api/).*}", fixed(page.encode(), "text/html"))
    return app


@asynccontextmanager
async def serving(app: web.Application, port: int = 0) -> AsyncIterator[str]:
    """Serve on a loopback port, by default a free one, and give the origin."""
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
