// The page's side of each bug. catalogue.py describes them.

import { byId, h, pause } from "./dom.js";
import { shop } from "./shop.js";
import { store } from "./store.js";

/** What a careless page shows when it has no answer to show. @param {Order} order */
const assumed = ({ total }) => ({ id: 1042, total });

/** @param {string} method @param {string} path @returns {Swap} */
const ordersBlindly = (method, path) => () => ({
  sendOrder: (order) => shop.send(method, path, order).then(() => assumed(order), () => assumed(order)),
});

/** @param {number} ms @returns {Swap} */
const ordersAgainAfter = (ms) => (healthy) => ({
  sendOrder(order) {
    setTimeout(() => healthy.sendOrder(order), ms);
    return healthy.sendOrder(order);
  },
});

/** @param {string} id @param {Partial<CSSStyleDeclaration>} style @returns {Swap} */
export const styles = (id, style) => () => ({ drawn: () => void Object.assign(document.getElementById(id)?.style ?? {}, style) });

/** @param {string} section @param {() => void} change @returns {Swap} */
export const onView = (section, change) => () => ({ drawn: (path) => void (path.startsWith(section) && change()) });

/** Throws, for a receipt has no `customer`. @param {any} receipt */
export const awardPoints = (receipt) => void (receipt.customer.points += receipt.total);

/** @type {Record<string, Swap>} */
export const BUGS = {
  "toast-over-500": ordersBlindly("POST", "/api/orders"),
  "toast-over-422": ordersBlindly("POST", "/api/orders"),
  "toast-over-dropped-connection": ordersBlindly("POST", "/api/orders"),
  "error-inside-200": ordersBlindly("POST", "/api/orders"),
  "wrong-endpoint": ordersBlindly("POST", "/api/order"),
  "wrong-method": ordersBlindly("PUT", "/api/orders"),
  "order-never-sent": () => ({ sendOrder: async (order) => assumed(order) }),
  "double-submit": (healthy) => ({
    sendOrder: async (order) => (await Promise.all([healthy.sendOrder(order), healthy.sendOrder(order)]))[0],
  }),
  "line-left-out": (healthy) => ({ sendOrder: (order) => healthy.sendOrder({ ...order, lines: order.lines.slice(1) }) }),
  "wishlist-write-fails": (healthy) => ({ saveWishlist: (ids) => healthy.saveWishlist(ids).catch(() => {}) }),

  "swallowed-error": () => ({
    afterOrder(receipt) {
      try {
        awardPoints(receipt);
      } catch (error) {
        console.error(`Points were not awarded: ${error}`);
      }
    },
  }),
  "uncaught-exception": () => ({ afterOrder: (receipt) => queueMicrotask(() => awardPoints(receipt)) }),
  "unhandled-rejection": () => ({ afterOrder: (receipt) => void Promise.resolve(receipt).then(awardPoints) }),
  "error-in-next-frame": () => ({ afterOrder: (receipt) => void requestAnimationFrame(() => awardPoints(receipt)) }),
  "error-in-timer": () => ({ afterOrder: (receipt) => void setTimeout(() => awardPoints(receipt), 300) }),
  "html-parsed-as-json": () => ({ afterOrder: () => void fetch("/suggestions").then((reply) => reply.json()) }),

  "store-not-updated": () => ({
    add(product) {
      shop.drawCount(store.getState().count + 1);
      shop.toast(`${product.name} is in your cart`);
    },
  }),
  "added-twice": (healthy) => ({ add: (product) => [product, product].forEach(healthy.add) }),
  "wrong-product-added": (healthy) => ({ add: (product) => healthy.add({ ...product, id: "teapot" }) }),
  "badge-stale": () => ({ drawCount() {} }),
  "discount-applied-twice": (healthy) => ({ totalOf: (lines, percentOff) => healthy.totalOf(lines, 2 * percentOff) }),
  "total-shown-stale": () => ({ totalText: () => shop.money(shop.totalOf(store.getState().lines, 0)) }),
  "wrong-line-taken-out": (healthy) => ({ remove: () => healthy.remove(store.getState().lines[0].id) }),
  "cart-kept-after-order": () => ({ emptyCart() {} }),
  "signal-never-sent": () => ({ announceOrder() {} }),
  "signal-in-cents": (healthy) => ({ announceOrder: (receipt) => healthy.announceOrder({ ...receipt, total: receipt.total * 100 }) }),

  "link-to-wrong-product": (healthy) => ({ go: (path) => healthy.go(path.replace("bowl", "plates")) }),
  "address-not-updated": () => ({ go: (path) => shop.show(path) }),
  "view-not-updated": () => ({ go: (path) => history.pushState(null, "", path) }),
  "blank-view": onView("/products", () => byId("view").replaceChildren()),
  "back-ignored": () => ({ wentBack() {} }),
  "filter-not-in-address": () => ({ filter: (kind) => shop.show(`/?kind=${kind}`) }),
  "sign-in-lands-elsewhere": () => ({ afterSignIn: () => shop.go("/") }),

  "duplicate-after-300ms": ordersAgainAfter(300),
  "duplicate-after-800ms": ordersAgainAfter(800),
  "duplicate-after-2s": ordersAgainAfter(2000),
  "search-on-every-key": () => ({ typed: (words) => void shop.search(words) }),
  "stale-search-wins": () => ({ typed: (words) => void shop.search(words), isLatest: () => true }),
  "spinner-never-ends": () => ({ showFound: (shown) => store.set({ shown }) }),
  "late-write-fails": (healthy) => ({
    saveWishlist: (ids) => pause(600).then(() => healthy.saveWishlist(ids)).catch(() => {}),
  }),
  "addition-undone": (healthy) => ({
    add(product) {
      const { lines } = store.getState();
      healthy.add(product);
      setTimeout(() => shop.setLines(lines), 300);
    },
  }),

  "cart-not-saved": () => ({ saveCart() {} }),
  "cart-under-wrong-key": () => ({ saveCart: (lines) => localStorage.setItem("basket", JSON.stringify(lines)) }),
  "cart-in-session-storage": () => ({ saveCart: (lines) => sessionStorage.setItem("cart", JSON.stringify(lines)) }),
  "cart-saved-a-step-behind": (healthy) => {
    /** @type {Line[] | undefined} */
    let before;
    return {
      saveCart(lines) {
        healthy.saveCart(before ?? lines);
        before = lines;
      },
    };
  },
  "cart-not-restored": () => ({ loadCart: () => null }),
  "theme-not-restored": () => ({ loadTheme: () => false }),
  "customer-left-behind": () => ({ forgetCustomer() {} }),

  "button-under-veil": onView("/cart", () => byId("view").append(h("div", { class: "veil" }))),
  "button-transparent": styles("order", { opacity: "0" }),
  "button-collapsed": styles("order", { height: "0", padding: "0", border: "0", overflow: "hidden" }),
  "button-left-disabled": onView("/cart", () => byId("order").setAttribute("disabled", "")),
  "toast-off-screen": styles("toast", { top: "-200px" }),
  "toast-behind-page": styles("toast", { zIndex: "-1", top: "260px", right: "45%" }),
  "offer-shoves-page": onView("/products", () => {
    setTimeout(() => byId("view").prepend(h("div", { class: "offer" }, "Free delivery this week")), 700);
  }),
};
