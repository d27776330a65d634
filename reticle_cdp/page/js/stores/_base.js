// Helpers for the store adapters. Adapters read libraries' private fields, so each checks the shape first and finds nothing if it differs.

/** @type {any} */
const page = globalThis;
const MOST_ELEMENTS = 50_000;

/** Where two adapters find one store, the lower `rank` names it. @type {{rank: number, find: (scan: PageScan) => Store[]}[]} */
const adapters = listOf();

/**
 * Gives undefined if `read` throws. The app's getters may throw, and our listeners must never throw into the app.
 * @template T @param {() => T} read @returns {T | undefined}
 */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @param {unknown} value @returns {value is Record<string, any>} */
function isObject(value) {
  return typeof value === "object" && value !== null;
}

/**
 * Asks with `in`, since an RPC client's proxy answers every read with a function that sends a request.
 * @param {any} value @param {string[]} names
 */
function hasMethods(value, ...names) {
  if (!isObject(value) && typeof value !== "function") return false;
  for (const name of names) if (!attempt(() => name in value && typeof value[name] === "function")) return false;
  return true;
}

/** The value of a property whose name has a random suffix. @param {any} node @param {string} prefix */
function expando(node, prefix) {
  for (const key of Object.keys(node)) if (key.startsWith(prefix)) return node[key];
}

/**
 * Visits elements, open shadow roots too, without going below one for which `visit` gives true.
 * @param {(element: any) => unknown} visit
 */
function walkElements(visit) {
  /** @type {(Element | null | undefined)[]} */
  const stack = [document.documentElement];
  for (let left = MOST_ELEMENTS; stack.length && left > 0; ) {
    const element = stack.pop();
    if (!element) continue;
    left--;
    stack.push(element.nextElementSibling);
    // Next.js draws its development overlay with a React root of its own.
    if (element.localName !== "nextjs-portal" && !visit(element)) stack.push(element.firstElementChild, element.shadowRoot?.firstElementChild);
  }
}

/** @param {string} path */
function fileStem(path) {
  return path.replace(/^.*[\\/]|\.\w+$/g, "");
}
