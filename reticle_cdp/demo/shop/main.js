import { BUGS } from "./bugs.js";
import { byId } from "./dom.js";
import { FRAGILE } from "./fragile.js";
import { shop } from "./shop.js";
import { store } from "./store.js";
import { TWINS } from "./twins.js";
import { viewOf } from "./views.js";

const FIRST_CART = [
  { id: "mug", name: "Ember mug", price: 18, quantity: 2 },
  { id: "vase", name: "Dune vase", price: 42, quantity: 1 },
];

// `?variant=NAME` starts a fresh visit. It then leaves the address, so that a reload continues that visit.
const variant = new URLSearchParams(location.search).get("variant");
if (variant !== null) {
  localStorage.clear();
  sessionStorage.clear();
  document.cookie = "visit=; max-age=0; path=/";
  sessionStorage.variant = variant;
  history.replaceState(null, "", location.pathname);
}

let path = location.pathname + location.search;
const products = await shop.ask("GET", "/api/products");
const healthy = { ...shop };
Object.assign(shop, { ...BUGS, ...FRAGILE, ...TWINS }[sessionStorage.variant]?.(healthy));

store.set({ products, shown: products, signedIn: "customer" in localStorage });
shop.setLines(shop.loadCart() ?? FIRST_CART);
healthy.drawCount(store.getState().count);
shop.setTheme(shop.loadTheme());

function draw() {
  byId("view").replaceChildren(...viewOf(path));
  shop.drawn(path);
}

store.subscribe(draw);
addEventListener("popstate", () => shop.wentBack());
addEventListener("shop:show", (event) => {
  path = /** @type {CustomEvent<string>} */ (event).detail;
  draw();
});
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link) return;
  event.preventDefault();
  shop.go(link.pathname);
});
byId("search").addEventListener("input", (event) => shop.typed(/** @type {HTMLInputElement} */ (event.target).value));
byId("theme").addEventListener("click", () => {
  const dark = byId("theme").ariaPressed !== "true";
  shop.setTheme(dark);
  shop.saveTheme(dark);
});
draw();
for (const id of ["search", "theme", "cart"]) byId(id).hidden = false;
window.__reticle?.signal("shop:ready");
