// A fetch that the content security policy stops never reaches the network, and the violation does not give its method.

const MOST_RECENT_FETCHES = 64;
const urlOfFetched = /** @type {Function} */ (describeProperty(page.Request?.prototype ?? {}, "url")?.get);
const methodOfFetched = /** @type {Function} */ (describeProperty(page.Request?.prototype ?? {}, "method")?.get);
/**
 * A ring, since the violation is announced a task or so after the call.
 * @type {({address: any, method: unknown, cause: Cause} | null)[]}
 */
const recentFetches = [];
let fetchesSoFar = 0;

/** @param {unknown} _ @param {unknown} __ @param {any[]} args */
function rememberFetch(_, __, args) {
  const call = { address: args[0], method: args[1]?.method, cause: currentCause() };
  if (typeof call.address === "object") {
    try {
      call.method ??= applyTo(methodOfFetched, call.address, []);
      call.address = applyTo(urlOfFetched, call.address, []);
    } catch {
      // It is a URL, and no Request.
    }
  }
  recentFetches[fetchesSoFar++ % MOST_RECENT_FETCHES] = call;
}

/** As a violation gives it. @param {string} address */
function blockedForm(address) {
  try {
    const url = new URL(address, document.baseURI);
    return url.origin + url.pathname + url.search;
  } catch {
    return null;
  }
}

/** @param {SecurityPolicyViolationEvent} event */
function onViolation(event) {
  if (!event.isTrusted || event.disposition !== "enforce") return;
  if (event.effectiveDirective === "form-action") report({ type: "form-blocked" });
  if (event.effectiveDirective !== "connect-src") return;
  const url = blockedForm(event.blockedURI);
  for (let slot = 0; slot < recentFetches.length; slot++) {
    const call = recentFetches[slot];
    if (!call || !url || blockedForm(call.address) !== url) continue;
    recentFetches[slot] = null;
    report({ type: "fetch-blocked", url, method: `${call.method ?? "GET"}`, label: labelOf(call.cause) });
  }
}

features.push({
  install() {
    observeCalls(page, "fetch", rememberFetch);
    listenOnWindow(["securitypolicyviolation"], onViolation);
  },
});
