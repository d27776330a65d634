// What the frameworks know of an element, and which elements a component has drawn.

const HANDLED_EVENTS = listOf(["click", "submit", "change", "input", "keydown", "pointerdown", "mousedown"]);
const MOST_COMPONENTS = 10;
const MOST_KEPT = 200;

/** @type {Element | null} */
let offered = null;
/** Elements and handlers whose source line may be asked for later, by the probe's element id. @type {Map<number, {element: WeakRef<Element>, handler?: WeakRef<Function>}>} */
const keptClues = new Map();

/** @param {Event} event */
function onOffered(event) {
  offered = /** @type {Element} */ (event.composedPath()[0]);
}

/** @param {number} id @param {Element | null} element By default, the one that the probe has just offered. */
function takeClues(id, element = offered) {
  offered = null;
  if (!element) return null;
  const handler = attempt(() => handlerOf(element));
  keptClues.delete(id);
  keptClues.set(id, { element: new WeakRef(element), handler: handler && new WeakRef(handler) });
  if (keptClues.size > MOST_KEPT) keptClues.delete([...keptClues.keys()][0]);
  const { components = [], frames, declared } = componentInfoOf(element) ?? {};
  const names = listOf(components).slice(0, MOST_COMPONENTS).map((name) => name.slice(0, 80));
  return { tag: element.localName, components: names, frames, declared: sourceAttributeOf(element) ?? declared, handled: Boolean(handler) };
}

/** @param {Element} element */
function componentInfoOf(element) {
  for (const read of [reactInfo, svelteInfo, vueInfo]) {
    const info = attempt(() => read(element));
    if (info) return info;
  }
  return null;
}

/** A handler that a framework calls from a listener of its own. @param {any} element @returns {Function | undefined} */
function handlerOf(element) {
  const bySymbol = (/** @type {string} */ name) => element[listOf(Object.getOwnPropertySymbols(element)).find((key) => key.description === name) ?? Symbol()];
  const [props, vue, svelte] = [expando(element, "__reactProps$") || {}, bySymbol("_vei") ?? {}, bySymbol("events") ?? {}];
  const on = (/** @type {any} */ holder, /** @type {string} */ type) => holder[listOf(Object.keys(holder)).find((key) => key.toLowerCase() === "on" + type) ?? ""];
  const own = HANDLED_EVENTS.flatMap((type) => listOf([on(props, type), on(vue, type)?.value, svelte[type] ?? element["__" + type]]).flat());
  return own.find((handler) => typeof handler === "function") ?? (submittedForm(element) && handlerOf(element.form));
}

/** @param {any} element */
function submittedForm(element) {
  return (element.type === "submit" && element.form) || undefined;
}

/** @param {Element} element */
function sourceAttributeOf(element) {
  const [, file, line] = /^(.+?):(\d{1,7})(?::\d+)?$/.exec(element.getAttribute("data-reticle-source") ?? "") ?? [];
  return file ? { file, line: Number(line) } : null;
}

/** Null where the names cannot be known: a production build of React or Svelte, or no framework that we read. @param {string} name */
function elementsOfComponent(name) {
  const { reactRoots, vueApps } = findRoots(true);
  const named = reactRoots.filter((root) => isDevelopment(root.current));
  const svelte = page.__svelte ? svelteElementsOf(name) : null;
  if (!named.length && !vueApps.length && !svelte) return reactRoots.length || page.__svelte || (page === page.top && !page.length) ? null : [];
  return [...reactElementsOf(named.flatMap((root) => fibersUnder(root.current)), name), ...vueElementsOf(vueApps, name), ...(svelte ?? [])];
}

/** The probe runs in another world, so it asks, and is answered, through synchronous DOM events. @param {Event} event */
function onComponentAsked(event) {
  const elements = attempt(() => elementsOfComponent(/** @type {CustomEvent} */ (event).detail));
  if (!elements) return;
  event.preventDefault();
  for (const element of elements) element?.dispatchEvent(new Event(config.componentEvent + "-found", { composed: true }));
}
