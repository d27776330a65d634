// What the app's build says of its elements: the component that drew them, and a stamped source line.

/** Only the app's own world can see its components. It answers by sending an event to each of their outermost elements. @param {string} name */
function outermostOfComponent(name) {
  /** @type {Set<Element>} */
  const found = new Set();
  const note = (/** @type {Event} */ event) => found.add(/** @type {Element} */ (event.composedPath()[0]));
  addEventListener(config.componentEvent + "-found", note, true);
  const unanswered = document.dispatchEvent(new CustomEvent(config.componentEvent, { detail: name, cancelable: true }));
  removeEventListener(config.componentEvent + "-found", note, true);
  if (unanswered) throw new Invalid("this page has no component names; they need Vue, or a development build of React or Svelte");
  return found;
}

/**
 * By itself a component names its outermost elements. Beside other fields, it holds their matches.
 * @param {Query} query @param {Element[] | undefined} candidates @param {Element[] | null} roots
 */
function ofComponent(query, candidates, roots) {
  const outermost = oncePer(outermostOfComponent, query.component ?? "");
  const alone = Object.keys(query).every((key) => ["component", "scope", "self", "nth"].includes(key));
  const pool = candidates && (query.self || !alone) ? candidates : inside(roots, selectAll("*"));
  return pool.filter((element) => (alone ? outermost.has(element) : flatClosest(element, (holder) => outermost.has(holder))));
}

/** Hands the element to the app's world by an event. Not from a closed root, where the event's target would be the host. @param {Element} element */
function offer(element) {
  if (!flatClosest(element, (holder) => holder !== element && closedRoots.has(holder))) {
    element.dispatchEvent(new Event(config.componentEvent + "-offered", { composed: true }));
  }
}

/** A path that is not plainly inside the project is left for the daemon to check. @param {Element} element */
function stampedSource(element) {
  const [, file, line] = /^(?:\.\/)?([^\\/:][^\\:\n]{0,300}):(\d{1,7})(?::\d+)?$/.exec(element.getAttribute("data-reticle-source") ?? "") ?? [];
  return file && !file.split("/").includes("..") ? `${file}:${line}` : undefined;
}
