// What IndexedDB can hold, as JSON and back. Anything but a string, a boolean or null becomes `[kind, content]`.

class Uncopyable extends Error {}

/** @param {Uint8Array} bytes */
function bytesAsText(bytes) {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

/** @param {string} text */
function bytesFrom(text) {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** @param {any} value @param {object[]} holders @returns {Promise<any>} */
async function encoded(value, holders = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value !== "object") return [typeof value, String(value)];
  if (holders.includes(value)) throw new Uncopyable();
  const each = (/** @type {Iterable<any>} */ items) => Promise.all(Array.from(items, (item) => encoded(item, [...holders, value])));
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === "Array" || kind === "Set" || kind === "Map") return [kind, await each(value)];
  if (kind === "Object") return [kind, await each(Object.entries(value))];
  if (kind === "Date") return [kind, String(value.getTime())];
  if (kind === "RegExp") return [kind, value.source, value.flags];
  if (kind === "ArrayBuffer") return [kind, bytesAsText(new Uint8Array(value))];
  if (ArrayBuffer.isView(value)) return ["view", bytesAsText(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), kind];
  if (value instanceof Blob) return [kind, bytesAsText(new Uint8Array(await value.arrayBuffer())), value.type, value instanceof File && value.name];
  throw new Uncopyable(); // Such as a CryptoKey, which is made to stay where it is.
}

/** @type {Record<string, (content: any, ...more: any[]) => any>} */
const DECODERS = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  Array: (items) => items.map(decoded),
  Set: (items) => new Set(items.map(decoded)),
  Map: (entries) => new Map(entries.map(decoded)),
  Object: (entries) => Object.fromEntries(entries.map(decoded)),
  Date: (time) => new Date(Number(time)),
  RegExp: (source, flags) => new RegExp(source, flags),
  ArrayBuffer: (text) => bytesFrom(text).buffer,
  view: (text, kind) => new (Reflect.get(globalThis, kind))(bytesFrom(text).buffer),
  Blob: (text, type) => new Blob([bytesFrom(text)], { type }),
  File: (text, type, name) => new File([bytesFrom(text)], name, { type }),
};

/** @param {any} value @returns {any} */
function decoded(value) {
  return Array.isArray(value) ? DECODERS[value[0]](value[1], ...value.slice(2)) : value;
}
