"""The pages that every contender is given."""

from aiohttp import web

from .install import HOME

SAVE_BUTTON = {"role": "button", "name": "Save"}


def save_claim(text: str) -> dict:
    """One successful POST, this text and a clean console."""
    return {
        "kind": "allOf",
        "predicates": [
            {"kind": "net", "method": "POST", "urlContains": "/api/save", "ok": True, "count": 1},
            {"kind": "text", "contains": text},
            {"kind": "console", "level": "error", "absent": True},
        ],
    }


def row_button(rows: int) -> str:
    """The name of a button near the end of the table."""
    return f"Edit order {rows * 9 // 10:05}"


async def _rows(request: web.Request) -> web.Response:
    rows = "".join(
        f"<tr><td>{row:05}</td><td>Customer {row % 97}</td><td>${row * 7 % 500}.00</td>"
        f"<td><button>Edit order {row:05}</button></td></tr>"
        for row in range(int(request.match_info["count"]))
    )
    head = '<!doctype html><title>Orders</title><link rel="icon" href="data:,"><h1>Orders</h1>'
    return web.Response(text=f"{head}<table>{rows}</table>", content_type="text/html")


async def _save(request: web.Request) -> web.Response:
    await request.read()
    return web.json_response({}, status=int(request.query.get("status", 200)))


def bench_app() -> web.Application:
    app = web.Application()
    app.add_routes([web.get("/rows/{count}", _rows), web.post("/api/save", _save), web.static("/", HOME / "pages")])
    return app
