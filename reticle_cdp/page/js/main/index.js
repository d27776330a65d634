// Starts the main-world features, once a document, and only on the app's own origins.

const HOME = Symbol.for("reticle-cdp");

/** The same rule as the daemon's. @param {string} origin */
function isAllowedOrigin(origin) {
  if (!origin.startsWith("http")) return false;
  const { hostname, port, protocol } = new URL(origin);
  const loopback = /^(localhost|.+\.localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
  if (config.deny.includes(origin) || (loopback && config.ownPorts.includes(Number(port || (protocol === "https:" ? 443 : 80))))) return false;
  return loopback || config.allow.includes(origin);
}

function isApp() {
  const ancestors = [...location.ancestorOrigins].filter((origin) => origin !== "null");
  // A blank or inline frame belongs to its parent, and a blank popup to its opener.
  const own = location.protocol.startsWith("http") ? [location.origin] : ancestors.length ? [] : [page.origin];
  return [...own, ...ancestors].every(isAllowedOrigin);
}

function reportVisibility() {
  if (page === page.top) report({ type: "visibility", hidden: document.hidden });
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
  if (!isApp() || matchMedia("(scripting: none)").matches) return undefined;
  if (!page[HOME]) {
    for (const feature of features) feature.install?.();
    listenOnWindow(["visibilitychange"], reportVisibility);
    const connect = (/** @type {typeof binding} */ emit) => {
      binding = emit;
      disownJobs();
      reportVisibility();
    };
    const methods = Object.assign({ connect, standDown }, ...features.map((feature) => feature.api));
    Object.defineProperty(page, HOME, { value: methods, configurable: true });
  }
  if (offered) page[HOME].connect(offered);
  return page[HOME];
}

const api = start();
