// Stores that the app has put in `__reticleStores`: `{getState, subscribe}`, or a getter.

/** @param {any} store */
function subscribable(store) {
  const subscribe = hasMethods(store, "subscribe") ? (/** @type {() => void} */ changed) => store.subscribe(changed) : undefined;
  return { key: Object.hasOwn(store, "getState") ? store.getState : store, read: () => store.getState(), subscribe };
}

adapters.push({
  rank: 0,
  find: () =>
    listOf(page.__reticleStores instanceof Map ? page.__reticleStores : []).flatMap(([name, store]) => {
      // A Zustand hook is a function too, and must not be called.
      const access = hasMethods(store, "getState") ? subscribable(store) : typeof store === "function" && { key: store, read: () => store() };
      return access ? [{ ...access, library: "registered", name: String(name), mutable: true }] : [];
    }),
});
