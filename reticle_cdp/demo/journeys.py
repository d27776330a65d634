"""What a customer does in the shop, and what must follow. A claim states the feature, and knows of no bug."""

from dataclasses import dataclass

from ..model.wire import Json


@dataclass(frozen=True)
class Journey:
    name: str
    path: str
    action: Json
    claims: tuple[Json, ...]
    before: tuple[Json, ...] = ()
    """Actions that lead up to the one that is judged."""
    durable: bool = False
    """Whether the claims about the page and its state must outlive a reload."""

    @property
    def until(self) -> Json:
        return {"kind": "allOf", "predicates": list(self.claims)}


def _click(name: str, role: str = "button") -> Json:
    return {"action": "click", "target": {"role": role, "name": name}}


def _fill(label: str, value: str) -> Json:
    return {"action": "fill", "target": {"label": label}, "args": {"value": value}}


def _text(contains: str, **more: object) -> Json:
    return {"kind": "text", "contains": contains, **more}


def _state(path: str, equals: object) -> Json:
    return {"kind": "state", "store": "shop", "path": path, "equals": equals}


def _button(name: str, state: str) -> Json:
    return {"kind": "element", "query": {"role": "button", "name": name}, "state": state}


def _cards(count: int) -> Json:
    return {"kind": "element", "query": {"role": "article"}, "count": count}


def _route(pathname: str) -> Json:
    return {"kind": "route", "pathname": pathname}


def _sent(method: str, url: str, **more: object) -> Json:
    return {"kind": "net", "method": method, "urlContains": url, "ok": True, **more}


_CLEAN: Json = {"kind": "console", "level": "error", "absent": True}
_ORDER, _ADD, _OPEN = _click("Place order"), _click("Add Tide bowl"), _click("Tide bowl", "link")
_EMAIL, _CONTINUE = _fill("Email", "customer@example.com"), _click("Continue")
_TYPE: Json = {"action": "type", "target": {"label": "Search"}, "args": {"text": "tea"}}
_TOAST: Json = {"kind": "element", "query": {"role": "status"}}
_TOTAL_AGREES: Json = {
    "kind": "compare",
    "left": {"from": "text", "scope": "#total"},
    "right": {"from": "state", "store": "shop", "path": "total"},
    "as": "number",
}

CHECKOUT = Journey(
    "checkout", "/cart", _ORDER, (_sent("POST", "/api/orders", count=1), _text("Order confirmed"), _CLEAN)
)
RECEIPT = Journey(
    "receipt",
    "/cart",
    _ORDER,
    (
        _sent("POST", "/api/orders", requestBodyMatches={"lines.length": 2, "total": 78}),
        {"kind": "signal", "name": "order:placed", "dataMatches": {"total": 78}, "count": 1},
        _route("/orders/1042"),
        _state("count", 0),
    ),
)
ADD = Journey("add", "/", _ADD, (_state("count", 4), _state("lines.2.id", "bowl"), _text("4", scope="#cart-count")))
KEEP_CART = Journey(
    "keep-cart",
    "/",
    _ADD,
    (
        {"kind": "storage", "area": "local", "key": "cart", "equals": {"$contains": "bowl"}},
        _text("4", scope="#cart-count"),
    ),
    durable=True,
)
TOAST = Journey("toast", "/", _ADD, (_TOAST | {"state": "inViewport"}, _TOAST | {"state": "usable"}))
COUPON = Journey(
    "coupon", "/cart", _click("Apply"), (_state("total", 70.2), _TOTAL_AGREES), before=(_fill("Coupon", "KILN10"),)
)
TAKE_OUT = Journey(
    "take-out",
    "/cart",
    _click("Take out Dune vase"),
    (_text("Dune vase", scope="#lines", absent=True), _text("Ember mug", scope="#lines")),
)
WISH = Journey("wish", "/products/bowl", _click("Wishlist"), (_button("Wishlist", "pressed"), _CLEAN))
OPEN_PRODUCT = Journey(
    "open-product",
    "/",
    _OPEN,
    (_route("/products/bowl"), _text("Deep enough for ramen"), {"kind": "perf", "metric": "layoutShift", "max": 0.02}),
)
BACK = Journey("back", "/", _click("Back"), (_route("/"), _text("Made slowly")), before=(_OPEN,))
FILTER = Journey("filter", "/", _click("Kitchen"), ({"kind": "route", "contains": "kind=kitchen"}, _cards(4)))
SEARCH = Journey("search", "/", _TYPE, (_cards(1), _text("Moss teapot"), _text("Searching", absent=True)))
SEARCH_ONCE = Journey("search-once", "/", _TYPE, (_sent("GET", "/api/products?q=", count=1), _cards(1)))
SIGN_IN = Journey(
    "sign-in",
    "/sign-in",
    _CONTINUE,
    (_route("/account"), _text("Welcome back"), {"kind": "storage", "area": "cookies", "key": "visit"}),
    before=(_EMAIL,),
)
SIGN_OUT = Journey(
    "sign-out",
    "/sign-in",
    _click("Sign out"),
    (_text("Signed out"), {"kind": "storage", "area": "local", "key": "customer", "absent": True}),
    before=(_EMAIL, _CONTINUE),
)
THEME = Journey("theme", "/", _click("Dark mode"), (_button("Dark mode", "pressed"),), durable=True)
OPEN_CART = Journey("open-cart", "/", _click("Cart", "link"), (_route("/cart"), _button("Place order", "usable")))
