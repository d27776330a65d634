// Turns the value of an expression into bounded JSON. It runs with side effects forbidden, as a getter is the app's code.
// V8 then lets no key be added to an object, so one is given as its `entries`.

const DEEPEST = 8;
const MOST_ITEMS = 200;
let valuesLeft = 2000;
let charactersLeft = 40_000;
let cut = false;

/** @param {string} text */
function bounded(text) {
  const room = charactersLeft > 100 ? charactersLeft : 100;
  charactersLeft -= text.length;
  cut ||= text.length > room;
  return text.length > room ? text.slice(0, room) + "…" : text;
}

/** @param {any} value @param {unknown[]} holders @returns {unknown} */
function describe(value, holders) {
  valuesLeft--;
  if (typeof value === "string") return bounded(value);
  if (typeof value === "number") return value - value === 0 ? value : `${value}`;
  if (typeof value === "boolean") return value;
  if (value === null || value === undefined) return null;
  if (typeof value === "function") return "[function]";
  if (typeof value !== "object") return value.toString();
  if (holders.includes(value)) return "[circular]";
  if (value instanceof Element) return `<${value.localName}${value.id ? ` id="${bounded(value.id)}"` : ""}>`;
  if (value instanceof Node) return value.nodeName;
  if (value instanceof Window) return "[window]";
  if (value instanceof Promise) return "[promise]";
  if (value instanceof Error) return bounded(`${value.name}: ${value.message}`);
  if (value instanceof RegExp) return "[regexp]";
  if (Object.prototype.toString.call(value) === "[object Date]") return value.toJSON();
  if (holders.length >= DEEPEST) return (cut = true) && "…";
  const [within, isList] = [[...holders, value], Symbol.iterator in value];
  const parts = [];
  for (const part of isList ? value : keysOf(value)) {
    if (parts.length >= MOST_ITEMS || valuesLeft <= 0) {
      cut = true;
      break;
    }
    parts.push(isList ? describe(part, within) : [bounded(part), describe(value[part], within)]);
  }
  return isList ? parts : { entries: parts };
}

/** The browser's own objects, such as a rectangle, keep their fields on the prototype. @param {any} value */
function keysOf(value) {
  const own = Object.keys(value);
  return (own.length ? own : Object.keys(Object.getPrototypeOf(value) ?? {})).filter((key) => typeof value[key] !== "function");
}

const api = { value: describe(config, []), cut };
