// Finds the page's stores, and names them.

const MOST_STORES = 100;
const MOST_SCOPES_AT_ONCE = 200;
// The variable in which a bundler keeps an imported module during development.
const IMPORTED_MODULE = /__WEBPACK_IMPORTED_MODULE_|__TURBOPACK__imported__module__/;

/** The variables in each function's closure, which the daemon reads for us over CDP. @type {WeakMap<object, [string, any][]>} */
const variablesSeenBy = new WeakMap();
/** Functions whose scopes the daemon should open, each under the key that will hold the result. @type {Map<object, {opens: Function, named: boolean}>} */
let unopened = new Map();
/** @type {WeakMap<object, {base: string, name: string}>} */
const storeNames = new WeakMap();

/** @param {boolean} thorough Also look for roots inside roots. */
function findRoots(thorough) {
  const top = reactRootOf(document);
  /** @type {{reactRoots: any[], vueApps: any[]}} */
  const found = { reactRoots: listOf(top ? [top] : []), vueApps: listOf() };
  if (top && !thorough) return found;
  walkElements((element) => {
    const root = reactRootOf(element);
    if (root) found.reactRoots.push(root);
    if (element.__vue_app__) found.vueApps.push(element.__vue_app__);
    return !thorough && (root || element.__vue_app__);
  });
  return found;
}

/** @param {any[]} fibers @param {boolean} thorough Also look for stores that no component has subscribed to. */
function variablesOf(fibers, thorough) {
  /** @type {typeof unopened} */
  const wanted = new Map();
  for (const fiber of fibers) {
    const component = componentOf(fiber);
    if (!component) continue;
    const uses = zustandUses(fiber);
    for (const use of uses) if (!use.store) wanted.set(use.subscribe, { opens: use.getSnapshot, named: false });
    const worthOpening = thorough || variablesSeenBy.has(component) || uses.length || atomUses(fiber).length;
    if (isDevelopment(fiber) && worthOpening) wanted.set(component, { opens: component, named: true });
  }
  unopened = new Map(listOf(wanted).filter(([key]) => !variablesSeenBy.has(key)).slice(0, MOST_SCOPES_AT_ONCE));
  return listOf(wanted.keys()).flatMap((key) => variablesSeenBy.get(key) ?? []);
}

/** @param {any} value */
function isWorthKeeping(value) {
  return hasMethods(value, "getState", "subscribe") || (hasMethods(value, "read", "toString") && /^atom\d/.test(attempt(() => String(value)) ?? ""));
}

/**
 * @param {{wanted: [object, {named: boolean}][]}} opened
 * @param {({description: string, object: object}[] | null)[]} scopeLists Each one's `[[Scopes]]`.
 */
function adoptScopes(opened, ...scopeLists) {
  /** @param {object} holder @returns {[string, any][]} */
  const entriesOf = (holder) => listOf(Object.keys(holder)).map((name) => [name, attempt(() => Reflect.get(holder, name))]);
  listOf(opened.wanted).forEach(([key, { named }], index) => {
    // The inspector's list has no prototype, so it cannot be iterated.
    const variables = listOf(Array.from(scopeLists[index] ?? []))
      .filter((scope) => scope.description !== "Global")
      .flatMap((scope) => entriesOf(scope.object))
      .flatMap(([name, value]) => (IMPORTED_MODULE.test(name) && isObject(value) ? entriesOf(value) : [/** @type {[string, any]} */ ([name, value])]));
    const kept = variables.filter(([, value]) => isWorthKeeping(value));
    variablesSeenBy.set(key, kept.map(([name, value]) => [named && name !== "default" ? name : "", value]));
  });
}

/** A store keeps its name while it lives; stores with the same name are numbered. @param {Store[]} stores */
function assignNames(stores) {
  const taken = new Set();
  const isNamed = (/** @type {Store} */ store) => storeNames.get(store.key)?.base === store.name;
  for (const store of [...stores.filter(isNamed), ...stores.filter((one) => !isNamed(one))]) {
    const base = store.name;
    let name = (isNamed(store) && storeNames.get(store.key)?.name) || base.slice(0, 80);
    for (let number = 2; taken.has(name); number++) name = `${base.slice(0, 80)}#${number}`;
    taken.add((store.name = name));
    storeNames.set(store.key, { base, name });
  }
  return stores;
}

/** @param {boolean} thorough */
function findStores(thorough) {
  const { reactRoots, vueApps } = findRoots(thorough);
  for (const root of reactRoots) attempt(() => countCommits(root));
  const fibers = reactRoots.flatMap((root) => fibersUnder(root.current));
  const scan = { fibers, vueApps, variables: attempt(() => variablesOf(fibers, thorough)) ?? listOf() };
  /** @type {Map<object, Store>} */
  const stores = new Map();
  for (const adapter of adapters.toSorted((a, b) => a.rank - b.rank)) {
    for (const store of attempt(() => adapter.find(scan)) ?? []) {
      const known = stores.get(store.key);
      if (known) known.aliases = [...new Set([...(known.aliases ?? []), store.name])];
      else if (stores.size < MOST_STORES) stores.set(store.key, store);
    }
  }
  return { stores: assignNames(listOf(stores.values())), reactRoots: reactRoots.filter((root) => counted.has(root)) };
}

/** The stores with exactly that name, or else those with that library or alias. @param {Store[]} stores @param {string | null} name */
function storesMatching(stores, name) {
  if (name === null) return stores;
  const exact = stores.filter((store) => store.name === name);
  return exact.length ? exact : stores.filter((store) => store.library === name || listOf(store.aliases).includes(name));
}

/** @param {Store} store @param {string} path @param {(value: unknown) => {value: unknown, cut: boolean}} copy @returns {Answer} */
function answerFrom(store, path, copy) {
  const answer = attempt(() => {
    const state = store.read();
    const places = [() => followPath(state, path)];
    if (store.derived && !/^[$_]/.test(path)) places.push(() => followPath(store.derived, path));
    if (path.startsWith(store.name + ".")) places.push(() => followPath(state, path.slice(store.name.length)));
    let best = { fit: -1, value: state };
    for (const place of places) {
      const next = best.fit > 0 ? best : place();
      if (next.fit > best.fit) best = next;
    }
    if (best.fit < 2) return { fit: best.fit, keys: keysOf(best.value) };
    const { value, cut } = copy(best.value);
    return { fit: 2, value, cut };
  });
  if (answer) return answer;
  // Either a getter on the path threw, or the store cannot be read at all and so fits no path.
  return { fit: attempt(() => (store.read(), 2)) ?? 0, value: "[Unreadable]", cut: true };
}
