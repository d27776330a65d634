// React 18 and 19: roots, fibers, hooks, commits, and where an element was written.

const MOST_FIBERS = 100_000;
const MOST_OWNERS = 20;

/** The roots whose commits are counted. @type {Set<WeakRef<any>>} */
const countedRoots = new Set();
/** @type {WeakSet<object>} */
const counted = new WeakSet();
/** @type {Set<() => void>} */
const commitListeners = new Set();
let commits = 0;

/** @param {Node} node */
function reactRootOf(node) {
  const root = expando(node, "__reactContainer$")?.stateNode;
  return isObject(root?.current) ? root : null;
}

/**
 * A commit is the moment at which React swaps a root's `current`. The DevTools hook would do too, but only if it
 * was there before React loaded, and a fake hook would block the person's real DevTools.
 * @param {any} root
 */
function countCommits(root) {
  if (counted.has(root)) return;
  let current = root.current;
  const set = (/** @type {unknown} */ next) => {
    current = next;
    commits++;
    for (const listener of commitListeners) attempt(listener);
  };
  Object.defineProperty(root, "current", { get: () => current, set });
  counted.add(root);
  countedRoots.add(new WeakRef(root));
}

function stopCountingCommits() {
  for (const root of listOf(countedRoots).flatMap((held) => held.deref() ?? [])) {
    Object.defineProperty(root, "current", { value: root.current, writable: true });
    counted.delete(root);
  }
  countedRoots.clear();
}

/** In document order, without going below a fiber for which `stops` holds. @param {any} top @param {(fiber: any) => boolean} [stops] */
function fibersUnder(top, stops) {
  const fibers = listOf();
  const stack = [top.child];
  while (stack.length && fibers.length < MOST_FIBERS) {
    const fiber = stack.pop();
    if (!fiber) continue;
    fibers.push(fiber);
    stack.push(fiber.sibling, stops?.(fiber) ? null : fiber.child);
  }
  return fibers;
}

/** @param {any} fiber @returns {any[]} */
function hooksOf(fiber) {
  const hooks = [];
  if (typeof fiber.type === "string") return [];
  for (let hook = fiber.memoizedState; isObject(hook) && "queue" in hook && hooks.length < 1000; hook = hook.next) hooks.push(hook);
  return hooks;
}

/** @param {any} fiber */
function isDevelopment(fiber) {
  return "_debugOwner" in fiber;
}

/** @param {any} fiber @returns {Function | null} */
function componentOf({ type }) {
  const component = isObject(type) ? type.render : type;
  return typeof component === "function" ? component : null;
}

/** Innermost first: the fiber's own component, then the server components that rendered it. @param {any} fiber @returns {string[]} */
function componentNames(fiber) {
  const component = componentOf(fiber);
  const own = component && (fiber.elementType?.displayName || fiber.type.displayName || component.name);
  const served = Array.isArray(fiber._debugInfo) ? listOf(fiber._debugInfo).map((info) => info?.name).reverse() : [];
  return listOf([own, ...served]).filter((name) => name && typeof name === "string");
}

/** An element points at either of its fiber's two copies; only the one in the current tree is up to date. @param {Element} element */
function currentAncestors(element) {
  const path = listOf();
  for (let at = expando(element, "__reactFiber$"); at && path.length < 1000; at = at.return) path.push(at);
  const [top, ...rest] = path.reverse();
  const ancestors = listOf([top?.stateNode?.current]);
  for (const fiber of rest) {
    let next = ancestors[0]?.child;
    while (next && next !== fiber && next !== fiber.alternate) next = next.sibling;
    ancestors.unshift(next);
  }
  return ancestors.every(Boolean) ? ancestors : [];
}

/** A fiber keeps the stack of its first element, though another branch of the code may have written its latest. @param {any[]} ancestors */
function latestElement([fiber, ...above]) {
  const children = listOf(above).slice(0, 3).map((holder) => holder.memoizedProps?.children ?? holder.memoizedProps).flat(3);
  return children.find((one) => isObject(one) && one.props === fiber.memoizedProps && one._debugStack);
}

/** The frame after React's own `jsxDEV`. @param {any} made A fiber, an element or a server component. */
function creatingFrame(made) {
  return String((made._debugStack ?? made.debugStack)?.stack).split("\n")[2] ?? "";
}

/** @param {any[]} ancestors @returns {Pick<ComponentInfo, "frames" | "declared">} */
function writtenAt(ancestors) {
  const frames = [];
  for (let at = latestElement(ancestors) ?? ancestors[0]; at && frames.length < MOST_OWNERS; at = at._owner ?? at._debugOwner ?? at.owner) {
    const source = at._debugSource;
    if (source) return { declared: { file: source.fileName, line: source.lineNumber, holding: typeof at.type === "string" ? `<${at.type}` : "<" } };
    const frame = creatingFrame(at);
    // Past some 10,000 elements React hands out one placeholder.
    if (!frame || frame.includes("UnknownOwner")) break;
    frames.push(frame);
  }
  return { frames };
}

/** @param {any} fiber */
function ownReactState(fiber) {
  const hooks = listOf(hooksOf(fiber)).filter((hook) => typeof hook.queue?.dispatch === "function" && !holdsAtom(hook));
  const { children, ...props } = fiber.memoizedProps ?? {};
  return { state: hasMethods(fiber.stateNode, "setState") ? fiber.memoizedState : hooks.map((hook) => hook.memoizedState), props };
}

/** @param {Element} element @returns {ComponentInfo | null} */
function reactInfo(element) {
  const ancestors = currentAncestors(element);
  if (!ancestors.length) return null;
  const owner = ancestors[0]._debugOwner;
  const holder = ancestors.find((fiber) => owner && (fiber === owner || fiber.alternate === owner)) ?? ancestors.find(componentOf);
  // A router wraps each page in dozens of components of its own.
  const isWorthNaming = (/** @type {any} */ fiber) => fiber === holder || !creatingFrame(fiber).includes("node_modules");
  const components = isDevelopment(ancestors[0]) ? ancestors.filter(isWorthNaming).flatMap(componentNames) : [];
  return { components, ...writtenAt(ancestors), own: holder && (() => ownReactState(holder)) };
}

/** The outermost elements of each instance. @param {any[]} fibers @param {string} name @returns {Element[]} */
function reactElementsOf(fibers, name) {
  const isHost = (/** @type {any} */ fiber) => fiber.stateNode instanceof Element;
  return fibers
    .filter((fiber) => componentNames(fiber).includes(name))
    .flatMap((fiber) => (isHost(fiber) ? [fiber] : fibersUnder(fiber, isHost).filter(isHost)))
    .map((fiber) => fiber.stateNode);
}
