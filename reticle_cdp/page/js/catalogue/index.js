// Asks the browser which of its APIs are asynchronous, so that no list of ours can fall behind it. This runs once a
// browser, in a world of its own, where the app has replaced nothing and sees nothing.

/** @type {any} */
const page = globalThis;

/**
 * WebIDL checks the receiver and the number of arguments before it does anything. A member that returns a promise then
 * rejects, where any other throws.
 * @param {Function} member
 */
function rejects(member) {
  try {
    const result = member.call({});
    if (result instanceof Promise) result.catch(() => {});
    return result instanceof Promise;
  } catch {
    return false;
  }
}

/** WebIDL's members are enumerable, and the language's own are not. @param {object} owner */
function membersOf(owner) {
  return Object.entries(Object.getOwnPropertyDescriptors(owner)).filter(([, { enumerable }]) => enumerable);
}

/** @param {any} owner A prototype, or the window. */
function describeInstances(owner) {
  /** @type {Record<string, string[]>} */
  const found = { promises: [], handlers: [], calls: [], iterators: [] };
  for (const [name, { value, get, set }] of membersOf(owner)) {
    if (set && name.startsWith("on")) found.handlers.push(name);
    else if (value && value === owner[Symbol.asyncIterator]) found.iterators.push(name);
    else if (typeof value === "function" || get) (!set && rejects(value ?? get) ? found.promises : value || set ? found.calls : []).push(name);
  }
  // Any call on a source of events may be what starts them. An element's setters mostly change an attribute, which is
  // seen anyway, so they are left out unless it loads or plays.
  const isSource = owner instanceof HTMLElement || (owner instanceof EventTarget && !(owner instanceof Node) && owner !== page && owner !== Node.prototype);
  const methodsOnly = owner instanceof HTMLElement && !found.promises.length;
  return { ...found, calls: found.calls.filter((name) => isSource && !(methodsOnly && Object.getOwnPropertyDescriptor(owner, name)?.set)) };
}

/** One that takes no arguments cannot be tried without doing its work, so it is assumed to return a promise. @param {any} owner */
function describeStatics(owner) {
  const isAsynchronous = (/** @type {any} */ value) => typeof value === "function" && (!value.length || rejects(value));
  return { promises: membersOf(owner).flatMap(([name, { value }]) => (isAsynchronous(value) ? [name] : [])) };
}

function describePlatform() {
  /** @type {[string, Record<string, string[]>][]} */
  const owners = [["window", describeInstances(page)]];
  for (const name of Object.getOwnPropertyNames(page).filter((name) => /^[A-Z]/.test(name))) {
    const value = page[name];
    // Aliases, such as `Image`, share their interface's prototype.
    if (typeof value === "function" && value.prototype?.constructor.name !== name) continue;
    if (Object(value) === value) owners.push([name, describeStatics(value)]);
    if (value?.prototype) owners.push([`${name}.prototype`, describeInstances(value.prototype)]);
    if (name.endsWith("Observer")) owners.push([`${name}.prototype`, { observers: ["observe"] }]);
  }
  const members = owners.flatMap(([path, kinds]) => Object.entries(kinds).map(([kind, names]) => ({ path: path.split("."), kind, names })));
  return { secure: isSecureContext, members: members.filter(({ names }) => names.length) };
}

const api = { describePlatform };
