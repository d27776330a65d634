// What Python calls. This runs in the app's own world, and only once something asks about state or source.

/**
 * Copies to the greatest depth that fits the size limit, so that one large branch does not crowd out the others.
 * @param {unknown} value @param {number} depth @param {number} characters
 */
function copyToShow(value, depth, characters) {
  const limits = { depth, items: 25, keys: 100, text: 500, characters, hidden: new Set(typedPasswords()) };
  let copy = snapshot(value, limits);
  while (copy.overflowed && limits.depth > 1) copy = snapshot(value, { ...limits, depth: --limits.depth });
  return copy;
}

/** @param {Store[]} stores @param {Question} question @param {number} depth @param {number} characters */
function answersFrom(stores, { path, store: name }, depth, characters) {
  const chosen = storesMatching(stores, name);
  const share = path ? characters : characters / chosen.length;
  const answers = chosen.map((store) => [store.name, answerFrom(store, path, (value) => copyToShow(value, depth, share))]);
  return { names: stores.map((store) => store.name), answers: Object.fromEntries(answers), unopened: unopened.size };
}

document.addEventListener(config.componentEvent, onComponentAsked);
page.addEventListener(config.componentEvent + "-offered", onOffered, true);

const api = {
  watch: takeWatch,
  /** @param {number} id */
  stopWatch: (id) => watches.get(id)?.stop(),
  /** @param {Question} question @param {number} depth @param {number} characters */
  readStores: (question, depth, characters) => answersFrom(findStores(true).stores, question, depth, characters),
  /** @param {Element} element @param {string} path @param {number} depth @param {number} characters */
  readComponent(element, path, depth, characters) {
    const { own, components = [] } = componentInfoOf(element) ?? {};
    const stores = listOf(own ? [{ key: element, library: "component", name: components[0] ?? "component", read: own }] : []);
    const within = /^(state|props)\b|^$/.test(path) ? path : `state.${path}`;
    return answersFrom(stores, { path: within, store: null }, depth, characters);
  },
  unopened: () => Object.assign(listOf(unopened.values()).map(({ opens }) => opens), { wanted: [...unopened] }),
  adoptScopes,
  takeClues,
  /** @param {number} id @param {"element" | "handler"} which */
  kept: (id, which) => keptClues.get(id)?.[which]?.deref(),
  submittedForm,
  standDown() {
    for (const watch of watches.values()) watch.stop();
    stopCountingCommits();
    document.removeEventListener(config.componentEvent, onComponentAsked);
    page.removeEventListener(config.componentEvent + "-offered", onOffered, true);
  },
};
