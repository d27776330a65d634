// The healthy shop, in small parts that call each other through `shop`, so that a variant can swap any one of them.

import { byId, pause } from "./dom.js";
import { store } from "./store.js";

const TOAST_MS = 8000;
const TYPING_PAUSE_MS = 400;
let toastTimer = 0;
let searchTimer = 0;
let latestSearch = "";

export const shop = {
  /** @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<Response>} */
  send: (method, path, body, attempt = 1) =>
    fetch(path, {
      method,
      headers: { "content-type": "application/json", "x-variant": sessionStorage.variant ?? "", "x-attempt": `${attempt}` },
      body: JSON.stringify(body),
    }),
  /** @param {string} method @param {string} path @param {unknown} [body] @returns {Promise<any>} */
  async ask(method, path, body) {
    let reply = await shop.send(method, path, body);
    if (reply.status === 503) reply = await pause(100).then(() => shop.send(method, path, body, 2));
    const answer = await reply.json();
    if (!reply.ok || answer.error) throw new Error(`${method} ${path} failed: ${answer.error}`);
    return answer;
  },
  /** @param {string} text @returns {void} */
  toast(text, trouble = false) {
    Object.assign(byId("toast"), { textContent: text, hidden: false, className: trouble ? "trouble" : "" });
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
  },
  /** @param {number} amount @returns {string} */
  money: (amount) => `$${amount.toFixed(2)}`,

  /** @param {string} path @returns {void} */
  go(path) {
    history.pushState(null, "", path);
    shop.show(path);
  },
  /** @param {string} path @returns {void} */
  show: (path) => void dispatchEvent(new CustomEvent("shop:show", { detail: path })),
  /** @returns {void} */
  wentBack: () => shop.show(location.pathname + location.search),
  /** Runs after each drawing of the view. @param {string} _path @returns {void} */
  drawn(_path) {},
  /** @param {string} kind @returns {void} */
  filter: (kind) => shop.go(kind ? `/?kind=${kind}` : "/"),

  /** @param {Line[]} lines @param {number} percentOff @returns {number} */
  totalOf: (lines, percentOff) =>
    Math.round(lines.reduce((sum, line) => sum + line.price * line.quantity, 0) * (100 - percentOff)) / 100,
  /** @param {Line[]} lines @returns {void} */
  setLines(lines, percentOff = store.getState().percentOff) {
    const count = lines.reduce((sum, line) => sum + line.quantity, 0);
    store.set({ lines, count, percentOff, total: shop.totalOf(lines, percentOff) });
    shop.drawCount(count);
    shop.saveCart(lines);
  },
  /** @param {number} count @returns {void} */
  drawCount: (count) => void (byId("cart-count").textContent = `${count}`),
  /** @returns {string} */
  totalText: () => shop.money(store.getState().total),
  /** @param {Line[]} lines @returns {void} */
  saveCart: (lines) => localStorage.setItem("cart", JSON.stringify(lines)),
  /** @returns {Line[] | null} */
  loadCart: () => JSON.parse(localStorage.getItem("cart") ?? "null"),
  /** @param {Product} product @returns {void} */
  add({ id, name, price }) {
    const { lines } = store.getState();
    const held = lines.find((line) => line.id === id);
    const more = lines.map((line) => (line === held ? { ...line, quantity: line.quantity + 1 } : line));
    shop.setLines(held ? more : [...lines, { id, name, price, quantity: 1 }]);
    window.__reticle?.signal("cart:added", { id });
    shop.toast(`${name} is in your cart`);
  },
  /** @param {string} id @returns {void} */
  remove: (id) => shop.setLines(store.getState().lines.filter((line) => line.id !== id)),
  /** @param {string} code @returns {Promise<void>} */
  async applyCoupon(code) {
    const { percentOff } = await shop.ask("POST", "/api/coupons", { code });
    shop.setLines(store.getState().lines, percentOff);
    shop.toast(percentOff ? `${percentOff}% off` : "That code is not one of ours", !percentOff);
  },

  /** @returns {Promise<void>} */
  async placeOrder() {
    const { lines, total } = store.getState();
    const receipt = await shop.sendOrder({ lines, total });
    shop.emptyCart();
    shop.go(`/orders/${receipt.id}`);
    shop.toast("Order confirmed");
    shop.announceOrder(receipt);
    shop.afterOrder(receipt);
  },
  /** @param {Order} order @returns {Promise<Receipt>} */
  sendOrder: (order) => shop.ask("POST", "/api/orders", order),
  /** @returns {void} */
  emptyCart: () => shop.setLines([], 0),
  /** @param {Receipt} receipt @returns {void} */
  announceOrder: (receipt) => window.__reticle?.signal("order:placed", receipt),
  /** @param {Receipt} receipt @returns {void} */
  afterOrder: (receipt) => localStorage.setItem("lastOrder", `${receipt.id}`),

  /** @param {string} id @returns {Promise<void>} */
  async wish(id) {
    const { wishlist } = store.getState();
    const wished = wishlist.includes(id) ? wishlist.filter((other) => other !== id) : [...wishlist, id];
    store.set({ wishlist: wished });
    try {
      await shop.saveWishlist(wished);
    } catch (error) {
      store.set({ wishlist });
      throw error;
    }
  },
  /** @param {string[]} ids @returns {Promise<unknown>} */
  saveWishlist: (ids) => shop.ask("PUT", "/api/wishlist", { ids }),

  /** @param {string} words @returns {void} */
  typed(words) {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(() => shop.search(words), TYPING_PAUSE_MS);
  },
  /** @param {string} words @returns {Promise<void>} */
  async search(words) {
    latestSearch = words;
    store.set({ searching: true });
    const found = await shop.ask("GET", `/api/products?q=${encodeURIComponent(words)}`);
    if (shop.isLatest(words)) shop.showFound(found);
  },
  /** @param {string} words @returns {boolean} */
  isLatest: (words) => words === latestSearch,
  /** @param {Product[]} shown @returns {void} */
  showFound: (shown) => store.set({ shown, searching: false }),

  /** @param {string} email @returns {Promise<void>} */
  async signIn(email) {
    await shop.ask("POST", "/api/session", { email });
    localStorage.setItem("customer", email);
    store.set({ signedIn: true });
    shop.afterSignIn();
  },
  /** @returns {void} */
  afterSignIn: () => shop.go("/account"),
  /** @returns {Promise<void>} */
  async signOut() {
    await shop.ask("DELETE", "/api/session");
    shop.forgetCustomer();
    store.set({ signedIn: false });
    shop.go("/sign-in");
    shop.toast("Signed out");
  },
  /** @returns {void} */
  forgetCustomer: () => localStorage.removeItem("customer"),

  /** @param {boolean} dark @returns {void} */
  setTheme(dark) {
    document.documentElement.classList.toggle("dark", dark);
    byId("theme").ariaPressed = `${dark}`;
  },
  /** @param {boolean} dark @returns {void} */
  saveTheme: (dark) => localStorage.setItem("theme", dark ? "dark" : "light"),
  /** @returns {boolean} */
  loadTheme: () => localStorage.getItem("theme") === "dark",
};
