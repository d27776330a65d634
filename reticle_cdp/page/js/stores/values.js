// Copies any value as bounded JSON, follows a path into a value, and compares two values.

/** @type {Limits} */
const WHOLE = { depth: 24, items: 20_000, keys: 20_000, text: 200_000, characters: 200_000 };
const MOST_KEYS_LISTED = 30;
const MOST_DIFFS = 10;
const MOST_COMPARED = 5000;

/** For each truncated copy, the size of its original. @type {WeakMap<object, number>} */
const fullSizes = new WeakMap();

/** @param {any} value */
function unwrapped(value) {
  return isObject(value) && "__v_isRef" in value ? value.value : value;
}

/** A placeholder name for an object that is not data, such as a DOM node; otherwise null. @param {any} value */
function opaqueName(value) {
  if (value instanceof Node) return value.nodeName.toLowerCase();
  if ("$$typeof" in value) return "ReactElement";
  const kinds = [EventTarget, Event, Promise, WeakMap, WeakSet, WeakRef, Blob, ArrayBuffer, DataView];
  return listOf(kinds).some((kind) => value instanceof kind) ? Object.prototype.toString.call(value).slice(8, -1) : null;
}

/** The plain value, array or object that an exotic one amounts to, one level deep. @param {any} value @returns {any} */
function plain(value) {
  value = unwrapped(value);
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "symbol" || value instanceof RegExp || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (!isObject(value) || Array.isArray(value)) return value;
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return listOf(value.keys()).some(isObject) ? [...value] : Object.fromEntries(value);
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  // Prototype.js gives dates a `toJSON` that adds quotes, which our `stringify` ignores.
  if (Object.prototype.toString.call(value) === "[object Date]") return JSON.parse(JSON.stringify(value));
  return hasMethods(value, "toJSON") ? value.toJSON() : value;
}

/** @param {unknown} value @returns {boolean} */
function isList(value) {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/**
 * `cut` says that the copy is not the whole value. Functions are left out, as JSON leaves them.
 * @param {unknown} top @param {Limits} limits
 */
function snapshot(top, limits) {
  let [room, cut] = [limits.characters, false];
  const ancestors = new Set();
  const placeholder = (/** @type {string} */ what) => ((cut = true), (room -= what.length), `[${what}]`);

  /** @param {() => unknown} read @param {number} depth @returns {unknown} */
  function copy(read, depth) {
    let given;
    try {
      given = unwrapped(read());
      if (ancestors.has(given)) return "[Circular]";
    } catch {
      return placeholder("Unreadable");
    }
    if (isObject(given)) ancestors.add(given);
    const copied = attempt(() => [copyOf(given, depth)]) ?? [placeholder("Unreadable")];
    ancestors.delete(given);
    return copied[0];
  }

  /** @param {any} given @param {number} depth */
  function copyOf(given, depth) {
    const opaque = isObject(given) && opaqueName(given);
    if (opaque) return placeholder(opaque);
    const value = plain(given);
    room -= 4;
    if (typeof value === "string") {
      if (limits.hidden?.has(value)) return config.redacted;
      room -= Math.min(value.length, limits.text);
      return value.length > limits.text ? ((cut = true), value.slice(0, limits.text) + "…") : value;
    }
    if (!isObject(value)) return typeof value === "function" ? undefined : value;
    const keys = isList(value) ? null : Object.keys(value);
    const size = (keys ?? value).length;
    if (size && depth >= limits.depth) return placeholder(`${keys ? "Object" : "Array"}(${size})`);
    const entries = listOf();
    let taken = 0;
    for (; taken < Math.min(size, keys ? limits.keys : limits.items) && room > 0; taken++) {
      const key = keys ? keys[taken] : taken;
      room -= keys ? keys[taken].length + 4 : 0;
      entries.push([key, copy(() => value[key], depth + 1)]);
    }
    if (taken < size) entries.push(["…", placeholder(`${size - taken} more`)]);
    const copied = keys ? Object.fromEntries(entries.filter(([, item]) => item !== undefined)) : entries.map(([, item]) => item ?? null);
    if (taken < size) fullSizes.set(copied, size);
    return copied;
  }

  const value = copy(() => top, 0);
  return { value: value === undefined && typeof top === "function" ? placeholder("Function") : value, cut, overflowed: room <= 0 };
}

/** @param {any} given @param {string} key */
function child(given, key) {
  const collection = unwrapped(given);
  if ((collection instanceof Map || collection instanceof Set) && (key === "length" || key === "size") && !collection.has(key)) return collection.size;
  if (isObject(collection) && opaqueName(collection)) throw new TypeError("no data");
  const holder = plain(collection);
  if (typeof holder === "string") return key === "length" ? [...holder].length : undefined;
  if (isList(holder)) return /^(\d+|length)$/.test(key) ? holder[key] : undefined;
  return isObject(holder) && (Object.hasOwn(holder, key) || (key in holder && !(key in Object.prototype))) ? holder[key] : undefined;
}

/** @param {unknown} holder */
function keysOf(holder) {
  const value = attempt(() => plain(holder));
  if (isList(value)) return ["length"];
  const keys = isObject(value) ? Object.keys(value).slice(0, 4 * MOST_KEYS_LISTED) : [];
  return listOf(keys).filter((key) => attempt(() => typeof value[key]) !== "function").slice(0, MOST_KEYS_LISTED).map((key) => key.slice(0, 80));
}

/**
 * Follows a dotted path. A key may itself hold dots. Throws if a getter on the way does.
 * @param {unknown} state @param {string} path @returns {{fit: number, value: unknown}} If the path ends early, `value` is the last one reached.
 */
function followPath(state, path) {
  const keys = path.match(/[^.[\]]+/g) ?? [];
  let value = state;
  for (let at = 0, width = 1; at < keys.length; ) {
    const next = unwrapped(child(value, keys.slice(at, at + width).join(".")));
    if (next !== undefined) [value, at, width] = [next, at + width, 1];
    else if (at + ++width > keys.length || width > 8) return { fit: at || (isObject(value) && Object.hasOwn(value, keys[0] ?? "")) ? 1 : 0, value };
  }
  return { fit: 2, value };
}

/** What the person has typed into password fields, which a store may hold under any name. */
function typedPasswords() {
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input"));
  // The main bundle cancels this on a field that was a password field before it was revealed.
  const wasSecret = (/** @type {Element} */ field) => !field.dispatchEvent(new Event("reticle-cdp-is-password", { cancelable: true, composed: true }));
  return listOf(fields).filter((field) => field.value && (field.type === "password" || wasSecret(field))).map((field) => field.value);
}

/** Where a copy was cut short, nothing is known beyond the cut. @param {object} was @param {object} now */
function comparableKeys(was, now) {
  const [earlier, later] = listOf([was, now]).map((one) => new Set(Object.keys(one).slice(0, fullSizes.has(one) ? -1 : undefined)));
  return listOf(new Set([...earlier, ...later])).filter((key) => (earlier.has(key) || !fullSizes.has(was)) && (later.has(key) || !fullSizes.has(now)));
}

/**
 * The first few places at which two states differ. Shared parts are skipped, so an immutable store costs little.
 * @param {unknown} before @param {unknown} after @param {Set<string>} hidden
 */
function differences(before, after, hidden) {
  /** @type {{path: string, from: unknown, to: unknown}[]} */
  const found = [];
  const brief = (/** @type {unknown} */ value) => snapshot(value, { depth: 1, items: 3, keys: 4, text: 80, characters: 160, hidden }).value ?? null;
  const lengthOf = (/** @type {any} */ list) => fullSizes.get(list) ?? list.length;
  /** @type {[string[], unknown, unknown][]} */
  const queue = [[[], before, after]];
  for (const [path, earlier, later] of queue) {
    if (found.length >= MOST_DIFFS) break;
    const [was, now] = listOf([earlier, later]).map((value) => (typeof value === "function" ? undefined : plain(value)));
    if (was === now) continue;
    if (!isObject(was) || !isObject(now) || isList(was) !== isList(now) || opaqueName(was) || opaqueName(now)) {
      found.push({ path: path.join("."), from: brief(was), to: brief(now) });
    } else if (isList(was) && lengthOf(was) !== lengthOf(now)) {
      found.push({ path: [...path, "length"].join("."), from: lengthOf(was), to: lengthOf(now) });
    } else if (path.length < WHOLE.depth) {
      for (const key of comparableKeys(was, now)) {
        if (queue.length < MOST_COMPARED) attempt(() => was[key] !== now[key] && queue.push([[...path, key], was[key], now[key]]));
      }
    }
  }
  return found;
}
