/** @type {State} */
let state = {
  products: [], shown: [], searching: false, lines: [], count: 0, percentOff: 0, total: 0, wishlist: [], signedIn: false,
};
/** @type {Set<() => void>} */
const listeners = new Set();

export const store = {
  getState: () => state,
  /** @param {Partial<State>} change */
  set(change) {
    state = { ...state, ...change };
    for (const listener of listeners) listener();
  },
  /** @param {() => void} listener */
  subscribe(listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
};

(window.__reticleStores ??= new Map()).set("shop", store);
