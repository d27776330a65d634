// Follows every asynchronous API that the browser says it has. Such work comes back in one of three ways: by a promise,
// by an event, or by a callback. The `catalogue` bundle finds the first two kinds.

/** @typedef {{secure: boolean, members: {path: string[], kind: string, names: string[]}[]}} Catalogue */

/**
 * Nothing tells that a method takes a callback, so these are named. The list is closed: newer APIs return promises.
 * @type {Record<string, string>}
 */
const CALLBACK_METHODS = {
  DataTransferItem: "getAsString",
  Geolocation: "getCurrentPosition watchPosition",
  HTMLVideoElement: "requestVideoFrameCallback",
  Navigator: "getUserMedia webkitGetUserMedia",
};
const CALLBACK_FUNCTIONS = words("webkitRequestFileSystem webkitResolveLocalFileSystemURL");
/** Other files follow these exactly. A mutation observer is called before its task ends. */
const FOLLOWED_OBSERVERS = new Set(["IntersectionObserver", "MutationObserver", "ResizeObserver"]);

/** @type {WeakSet<object>} */
const followedIterators = new WeakSet();
let platformIsFollowed = false;

/** Its prototype has no global name, so it is found when the first one is made. @param {object} iterator */
function followIterator(iterator) {
  const prototype = Object.getPrototypeOf(iterator);
  if (!followedIterators.has(prototype)) followMembers(prototype, ["next"], "chunk");
  followedIterators.add(prototype);
}

/** How each kind of member is followed. @type {Record<string, (owner: any, names: string[], interfaceName: string) => void>} */
const FOLLOWERS = {
  promises: (owner, names) => followMembers(owner, names, "task", LINK_MS),
  iterators(owner, names) {
    for (const name of [...names, Symbol.asyncIterator]) observeCalls(owner, name, followIterator);
  },
  observers(owner, names, interfaceName) {
    if (!FOLLOWED_OBSERVERS.has(interfaceName)) for (const name of names) observeCalls(owner, name, () => noteEscape());
  },
  handlers(owner, names, interfaceName) {
    if (FOLLOWED_SOURCES.has(interfaceName)) return;
    for (const name of names) {
      const type = typeOfHandler(name);
      if (!needsNoWait(owner, type)) observeCalls(owner, name, (_, target, [handler]) => handler && noteListener(target, type), "set");
    }
  },
  calls(owner, names, interfaceName) {
    if (FOLLOWED_SOURCES.has(interfaceName)) return;
    for (const name of names) observeCalls(owner, name, (_, target) => noteUse(target), describeProperty(owner, name)?.set ? "set" : "value");
  },
};

/**
 * This takes tens of milliseconds, so it is done when the daemon first speaks to the document, not as each one loads.
 * @param {Catalogue | null} catalogue
 * @returns {boolean} False if it needs a catalogue, or a fuller one: a secure context has more APIs.
 */
function followPlatform(catalogue) {
  if (platformIsFollowed) return true;
  if (!catalogue || (page.isSecureContext && !catalogue.secure)) return false;
  for (const { path, kind, names } of catalogue.members) {
    const root = platformInterface(path[0]);
    const owner = path[1] ? root?.prototype : root;
    // This document may lack a member that the catalogue's had.
    if (owner) FOLLOWERS[kind](owner, listOf(names).filter((name) => describeProperty(owner, name)), path[0]);
  }
  for (const [name, methods] of Object.entries(CALLBACK_METHODS)) {
    for (const method of words(methods)) observeCalls(platformInterface(name)?.prototype, method, () => noteEscape());
  }
  for (const name of CALLBACK_FUNCTIONS) observeCalls(page, name, () => noteEscape());
  observeCalls(page.Atomics, "waitAsync", ({ value }) => follow(value, "task", nextLink(currentCause(), "waitAsync"), LINK_MS));
  return (platformIsFollowed = true);
}

/** The browser's own, where the app has put a subclass in its place; nothing, where it has put something else. @param {string} name */
function platformInterface(name) {
  if (name === "window") return page;
  const isOwn = (/** @type {any} */ owner) => owner && describeProperty(owner, Symbol.toStringTag)?.value === name;
  let value = wrappedConstructors.get(name) ?? describeProperty(page, name)?.value;
  while (typeof value === "function" && !isOwn(value.prototype)) value = Object.getPrototypeOf(value);
  return typeof value === "function" || (typeof value === "object" && isOwn(value)) ? value : undefined;
}

features.push({ api: { followPlatform } });
