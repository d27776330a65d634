// The error overlays of development servers. They are not part of the app, so their text never meets a claim.

const LONGEST_OVERLAY_MESSAGE = 400;
const PLACE_IN_SOURCE = /([\w@.\/\\[\]()+$~-]+\.[a-z]{1,6})(?::| \(?)(\d+):\d+/i;

/** By the tag or the id of the overlay's own element. Each gives the build's error, if there is one. @type {Record<string, (host: Element) => string | null>} */
const OVERLAY_READERS = {
  "vite-error-overlay": readViteOverlay,
  "nextjs-portal": readNextOverlay,
  "#webpack-dev-server-client-overlay": readWebpackOverlay,
};

/** These look-ups cost nothing on a large page, unlike a selector's. */
function findOverlays() {
  return new Map(
    Object.entries(OVERLAY_READERS).flatMap(([name, read]) => {
      const hosts = name.startsWith("#") ? [document.getElementById(name.slice(1)) ?? []].flat() : [...document.getElementsByTagName(name)];
      return hosts.map((host) => /** @type {const} */ ([host, read]));
    }),
  );
}

/** Whether the current reading must skip this element's content. @param {Element} element */
function isOverlayToSkip(element) {
  return readingForClaim && once(findOverlays).has(element);
}

/** @param {Element[]} elements */
function outsideOverlays(elements) {
  if (!readingForClaim || !once(findOverlays).size) return elements;
  const isWithin = (/** @type {Node} */ node) => {
    const root = node.getRootNode();
    return root instanceof ShadowRoot && flatClosest(root.host, isOverlayToSkip) !== null;
  };
  return elements.filter((element) => !isWithin(element));
}

/** What an overlay says, while the app does not build. */
function buildError() {
  return [...once(findOverlays)].map(([host, read]) => read(host)).find(Boolean) ?? null;
}

/** @param {ParentNode | null | undefined} root @param {string} selector */
function overlayText(root, selector) {
  const part = root?.querySelector(selector);
  // An element of another frame is no instance of this one's classes.
  return part ? /** @type {HTMLElement} */ (part).innerText.trim() : "";
}

/** The code frame is left out. @param {string} message @param {string} whereabouts text that may name a file and line */
function notBuilt(message, whereabouts) {
  const words = clip(tidy(message.split(/^\s*>?\s*\d+ ?[|│]/m)[0]), LONGEST_OVERLAY_MESSAGE) || "The app did not build";
  const [, file, line] = PLACE_IN_SOURCE.exec(whereabouts.slice(0, 2000)) ?? [];
  return file && !words.includes(`${file}:${line}`) ? `${file}:${line}: ${words}` : words;
}

/** @param {Element} host */
function readViteOverlay(host) {
  const root = shadowOf(host);
  return notBuilt(overlayText(root, ".message-body"), overlayText(root, ".file"));
}

/** The same element holds the badge that every page has, and the dialog for errors at run time. @param {Element} host */
function readNextOverlay(host) {
  const root = shadowOf(host);
  const label = overlayText(root, "#nextjs__container_errors_label, #nextjs__container_build_error_label");
  if (!/^(Build Error|Failed to compile)/.test(label)) return null;
  const output = overlayText(root, "[data-nextjs-codeframe], [data-nextjs-terminal]");
  return notBuilt(overlayText(root, "#nextjs__container_errors_desc") || output, output);
}

/** It lists warnings in the same way, and an app with only those has built. @param {Element} host */
function readWebpackOverlay(host) {
  const inner = host instanceof HTMLIFrameElement ? host.contentDocument : null;
  const text = overlayText(inner, "#webpack-dev-server-client-overlay-div");
  if (text.startsWith("Uncaught runtime errors")) return null;
  const error = /^ERROR\b[^]*/m.exec(text)?.[0];
  return error ? notBuilt(error, error) : null;
}
