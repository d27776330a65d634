import { byId, h } from "./dom.js";
import { shop } from "./shop.js";
import { store } from "./store.js";

/** A listener that tells the customer when its work fails. @param {(event: Event) => unknown} work */
const attempt = (work) => async (/** @type {Event} */ event) => {
  event.preventDefault();
  try {
    await work(event);
  } catch (error) {
    console.error(error);
    shop.toast("Something went wrong", true);
  }
};

/** @param {Event} event @param {string} name */
const entered = (event, name) => `${new FormData(/** @type {HTMLFormElement} */ (event.target)).get(name)}`;

/** @param {string} id */
function picture(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (byId("pictures"));
  return content.querySelector(`[data-id="${id}"]`)?.cloneNode(true) ?? "";
}

/** @param {Product} product */
const addButton = (product) =>
  h("button", { "aria-label": `Add ${product.name}`, click: attempt(() => shop.add(product)) }, "Add");

/** @param {string} kind */
function shelves(kind) {
  const { shown, searching } = store.getState();
  const chip = (/** @type {string} */ name, /** @type {string} */ value) =>
    h("button", { class: "quiet", "aria-pressed": `${kind === value}`, click: () => shop.filter(value) }, name);
  const card = (/** @type {Product} */ product) =>
    h("article", {}, picture(product.id),
      h("div", { class: "row spread" },
        h("div", {},
          h("h2", {}, h("a", { href: `/products/${product.id}` }, product.name)),
          h("p", {}, shop.money(product.price))),
        addButton(product)));
  return [
    h("div", { class: "row spread" },
      h("div", {}, h("h1", {}, "Made slowly, used daily"), h("p", {}, searching ? "Searching…" : "Stoneware in small batches.")),
      h("div", { class: "row" }, chip("All", ""), chip("Kitchen", "kitchen"), chip("Home", "home"))),
    h("div", { class: "shelves" }, ...shown.filter((product) => !kind || product.kind === kind).map(card)),
  ];
}

/** @param {Product} product */
function details(product) {
  const wished = `${store.getState().wishlist.includes(product.id)}`;
  return [
    h("div", { class: "halves" }, picture(product.id),
      h("div", { class: "card" },
        h("h1", {}, product.name), h("p", {}, product.note), h("h2", {}, shop.money(product.price)), addButton(product),
        h("button", { class: "quiet", "aria-pressed": wished, click: attempt(() => shop.wish(product.id)) }, "Wishlist"),
        h("button", { class: "quiet", click: () => history.back() }, "Back"))),
  ];
}

function cart() {
  const { lines } = store.getState();
  if (!lines.length) return notice("Your cart is empty", "The shelves are not.");
  const row = (/** @type {Line} */ line) =>
    h("div", { class: "line" }, picture(line.id),
      h("div", {}, h("h2", {}, line.name), h("p", {}, `${line.quantity} × ${shop.money(line.price)}`)),
      h("strong", {}, shop.money(line.quantity * line.price)),
      h("button", { class: "quiet", "aria-label": `Take out ${line.name}`, click: () => shop.remove(line.id) }, "Take out"));
  return [
    h("h1", {}, "Your cart"),
    h("div", { class: "halves" },
      h("div", { class: "card", id: "lines" }, ...lines.map(row)),
      h("div", { class: "card" },
        h("form", { class: "coupon", submit: attempt((event) => shop.applyCoupon(entered(event, "code"))) },
          h("input", { name: "code", "aria-label": "Coupon", placeholder: "Try KILN10", autocomplete: "off" }),
          h("button", { class: "quiet" }, "Apply")),
        h("div", { class: "row spread" }, "Total", h("strong", { id: "total" }, shop.totalText())),
        h("button", { id: "order", click: attempt(() => shop.placeOrder()) }, "Place order"))),
  ];
}

const signIn = () => [
  h("form", { class: "card narrow", submit: attempt((event) => shop.signIn(entered(event, "email"))) },
    h("h1", {}, "Sign in"),
    h("label", {}, "Email", h("input", { name: "email", type: "email", required: "", autocomplete: "off" })),
    h("button", {}, "Continue")),
];

/** @param {string} title @param {string} text @param {...Node} more */
const notice = (title, text, ...more) => [h("div", { class: "card narrow" }, h("h1", {}, title), h("p", {}, text), ...more)];

/** @param {string} path */
export function viewOf(path) {
  const { pathname, searchParams } = new URL(path, location.href);
  const [, section, id] = pathname.split("/");
  const { products, signedIn } = store.getState();
  const product = products.find((candidate) => candidate.id === id);
  if (section === "") return shelves(searchParams.get("kind") ?? "");
  if (section === "products" && product) return details(product);
  if (section === "cart") return cart();
  if (section === "orders") return notice("Thank you", `Order ${id} is being wrapped, and leaves the studio tomorrow.`);
  if (section === "account" && signedIn) {
    return notice("Welcome back", "No parcels are on their way.", h("button", { click: attempt(() => shop.signOut()) }, "Sign out"));
  }
  if (section === "account" || section === "sign-in") return signIn();
  return notice("Nothing here", "That shelf is bare.");
}
