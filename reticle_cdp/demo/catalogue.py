"""The shop's bugs.

`?variant=NAME` switches on a bug or a harmless twin. shop/bugs.js and shop/twins.js play the page's part of it, and
`server.OVERRIDES` the server's.
"""

from dataclasses import dataclass

from . import journeys as j

HEALTHY = "healthy"


@dataclass(frozen=True)
class Bug:
    name: str
    journey: j.Journey
    story: str
    twin: str = HEALTHY
    """The healthy variant that most resembles it."""


AREAS: dict[str, tuple[Bug, ...]] = {
    "network": (
        Bug("toast-over-500", j.CHECKOUT, "A success toast over a 500", "beacon-fails"),
        Bug("toast-over-422", j.CHECKOUT, "A success toast over a rejected order", "order-answered-201"),
        Bug("toast-over-dropped-connection", j.CHECKOUT, "A success toast over a dead connection", "order-slow"),
        Bug("error-inside-200", j.CHECKOUT, "The server says no inside a 200", "empty-errors-inside-200"),
        Bug("wrong-endpoint", j.CHECKOUT, "The order goes to a mistyped path", "order-redirected"),
        Bug("wrong-method", j.CHECKOUT, "The order is sent as a PUT", "stock-polled"),
        Bug("order-never-sent", j.CHECKOUT, "The order never leaves the page", "order-sent-late"),
        Bug("double-submit", j.CHECKOUT, "A double submit", "order-read-back"),
        Bug("line-left-out", j.RECEIPT, "The order lacks one of its lines"),
        Bug("wishlist-write-fails", j.WISH, "An optimistic update hides a failed write", "wishlist-retried"),
    ),
    "console": (
        Bug("swallowed-error", j.CHECKOUT, "A swallowed error", "warning-logged"),
        Bug("uncaught-exception", j.CHECKOUT, "Code throws after the toast"),
        Bug("unhandled-rejection", j.CHECKOUT, "A promise rejects with no handler", "error-handled"),
        Bug("error-in-next-frame", j.CHECKOUT, "Code throws in the next frame", "word-error-logged"),
        Bug("error-in-timer", j.CHECKOUT, "Code throws 300 ms later", "order-read-after-300ms"),
        Bug("html-parsed-as-json", j.CHECKOUT, "A fallback page is parsed as JSON", "optional-read-missing"),
    ),
    "state": (
        Bug("store-not-updated", j.ADD, "The badge counts what the store never got", "added-late"),
        Bug("added-twice", j.ADD, "One click adds two"),
        Bug("wrong-product-added", j.ADD, "The right name is added under the wrong id"),
        Bug("badge-stale", j.ADD, "The badge lags behind the store", "badge-in-next-frame"),
        Bug("discount-applied-twice", j.COUPON, "A coupon counts twice"),
        Bug("total-shown-stale", j.COUPON, "The total on screen is not the one charged", "total-with-currency"),
        Bug("wrong-line-taken-out", j.TAKE_OUT, "Another line is taken out"),
        Bug("cart-kept-after-order", j.RECEIPT, "The cart is still full after the order"),
        Bug("signal-never-sent", j.RECEIPT, "The order is never announced", "signal-sent-late"),
        Bug("signal-in-cents", j.RECEIPT, "The order is announced with the wrong total"),
    ),
    "routing": (
        Bug("link-to-wrong-product", j.OPEN_PRODUCT, "A link opens another product"),
        Bug("address-not-updated", j.OPEN_PRODUCT, "The view changes and the address does not"),
        Bug("view-not-updated", j.OPEN_PRODUCT, "The address changes and the view does not", "view-drawn-late"),
        Bug("blank-view", j.OPEN_PRODUCT, "The route renders nothing", "view-drawn-late"),
        Bug("back-ignored", j.BACK, "Back leaves the old view on screen"),
        Bug("filter-not-in-address", j.FILTER, "A filter cannot be bookmarked"),
        Bug("sign-in-lands-elsewhere", j.SIGN_IN, "Signing in lands on the wrong page", "sign-in-by-way-of-home"),
    ),
    "timing": (
        Bug("duplicate-after-300ms", j.CHECKOUT, "The order is sent again after 300 ms", "order-read-after-300ms"),
        Bug("duplicate-after-800ms", j.CHECKOUT, "The order is sent again after 800 ms", "order-read-after-800ms"),
        Bug("duplicate-after-2s", j.CHECKOUT, "The order is sent again after 2 s", "order-read-after-2s"),
        Bug("order-hangs", j.CHECKOUT, "The order is never answered", "order-slow"),
        Bug("search-on-every-key", j.SEARCH_ONCE, "Each key sends a search"),
        Bug("stale-search-wins", j.SEARCH, "A slow, older search replaces the newer", "stale-search-dropped"),
        Bug("spinner-never-ends", j.SEARCH, "The search never stops saying that it is searching", "search-slow"),
        Bug("late-write-fails", j.WISH, "A debounced write fails unseen", "late-write"),
        Bug("addition-undone", j.ADD, "A stale copy of the cart undoes the click", "added-late"),
    ),
    "storage": (
        Bug("cart-not-saved", j.KEEP_CART, "The cart is never saved", "cart-saved-late"),
        Bug("cart-under-wrong-key", j.KEEP_CART, "The cart is saved under another key"),
        Bug("cart-in-session-storage", j.KEEP_CART, "The cart is saved for this tab only"),
        Bug("cart-saved-a-step-behind", j.KEEP_CART, "The cart that is saved is the one before", "cart-saved-late"),
        Bug("cart-not-restored", j.KEEP_CART, "The saved cart is ignored on reload"),
        Bug("theme-not-restored", j.THEME, "Dark mode is lost on reload"),
        Bug("cookie-not-set", j.SIGN_IN, "Signing in sets no cookie"),
        Bug("customer-left-behind", j.SIGN_OUT, "Signing out leaves the customer in storage"),
    ),
    "layout": (
        Bug("button-under-veil", j.OPEN_CART, "An invisible layer covers the button", "veil-lets-clicks-through"),
        Bug("button-transparent", j.OPEN_CART, "The button is transparent", "button-fades-in"),
        Bug("button-collapsed", j.OPEN_CART, "The button has no height"),
        Bug("button-left-disabled", j.OPEN_CART, "The button stays disabled", "button-enabled-late"),
        Bug("toast-off-screen", j.TOAST, "The toast is above the window", "toast-at-the-edge"),
        Bug("toast-behind-page", j.TOAST, "The toast is behind the page"),
        Bug("offer-shoves-page", j.OPEN_PRODUCT, "A late banner shoves the page down", "offer-has-its-place"),
    ),
}
BUGS = {bug.name: bug for bugs in AREAS.values() for bug in bugs}
