// Starts the main-world features, once a document, and only on the app's own origins.

/** The same rule as the daemon's. @param {string} origin */
function isAllowedOrigin(origin) {
  const [, protocol, hostname, port] = /^(https?:)\/\/(.+?)(?::(\d+))?$/.exec(origin) ?? [];
  if (!protocol) return false;
  const [deny, allow, ownPorts] = [new Set(config.deny), new Set(config.allow), new Set(config.ownPorts)];
  const loopback = /^(localhost|.+\.localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
  if (deny.has(origin) || (loopback && ownPorts.has(Number(port || (protocol === "https:" ? 443 : 80))))) return false;
  return loopback || allow.has(origin);
}

function isApp() {
  const ancestors = listOf(location.ancestorOrigins).filter((origin) => origin !== "null");
  // A blank or inline frame belongs to its parent, and a blank popup to its opener.
  const own = /^http/.test(location.protocol) ? [location.origin] : ancestors.length ? [] : [page.origin];
  return listOf([...own, ...ancestors]).every(isAllowedOrigin);
}

// The browser takes a moment to hide a page that the daemon has stopped keeping awake.
const HIDING_MS = 250;
let visibilityCheck = 0;

function reportVisibility() {
  native.clearTimeout(visibilityCheck);
  if (page === page.top) report({ type: "visibility", hidden: document.hidden });
}

function reportIfShown() {
  native.clearTimeout(visibilityCheck);
  if (!document.hidden) visibilityCheck = native.setTimeout(guarded(reportVisibility), HIDING_MS);
}

function standDown() {
  for (const undo of undoSteps.splice(0).reverse()) undo();
  attachedLate = true;
  binding = () => {};
  delete page[HOME];
}

function start() {
  const offered = page[config.binding];
  delete page[config.binding];
  // In a sandbox without scripts nothing can happen, and no callback of ours would run either.
  if (!isApp() || page.matchMedia("(scripting: none)").matches) return undefined;
  if (!page[HOME]) {
    for (const { install } of features) if (install) guarded(install)();
    installError = ownError;
    listenOnWindow(["visibilitychange"], reportVisibility);
    const connect = (/** @type {typeof binding} */ emit) => {
      binding = emit;
      resetJobIds();
      reportParting();
      if (wasRelayed()) report({ type: "relayed" });
      reportVisibility();
    };
    const methods = Object.assign({ connect, reportIfShown, standDown }, ...features.map((feature) => feature.api));
    Object.defineProperty(page, HOME, { value: methods, configurable: true });
  }
  if (offered) page[HOME].connect(offered);
  return page[HOME];
}

const api = start();
