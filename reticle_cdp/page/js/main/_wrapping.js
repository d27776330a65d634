// Wraps the browser's functions so that the app cannot tell, and cannot be hurt by a fault of ours.

/** @param {any} other A window. @returns {any} Our api there, if this frame may reach it. */
function trackerOf(other) {
  try {
    return other[HOME];
  } catch {
    return undefined;
  }
}

/** What each wrapper stands for. Frames share it, as apps borrow `toString` from a frame. @type {WeakMap<object, Function>} */
const originals = trackerOf(page.parent)?.originals ?? new WeakMap();
/** The wrappers of this window's own functions, by name. @type {Map<string, Function>} */
const windowWrappers = new Map();
/** The constructors as they were before the app could put its own in their place. @type {Map<string, Function>} */
const wrappedConstructors = new Map();

/**
 * A proxy keeps the function's name, length and members.
 * @param {any} owner
 * @param {string | symbol} name
 * @param {ProxyHandler<any>} traps
 * @param {"value" | "get" | "set"} part
 */
function replaceWithProxy(owner, name, traps, part = "value") {
  const read = () => (part === "value" ? owner[name] : describeProperty(owner, name)?.[part]);
  const write = (/** @type {Function} */ value) =>
    part === "value" ? Reflect.set(owner, name, value) : Object.defineProperty(owner, /** @type {string} */ (name), { [part]: value });
  const original = owner && read();
  if (typeof original !== "function") return;
  const proxy = new Proxy(original, Object.setPrototypeOf(traps, null));
  originals.set(proxy, originals.get(original) ?? original);
  if (write(proxy)) undoSteps.push(() => read() === proxy && write(original));
  if (owner === page && part === "value") windowWrappers.set(/** @type {string} */ (name), proxy);
}

/**
 * `around` calls the original once. Whatever it throws of its own, the app gets what the original gave.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} around
 */
function wrap(owner, name, around) {
  replaceWithProxy(owner, name, {
    apply(original, self, args) {
      // Libraries take a clean `fetch` from a frame, bind it to their window and remove the frame. Its tracker has
      // stopped by then, and the work is that window's anyway.
      if (owner === page && self && self !== page && self.window === self) return applyTo(trackerOf(self)?.windowWrappers.get(name) ?? original, self, args);
      if (page.closed === true) return applyTo(original, self, args);
      let called = false;
      let returned = false;
      /** @type {unknown} */
      let result;
      /** @this {unknown} @param {any[]} given */
      function call(...given) {
        called = true;
        result = applyTo(original, this, given);
        returned = true;
        return result;
      }
      try {
        return around(call, self, args);
      } catch (error) {
        if (called && !returned) throw error;
        noteOwnError(error);
        return called ? result : applyTo(original, self, args);
      }
    },
  });
}

/**
 * Calls `after` whenever the method, getter or setter has returned.
 * @param {any} owner
 * @param {string | symbol} name
 * @param {(result: any, self: any, args: any[]) => void} after
 * @param {"value" | "get" | "set"} [part]
 */
function observeCalls(owner, name, after, part) {
  const observe = guarded(after);
  /** @param {Function} original @param {any} self @param {any[]} args */
  function apply(original, self, args) {
    const result = applyTo(original, self, args);
    observe(result, self ?? page, args);
    return result;
  }
  replaceWithProxy(owner, name, { apply }, part);
}

/**
 * @param {string} name
 * @param {(instance: any) => void} after
 */
function observeConstruction(name, after) {
  const original = page[name];
  wrappedConstructors.set(name, original);
  replaceWithProxy(page, name, {
    construct(target, args, newTarget) {
      const instance = constructWith(target, args, newTarget === proxy ? target : newTarget);
      guarded(after)(instance);
      return instance;
    },
  });
  const proxy = page[name];
  // So that `instance.constructor === WebSocket` still holds.
  if (!original || original.prototype?.constructor !== original) return;
  original.prototype.constructor = proxy;
  undoSteps.push(() => (original.prototype.constructor = original));
}

/**
 * Calls `after` when the app first sets a global.
 * @param {string} name
 * @param {(value: any) => void} after
 */
function observeAssignment(name, after) {
  if (name in page) return;
  const set = (/** @type {unknown} */ value) => {
    Object.defineProperty(page, name, { value, configurable: true, writable: true, enumerable: true });
    guarded(after)(value);
  };
  Object.defineProperty(page, name, { configurable: true, set });
  undoSteps.push(() => describeProperty(page, name)?.set === set && delete page[name]);
}

features.push({
  install() {
    // A proxy's own text lacks the name, by which Sentry and others know a native function.
    const functions = Object.getPrototypeOf(report);
    replaceWithProxy(functions, "toString", { apply: (toString, self, args) => applyTo(toString, originals.get(self) ?? self, args) });
  },
  api: { builtins, originals, windowWrappers },
});
