// Reads an origin's IndexedDB in one context, and fills it in another.

/**
 * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} SavedIndex
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: SavedIndex[], records: any[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 */

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A record that cannot be copied is left out. @param {IDBObjectStore} store @returns {Promise<SavedStore>} */
async function readStore(store) {
  const indexes = [...store.indexNames].map((name) => store.index(name)).map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = [];
  for (const [at, key] of keys.entries()) {
    try {
      records.push(await encoded([key, values[at]]));
    } catch (error) {
      if (!(error instanceof Uncopyable)) throw error;
    }
  }
  return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {string} name @returns {Promise<SavedDatabase>} */
async function readDatabase(name) {
  const database = await resultOf(indexedDB.open(name));
  try {
    const stores = [...database.objectStoreNames].map((store) => readStore(database.transaction(store).objectStore(store)));
    return { name, version: database.version, stores: await Promise.all(stores) };
  } finally {
    database.close();
  }
}

/** The app's own `open` queues behind this one, and so finds the database whole. @param {SavedDatabase} saved */
function restoreDatabase(saved) {
  const opening = indexedDB.open(saved.name, saved.version);
  opening.onsuccess = () => opening.result.close();
  opening.onupgradeneeded = () => {
    for (const { name, keyPath, autoIncrement, indexes, records } of saved.stores) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of records.map(decoded)) store.put(value, keyPath === null ? key : undefined);
    }
  };
}

const api = {
  /** Empty if there is no database, and null if they cannot be read or are too large. @param {number} most */
  async read(most) {
    try {
      const saved = await Promise.all((await indexedDB.databases()).map(({ name }) => readDatabase(name ?? "")));
      const text = saved.length ? JSON.stringify(saved) : "";
      return text.length > most ? null : text;
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      return error.name === "SecurityError" ? "" : null; // A sandboxed frame may have no storage at all.
    }
  },
  /** @param {string} origin @param {string} text */
  restore(origin, text) {
    if (location.origin === origin) JSON.parse(text).forEach(restoreDatabase);
  },
};
