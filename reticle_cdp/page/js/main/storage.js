// Web storage: what it holds, and what an action changed in it.

const MOST_STORAGE_CHANGES = 10;
const MOST_CHANGE_CHARACTERS = 200;

/** @type {Record<string, Record<string, string>> | null} */
let storageBefore = null;

/** @param {string} area "local" or "session". @returns {Record<string, string> | null} Null where the page may not use it. */
function readStorage(area) {
  try {
    /** @type {Storage} */
    const storage = page[area + "Storage"];
    const keys = listOf();
    for (let index = 0; index < storage.length; index++) keys.push(storage.key(index) ?? "");
    return Object.fromEntries(keys.map((key) => [key, storage.getItem(key) ?? ""]));
  } catch (error) {
    if (interfaceOf(error) === "DOMException") return null;
    throw error;
  }
}

/** @param {string} area @param {string} key */
function readStorageKey(area, key) {
  const items = readStorage(area);
  return items && { value: Object.hasOwn(items, key) ? items[key] : null };
}

function rememberStorage() {
  storageBefore = { local: readStorage("local") ?? {}, session: readStorage("session") ?? {} };
}

function storageChanges() {
  const changes = listOf();
  for (const [area, before] of Object.entries(storageBefore ?? {})) {
    const [was, now] = listOf([before, readStorage(area) ?? {}]).map((items) => new Map(Object.entries(items)));
    for (const key of new Set([...was.keys(), ...now.keys()])) {
      if (was.get(key) === now.get(key)) continue;
      const [from, to] = listOf([was, now]).map((items) => items.get(key)?.slice(0, MOST_CHANGE_CHARACTERS) ?? null);
      changes.push({ area, key: key.slice(0, MOST_CHANGE_CHARACTERS), from, to });
    }
  }
  return changes.slice(0, MOST_STORAGE_CHANGES);
}

features.push({ api: { readStorage, readStorageKey } });
