// Work that comes back as an event. An action waits for one when it adds a listener, or uses a source of events, unless
// the event is known to need no wait.

/** Events that a person or the surroundings bring about, or that fire before the call that causes them returns. */
const UNPROMPTED_EVENTS = new Set([
  ...INPUT_EVENTS,
  ...words(`pointerleave pointercancel pointerrawupdate gotpointercapture lostpointercapture mouseenter mouseleave mousewheel
    touchmove touchcancel drag dragleave copy beforecopy beforecut beforepaste selectstart search invalid formdata command
    beforetoggle beforematch beforexrselect contextlost contextrestored securitypolicyviolation`),
]);
/** On the window and the document, these too. Moves in history are followed from the calls that make them. */
const UNPROMPTED_PAGE_EVENTS = new Set(
  words(`load error abort readystatechange beforeunload unload pagehide pageshow pageswap pagereveal freeze resume
    visibilitychange prerenderingchange online offline languagechange storage resize orientationchange beforeprint afterprint
    unhandledrejection rejectionhandled popstate hashchange selectionchange fullscreenchange webkitfullscreenchange
    fullscreenerror webkitfullscreenerror pointerlockchange pointerlockerror beforeinstallprompt appinstalled`),
);
/** Sources whose events are followed elsewhere, or tell only of the surroundings. */
const FOLLOWED_SOURCES = new Set(
  words(`AbortSignal TaskSignal Animation CSSAnimation CSSTransition FileReader IDBDatabase IDBOpenDBRequest IDBRequest
    IDBTransaction MessagePort XMLHttpRequest XMLHttpRequestEventTarget XMLHttpRequestUpload
    MediaQueryList NetworkInformation Performance Screen ScreenOrientation VisualViewport`),
);
const ANIMATION_EVENT = /^(webkit)?(animation|transition)/i;
const SCROLL_EVENT = /^scroll/;
/** An element fires these by the next frame. */
const PROMPT_EVENT = /^(cancel|close|toggle|select|selectionchange|slotchange|contentvisibilityautostatechange|(webkit)?fullscreen.*)$/;
const LOADING_EVENT = /^(load|error|abort)$/;
/** Changing these starts nothing but animations, which are found by asking for them. */
const INERT_ATTRIBUTE = /^(class$|style$|aria-|data-)/;

/** The types of event that the app has listened for on each target. @type {WeakMap<object, Set<string>>} */
const listenedTypes = new WeakMap();
/** The types that have an `on` property, for each prototype. @type {WeakMap<object, string[]>} */
const handlerTypes = new WeakMap();
/** The listeners that React has added to each root, as type and phase. @type {WeakMap<object, Set<string>>} */
const reactListeners = new WeakMap();
/** @type {WeakMap<object, Pending>} */
const awaitedLoads = new WeakMap();
/** @type {MutationObserver | undefined} */
let attributeObserver;

/** @param {string} name Such as `onload`. */
function typeOfHandler(name) {
  return /^on(.*)/.exec(name)?.[1] ?? "";
}

/** @param {any} target An event target, or its prototype. @param {string} type */
function needsNoWait(target, type) {
  const isPage = target === page || target === document || target === Document.prototype;
  return (isPage || target instanceof Node) && (UNPROMPTED_EVENTS.has(type) || (isPage && UNPROMPTED_PAGE_EVENTS.has(type)));
}

/** @param {object} node @param {RegExp} pattern @returns {any} */
function expando(node, pattern) {
  for (const key of Object.keys(node)) if (pattern.test(key)) return Reflect.get(node, key);
  return undefined;
}

/** The types for which a React element has a handler, such as `transitionend` for `onTransitionEnd`. @param {object} element */
function reactHandlerTypes(element) {
  const props = expando(element, /^__reactProps\$/) ?? {};
  const names = listOf(Object.keys(props)).filter((name) => /^on[A-Z]/.test(name) && props[name]);
  return names.map((name) => typeOfHandler(name.toLowerCase().replace(/capture$/, "")));
}

/**
 * React listens for every event, on its root and on some new elements, whether or not the app has a handler.
 * @param {any} target
 * @param {any[]} args Those of `addEventListener`.
 */
function isReactsOwn(target, [type, listener, capture]) {
  if (typeof capture !== "boolean" || !(target instanceof Node) || !/^bound /.test(listener.name)) return false;
  if (!expando(target, target === document ? /^__reactContainer\$/ : /^_reactListening/)) {
    return !target.isConnected && Boolean(expando(target, /^__reactProps\$/)) && !reactHandlerTypes(target).includes(type);
  }
  const added = reactListeners.get(target) ?? new Set();
  reactListeners.set(target, added);
  return added.size < added.add(`${type} ${capture}`).size;
}

/** The types that the app hears on the target itself, by a listener, an `on` property or a React prop. @param {any} target */
function heardTypes(target) {
  const prototype = Object.getPrototypeOf(target);
  let types = handlerTypes.get(prototype);
  if (!types) {
    handlerTypes.set(prototype, (types = listOf()));
    for (const name in target) if (typeOfHandler(name) && !needsNoWait(target, typeOfHandler(name))) types.push(typeOfHandler(name));
  }
  const known = types;
  const fromReact = target instanceof Element ? reactHandlerTypes(target).filter((type) => known.includes(type)) : [];
  return listOf([...known.filter((type) => target["on" + type]), ...(listenedTypes.get(target) ?? []), ...fromReact]);
}

/** Whether the app would hear such an event as it bubbles from the node. @param {Node | null | undefined} node @param {RegExp} pattern */
function isHeardFrom(node, pattern) {
  const hears = (/** @type {object} */ target) => heardTypes(target).some((type) => pattern.test(type));
  // An event passes through the slot in which an element is shown.
  for (let at = node; at; at = /** @type {Element} */ (at).assignedSlot ?? at.parentNode ?? (at instanceof ShadowRoot ? at.host : null)) {
    if (hears(at)) return true;
  }
  return hears(page);
}

/** @param {any} target @param {string} type */
function noteListener(target, type) {
  if (SCROLL_EVENT.test(type)) watchGeometry(target, "scroll");
  if (ANIMATION_EVENT.test(type) && target instanceof Node) noteShadowRoot(target.getRootNode());
  if (isActionOpen()) awaitEvent(target, type);
}

/** @param {any} target @param {any[]} args */
function onListenerAdded(target, args) {
  const [type, listener] = args;
  // The browser has an `on` property for each event of its own. Any other is the app's, and is dispatched at once.
  if (typeof type !== "string" || !listener || needsNoWait(target, type) || !("on" + type.toLowerCase() in target)) return;
  if (FOLLOWED_SOURCES.has(interfaceOf(target)) || isReactsOwn(target, args)) return;
  listenedTypes.set(target, (listenedTypes.get(target) ?? new Set()).add(type));
  noteListener(target, type);
}

/** The running code has called or changed a source of events. An element matters only if the app listens to it. @param {any} target */
function noteUse(target) {
  if (!(target instanceof Node)) noteEscape(target);
  awaitHeardEvents(target);
}

/** @param {any} target */
function awaitHeardEvents(target) {
  if (!isActionOpen() || FOLLOWED_SOURCES.has(interfaceOf(target))) return;
  for (const type of heardTypes(target)) awaitEvent(target, type);
}

/** @param {any} target @param {string} type */
function awaitEvent(target, type) {
  const cause = currentCause();
  if (!isAwaited(cause) || ANIMATION_EVENT.test(type) || SCROLL_EVENT.test(type)) return;
  if (target instanceof Node && PROMPT_EVENT.test(type)) return holdForFrames(cause);
  if (target instanceof Element && LOADING_EVENT.test(type) && !("play" in target)) return awaitLoad(target, cause);
  noteEscape(target);
  applyTo(native.listen, target, [type, renewQuiet, true]);
}

/** Each event from a source that the action has used is a link, after which another may come. */
const renewQuiet = guarded((/** @type {Event} */ event) => {
  const source = /** @type {EventTarget} */ (event.currentTarget);
  if (latestJob.touched.has(source) && isSettling(latestJob)) noteEscape(source);
  else applyTo(native.unlisten, source, [event.type, renewQuiet, true]);
});

/** @param {any} element @param {Cause} cause */
function awaitLoad(element, cause) {
  const earlier = awaitedLoads.get(element);
  const entry = hold("task", cause, LINK_MS);
  awaitedLoads.set(element, entry);
  if (earlier) release(earlier);
  onFirst(element, ["load", "error"], () => release(entry));
  // An image that has nothing to load fires nothing more.
  afterTwoTasks(() => element.complete === true && (holdForFrames(cause), release(entry)));
}

/** An attribute is how most elements are set going: `src` on an image, `open` on a dialog. @param {MutationRecord[]} changes */
function onAttributesChanged(changes) {
  if (!isSettling(latestJob)) return attributeObserver?.disconnect();
  const changed = listOf(changes).filter(({ attributeName }) => !INERT_ATTRIBUTE.test(attributeName ?? ""));
  // The body's `on` properties are the window's.
  for (const element of new Set(changed.map(({ target }) => target))) if (element !== document.body) noteUse(element);
}

/** @param {Node[]} roots */
function watchAttributes(roots) {
  attributeObserver ??= new MutationObserver(guarded(onAttributesChanged));
  for (const root of roots) attributeObserver.observe(root, { subtree: true, attributes: true });
}

/** The field, if it still has the focus, then its form. @param {any} field @param {"field" | "form"} which */
function editedPart(field, which) {
  if (!field.matches(":focus-within")) return null;
  return which === "form" ? (field.form ?? field.closest("form")) : field;
}

/** The handlers that a framework keeps on the element and calls from its root, where the browser cannot list them. @param {any} element */
function delegatedTypes(element) {
  const svelte = listOf(Object.getOwnPropertySymbols(element)).find((key) => key.description === "events");
  // React's `onChange` runs on `input`.
  return [...reactHandlerTypes(element).map((type) => (type === "change" ? "input" : type)), ...Object.keys((svelte && element[svelte]) ?? {}), ...typesDelegatedByJQuery(element)];
}

/** @param {any} element @returns {string[]} */
function typesDelegatedByJQuery(element) {
  const types = listOf();
  for (let holder = element.parentNode; holder && page.jQuery?._data; holder = holder.parentNode) {
    for (const [type, handlers] of Object.entries(page.jQuery._data(holder, "events") ?? {})) {
      if (handlers.some((/** @type {any} */ { selector }) => selector && page.jQuery(element).is(selector))) types.push(type);
    }
  }
  return types;
}

features.push({
  api: { editedPart, delegatedTypes },
  install() {
    observeCalls(EventTarget.prototype, "addEventListener", (_, target, args) => (noteKeyListener(true, target, args), onListenerAdded(target, args)));
    undoSteps.push(() => attributeObserver?.disconnect());
  },
});
