// The page's side of each harmless variant: behaviour that resembles a bug and is none.

import { awardPoints, onView, styles } from "./bugs.js";
import { byId, h, pause } from "./dom.js";
import { shop } from "./shop.js";

/** @param {number} ms @returns {Swap} */
const readsOrderAfter = (ms) => () => ({
  afterOrder: ({ id }) => void setTimeout(() => shop.ask("GET", `/api/orders/${id}`), ms),
});

/** @type {Record<string, Swap>} */
export const TWINS = {
  "beacon-fails": () => ({ afterOrder: ({ id }) => void navigator.sendBeacon("/metrics", `order=${id}`) }),
  "order-sent-late": (healthy) => ({ sendOrder: (order) => pause(400).then(() => healthy.sendOrder(order)) }),
  "order-read-back": readsOrderAfter(0),
  "order-read-after-300ms": readsOrderAfter(300),
  "order-read-after-800ms": readsOrderAfter(800),
  "order-read-after-2s": readsOrderAfter(2000),
  "stock-polled": () => {
    setInterval(() => shop.ask("POST", "/api/stock", {}), 200);
    return {};
  },
  "warning-logged": () => ({ afterOrder: () => console.warn("A guest earns no points") }),
  "error-handled": () => ({ afterOrder: (receipt) => void Promise.resolve(receipt).then(awardPoints).catch(() => {}) }),
  "word-error-logged": () => ({ afterOrder: () => void requestAnimationFrame(() => console.log("Order done: 0 errors")) }),
  "optional-read-missing": () => ({ afterOrder: () => void fetch("/api/suggestions") }),
  "added-late": (healthy) => ({ add: (product) => void setTimeout(() => healthy.add(product), 300) }),
  "badge-in-next-frame": (healthy) => ({ drawCount: (count) => void requestAnimationFrame(() => healthy.drawCount(count)) }),
  "total-with-currency": (healthy) => ({ totalText: () => `${healthy.totalText()} USD` }),
  "signal-sent-late": (healthy) => ({ announceOrder: (receipt) => void setTimeout(() => healthy.announceOrder(receipt), 300) }),
  "view-drawn-late": (healthy) => ({ show: (path) => void setTimeout(() => healthy.show(path), 300) }),
  "sign-in-by-way-of-home": (healthy) => ({
    afterSignIn() {
      shop.go("/");
      setTimeout(healthy.afterSignIn, 100);
    },
  }),
  "stale-search-dropped": () => ({ typed: (words) => void shop.search(words) }),
  "late-write": (healthy) => ({ saveWishlist: (ids) => pause(600).then(() => healthy.saveWishlist(ids)) }),
  "cart-saved-late": (healthy) => ({ saveCart: (lines) => void setTimeout(() => healthy.saveCart(lines), 200) }),
  "veil-lets-clicks-through": onView("/cart", () => {
    byId("view").append(h("div", { class: "veil", style: "pointer-events: none" }));
  }),
  "button-fades-in": onView("/cart", () => void byId("order").animate({ opacity: [0, 1] }, 300)),
  "button-enabled-late": onView("/cart", () => {
    const button = byId("order");
    button.setAttribute("disabled", "");
    setTimeout(() => button.removeAttribute("disabled"), 300);
  }),
  "toast-at-the-edge": styles("toast", { top: "0", right: "0" }),
  "offer-has-its-place": onView("/products", () => {
    const offer = h("div", { class: "offer" });
    byId("view").prepend(offer);
    setTimeout(() => offer.append("Free delivery this week"), 700);
  }),
};
