// Zustand 4 and 5: the store behind a `useSyncExternalStore` hook, or a variable that holds one.

// As written and as minified: `(listener) => { listeners.add(listener); return () => listeners.delete(listener) }`.
const ZUSTAND_SUBSCRIBE = /\.add\(\s*([\w$]+)\s*\)[^]{0,60}\.delete\(\s*\1\s*\)/;
const ZUSTAND_GET_STATE = /^(\(\)\s*=>\s*[\w$]+|function[\w$\s]*\(\)\s*\{\s*return [\w$]+;?\s*\})$/;

/** @param {unknown} value */
function isZustandStore(value) {
  return hasMethods(value, "getState", "setState", "subscribe");
}

/** The uses of a Zustand store by one component. `store` is null where the hooks do not hold it. @param {any} fiber */
function zustandUses(fiber) {
  const hooks = hooksOf(fiber);
  const uses = [];
  for (let index = 0; index < hooks.length; index++) {
    const [getSnapshot, subscribe] = [hooks[index].queue?.getSnapshot, hooks[index + 1]?.memoizedState?.deps?.[0]];
    if (typeof getSnapshot !== "function" || typeof subscribe !== "function") continue;
    const held = hooks[index - 1]?.memoizedState?.[1]?.[0];
    if (isZustandStore(held) && held.subscribe === subscribe) uses.push({ store: held, subscribe, getSnapshot });
    else if (ZUSTAND_SUBSCRIBE.test(String(subscribe).slice(0, 600))) {
      const store = typeof held === "function" && ZUSTAND_GET_STATE.test(String(held)) ? { getState: held, subscribe } : null;
      uses.push({ store, subscribe, getSnapshot });
    }
  }
  return uses;
}

/** @param {any} store @param {string} variable @returns {Store} */
function zustandStore(store, variable) {
  const byKeys = `zustand:${keysOf(store.getState()).slice(0, 3)}`;
  return { ...subscribable(store), library: "zustand", name: variable || byKeys, aliases: [byKeys] };
}

adapters.push({
  rank: 2,
  find({ fibers, variables }) {
    const distinct = new Map();
    for (const fiber of fibers) {
      const provided = fiber.memoizedProps?.value;
      if (isZustandStore(provided)) distinct.set(provided.getState, provided);
      for (const { store } of zustandUses(fiber)) if (store) distinct.set(store.getState, store);
    }
    const named = variables.filter(([, value]) => isZustandStore(value)).sort(([a], [b]) => Number(!a) - Number(!b));
    return [...named.map(([name, store]) => zustandStore(store, name)), ...listOf(distinct.values()).map((store) => zustandStore(store, ""))];
  },
});
