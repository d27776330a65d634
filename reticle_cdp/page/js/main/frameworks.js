// Says once that this document has a framework or a registered store, so that no other page is ever searched for one.

const FRAMEWORK_GLOBALS = words("__reticleStores __VUE__ __svelte");
const BUNDLER_CLIENT = 'script[src*="/@vite/client"]';

let frameworkSeen = false;

function noteFramework() {
  if (!frameworkSeen) report({ type: "framework" });
  frameworkSeen = true;
}

/** React marks the document when it makes a root, just before it schedules the first render. */
function lookForReact() {
  if (!frameworkSeen && expando(document, /^_reactListening/)) noteFramework();
}

/** Also for a daemon that has not heard yet: one that came later, or saw the page return from the history cache. */
function lookForFramework() {
  frameworkSeen = false;
  if (FRAMEWORK_GLOBALS.some((name) => page[name]) || document.querySelector(BUNDLER_CLIENT)) noteFramework();
  lookForReact();
}

features.push({
  install() {
    for (const name of FRAMEWORK_GLOBALS) observeAssignment(name, noteFramework);
    observeCalls(MessagePort.prototype, "postMessage", lookForReact);
    listenOnWindow(["DOMContentLoaded", "pageshow"], lookForFramework);
  },
  api: { lookForFramework },
});

// Nothing can be reported until the daemon has connected, which is later in this task.
applyTo(native.then, native.resolved, [guarded(() => page[HOME]?.lookForFramework())]);
