// Our own copies of the built-ins, for the bundles that run in the app's world. An app may declare its own `URL` or
// `Set`, or replace `Array.from`, and our scripts must neither break nor run its code. `bundles.py` puts these copies
// in scope under the usual names.

/** @param {string[]} names @returns {Record<string, any>} */
function copyBuiltins(names) {
  /** @type {any} */
  const page = globalThis;
  const STATICS = ["Array", "Date", "JSON", "Math", "Number", "Object", "Reflect", "String", "Symbol"];
  const COLLECTIONS = ["Map", "Set", "WeakMap", "WeakSet"];
  const frame = document.documentElement && isAltered() ? document.documentElement.appendChild(document.createElement("iframe")) : null;
  /** @type {any} */
  const realm = frame?.contentWindow ?? page;
  const { defineProperty, getOwnPropertyDescriptor, ownKeys, apply } = realm.Reflect;
  const tagOf = realm.Object.prototype.toString;
  const dateToJson = realm.Date.prototype.toJSON;

  /** @param {object} owner @param {string} key */
  function describe(owner, key) {
    const descriptor = getOwnPropertyDescriptor(owner, key);
    return descriptor && { __proto__: null, ...descriptor };
  }

  /** Whether the app got here first. A blank frame then lends us the language's own classes. */
  function isAltered() {
    try {
      const isForeign = (/** @type {unknown} */ value) => typeof value === "function" && !/\[native code\]/.test(`${value}`);
      for (const name of [...STATICS, ...COLLECTIONS, "Proxy", "WeakRef"]) {
        if (typeof page[name] !== (name === "JSON" || name === "Math" || name === "Reflect" ? "object" : "function")) return true;
        for (const owner of [page[name], page[name].prototype ?? {}]) {
          for (const key of Reflect.ownKeys(owner)) if (isForeign(Reflect.getOwnPropertyDescriptor(owner, key)?.value)) return true;
        }
      }
      return false;
    } catch {
      return true;
    }
  }

  /** @param {object} from @param {any} to */
  function copyMembers(from, to) {
    for (const key of ownKeys(from)) {
      if (key !== "constructor" && key !== "length") defineProperty(to, key, describe(from, key));
    }
    return to;
  }

  /** A subclass that holds the methods as they are now. @param {any} Base */
  function subclass(Base) {
    class Own extends Base {}
    copyMembers(Base.prototype, Own.prototype);
    return Own;
  }

  /** Old libraries give arrays and dates a `toJSON` that returns JSON text. @this {any} @param {string} key @param {unknown} value */
  function ignoreAddedToJson(key, value) {
    const given = typeof value === "string" ? this[key] : null;
    if (apply(tagOf, given, []) === "[object Date]") return apply(dateToJson, given, []);
    return own.Array.isArray(given) ? given : value;
  }

  /** @type {any} */
  const own = { __proto__: null };
  for (const name of names) own[name] = page[name];
  // MooTools has its own `Event` and `Element`, and many apps a `Node`. An instance still leads to the browser's classes.
  for (let link of [document.createEvent("Event"), document.createElement("input")]) {
    while ((link = realm.Reflect.getPrototypeOf(link))) own[link.constructor.name] = link.constructor;
  }
  for (const name of STATICS) {
    const original = realm[name];
    own[name] = copyMembers(original, typeof original === "function" ? apply(realm.Function.prototype.bind, original, []) : {});
  }
  for (const name of COLLECTIONS) {
    const value = (/** @type {unknown} */ instance) => apply(tagOf, instance, []) === `[object ${name}]`;
    defineProperty((own[name] = subclass(realm[name])), own.Symbol.hasInstance, { __proto__: null, value });
  }
  // A library may have added `get` or `value` to `Object.prototype`, and a descriptor would inherit it.
  own.Object.defineProperty = (/** @type {object} */ owner, /** @type {string} */ key, /** @type {object} */ descriptor) =>
    defineProperty(owner, key, { __proto__: null, ...descriptor });
  own.Reflect.getOwnPropertyDescriptor = describe;
  const { stringify } = realm.JSON;
  own.JSON.stringify = (/** @type {unknown} */ value) => stringify(value, "toJSON" in [] ? ignoreAddedToJson : undefined);
  own.Proxy = realm.Proxy;
  own.WeakRef = realm.WeakRef;
  // An async function's promise is the engine's own, even where a library has replaced `Promise`.
  own.Promise = (async () => {})().constructor;
  const List = subclass(realm.Array);
  own.listOf = (/** @type {Iterable<unknown>} */ items = []) => {
    const list = new List();
    for (const item of items) list[list.length] = item;
    return list;
  };
  frame?.remove();
  return own;
}
