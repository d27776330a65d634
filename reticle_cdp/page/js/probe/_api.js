// What Python calls. The name sorts first, so any file may add to it: `api.shout = onElement((element) => ...)`.
// Elements travel as ids, which Python turns into refs.

/** @type {Record<string, (...args: any[]) => unknown>} */
const api = {};

/**
 * A method that reads this document as one of a tab's frames.
 * @template {any[]} A @param {(...args: A) => object} read
 */
function inFrame(read, forClaim = false) {
  return (/** @type {Setting} */ given, /** @type {A} */ ...args) => {
    freshReading(given, forClaim);
    try {
      return { frames: childFrames(), ...read(...args) };
    } catch (error) {
      if (error instanceof Invalid) return { invalid: error.message, staleScope: error instanceof StaleScope, frames: {} };
      throw error;
    }
  };
}

/**
 * A method on one element. It gives null if the element is gone.
 * @template {any[]} A @param {(element: any, ...args: A) => unknown} use
 */
function onElement(use) {
  return (/** @type {number} */ id, /** @type {A} */ ...args) => {
    freshReading();
    const element = elementOf(id);
    return element && use(element, ...args);
  };
}
