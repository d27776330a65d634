// Vue 3: component instances, from the virtual tree, which a production build has too.

const MOST_VNODES = 100_000;

/** Outermost first. @param {any} app @returns {any[]} */
function instancesOf(app) {
  const vnodes = listOf([app._container?._vnode]);
  for (const vnode of vnodes) {
    const inner = vnode?.component?.subTree ?? vnode?.suspense?.activeBranch ?? vnode?.children;
    if (vnodes.length < MOST_VNODES) for (const one of Array.isArray(inner) ? inner : [inner]) if (one?.__v_isVNode) vnodes.push(one);
  }
  return vnodes.flatMap((vnode) => vnode?.component ?? []);
}

/** @param {any} instance @returns {string} */
function vueName({ type }) {
  return type.name || type.__name || fileStem(type.__file ?? "");
}

/** @param {any} instance */
function ownVueState(instance) {
  // `<script setup>` exposes its imports too: stores, which are listed by themselves, and components.
  const isOwn = (/** @type {any} */ value) => !isObject(value) || !("$id" in value || "render" in value || "setup" in value);
  const entries = listOf([instance.setupState, instance.data]).flatMap((part) => Object.entries(part ?? {}));
  return { state: Object.fromEntries(entries.filter(([, value]) => isOwn(value))), props: instance.props };
}

/** @param {any} element @returns {ComponentInfo | null} */
function vueInfo(element) {
  let instance = element.__vueParentComponent;
  const holds = (/** @type {any} */ one) => outermostElements(one.subTree).some((outer) => outer.contains(element));
  for (let holder = element; holder && !instance; holder = holder.parentElement) {
    if (holder.__vue_app__) instance = instancesOf(holder.__vue_app__).findLast(holds);
  }
  if (!isObject(instance?.type)) return null;
  const components = listOf();
  for (let at = instance; at; at = at.parent) components.push(vueName(at));
  // Slot content is written in the component that passes it.
  const author = element.__vnode?.ctx ?? instance;
  const file = author.type.__file;
  return { components: components.filter(Boolean), declared: file && { file }, own: () => ownVueState(author) };
}

/** A fragment's are read off the DOM, since an update leaves its static nodes without theirs. @param {any} vnode @returns {Element[]} */
function outermostElements(vnode) {
  const inner = vnode.component?.subTree ?? vnode.suspense?.activeBranch;
  if (inner) return outermostElements(inner);
  if (vnode.type?.__isTeleport) return listOf(vnode.children).flatMap(outermostElements);
  const nodes = listOf([vnode.el]);
  while (vnode.anchor && nodes.at(-1) && nodes.at(-1) !== vnode.anchor) nodes.push(nodes.at(-1).nextSibling);
  return nodes.filter((node) => node instanceof Element);
}

/** @param {any[]} apps @param {string} name */
function vueElementsOf(apps, name) {
  return apps.flatMap(instancesOf).flatMap((instance) => (vueName(instance) === name ? outermostElements(instance.subTree) : []));
}
