// The general part of the `api`.

let grewSinceScan = false;
const growth = new MutationObserver((records) => {
  grewSinceScan ||= records.some((record) => [...record.addedNodes].some((node) => node instanceof Element));
});

Object.assign(api, {
  watch: inFrame(takeWatch, true),
  find: inFrame(findAll),
  hints: inFrame(hintsFor),
  outline: inFrame(outlineOf),
  status: inFrame(pageStatus),
  aimAtQuery: inFrame(aimAtQuery),
  targets: inFrame((/** @type {Query} */ query) => {
    const { rank, elements } = targetsFor(query, "any");
    return { rank, ids: elements.map(idOf) };
  }),
  barredTarget: inFrame(barredTarget),
  survey: inFrame(() => ({})),

  element: onElement((element) => element),
  offer: onElement(offer),
  exists: onElement(() => true),
  summarise: onElement(summarise),
  inspect: onElement((element) => ({ element: summarise(element), details: inspectElement(element) })),
  anchors: onElement(anchorsFor),
  aimAt: onElement(aimAt),
  dropPoint: onElement(dropPoint),
  nextFrame,
  pointThroughFrame,
  /** @param {string} id */
  stopWatch: (id) => watches.get(id)?.stop(),

  buildError() {
    freshReading();
    return buildError();
  },
  document: () => document,
  findRoots: () => void walkDocument(),
  isParsed: () => document.readyState !== "loading",
  /** @param {string} frameId @param {Element} owner */
  adoptFrame: (frameId, owner) => void frameOwners.set(frameId, new WeakRef(owner)),
  /** @param {ShadowRoot[]} roots */
  adoptRoots(...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
    hasClosedRoots = true;
  },
  /** Note from now on whether elements are added, for a closed root whose host is not in the document yet. */
  noteGrowth() {
    freshReading();
    grewSinceScan = false;
    for (const root of allRoots()) growth.observe(root, { subtree: true, childList: true });
  },
  pointedAt,
  hasGrown: () => grewSinceScan,
});
