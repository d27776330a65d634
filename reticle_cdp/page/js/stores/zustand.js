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
  return hooks.flatMap((hook, index) => {
    const [getSnapshot, subscribe] = [hook.queue?.getSnapshot, hooks[index + 1]?.memoizedState?.deps?.[0]];
    if (typeof getSnapshot !== "function" || typeof subscribe !== "function") return [];
    const held = hooks[index - 1]?.memoizedState?.[1]?.[0];
    if (isZustandStore(held) && held.subscribe === subscribe) return [{ store: held, subscribe, getSnapshot }];
    if (!ZUSTAND_SUBSCRIBE.test(String(subscribe).slice(0, 600))) return [];
    const store = typeof held === "function" && ZUSTAND_GET_STATE.test(String(held)) ? { getState: held, subscribe } : null;
    return [{ store, subscribe, getSnapshot }];
  });
}

/** @param {any} store @param {string} variable @returns {Store} */
function zustandStore(store, variable) {
  const byKeys = `zustand:${keysOf(store.getState()).slice(0, 3)}`;
  return { ...subscribable(store), library: "zustand", name: variable || byKeys, aliases: [byKeys] };
}

adapters.push({
  rank: 2,
  find({ fibers, variables }) {
    const provided = (/** @type {any} */ fiber) => (isZustandStore(fiber.memoizedProps?.value) ? [fiber.memoizedProps.value] : []);
    const used = fibers.flatMap((fiber) => [...provided(fiber), ...zustandUses(fiber).flatMap(({ store }) => store ?? [])]);
    const named = variables.filter(([, value]) => isZustandStore(value)).sort(([a], [b]) => Number(!a) - Number(!b));
    const distinct = new Map(used.map((store) => [store.getState, store]));
    return [...named.map(([name, store]) => zustandStore(store, name)), ...listOf(distinct.values()).map((store) => zustandStore(store, ""))];
  },
});
