// Whether the page has yet to put the scripts that it loaded to work.

const whenIdle = page.requestIdleCallback && savedMethod(page, "requestIdleCallback");
const entriesByType = savedMethod(performance, "getEntriesByType");

/** Markup from the server looks ready, but does nothing until React has taken it over. */
function isHydrating() {
  /** @type {any[]} */
  const holders = listOf([document, document.body, document.getElementById("__next"), ...(document.body?.children ?? [])]);
  const roots = holders.flatMap((holder) => expando(holder ?? {}, /^__reactContainer\$/)?.stateNode ?? []);
  if (roots.some((root) => root?.current?.memoizedState?.isDehydrated)) return true;
  // Next.js makes its root some tasks after its last script has run.
  return !roots.length && Boolean(page.__next_f ?? page.__NEXT_DATA__);
}

/** Resolves once the page has no task left to run. @param {number} timeout */
async function untilIdle(timeout) {
  await new Promise((resolve) => {
    whenIdle?.(resolve, { timeout });
    native.setTimeout(resolve, timeout);
  });
}

/** For a page that began to load before we attached: its scripts that have not arrived, or may await their imports. */
function scriptsToCome() {
  if (document.readyState === "complete") return listOf();
  const arrived = listOf(entriesByType("resource")).map((entry) => entry.name);
  const load = /** @type {PerformanceNavigationTiming | undefined} */ (entriesByType("navigation")[0]);
  return listOf(document.scripts)
    .filter((script) => script.src && !script.noModule)
    .filter((script) => !arrived.includes(script.src) || (script.type === "module" && load?.domContentLoadedEventStart === 0))
    .map((script) => script.src);
}

/** For a page that loaded before we attached. */
function loadedCode() {
  const fetched = listOf(entriesByType("resource")).filter((entry) => /^(script|link|other)$/.test(entry.initiatorType));
  return listOf([...listOf(document.scripts).map((script) => script.src), ...fetched.map((entry) => entry.name)]).filter(Boolean);
}

features.push({ api: { isHydrating, untilIdle, scriptsToCome, loadedCode } });
