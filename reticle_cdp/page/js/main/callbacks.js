// Work whose result comes back as an event on something else: a scroll, a preloaded image, a new socket or worker.

/**
 * @param {string} name
 * @param {(instance: any) => void} after
 */
function observeConstruction(name, after) {
  const original = page[name];
  replaceWithProxy(page, name, {
    construct(target, args, newTarget) {
      const instance = constructWith(target, args, newTarget === proxy ? target : newTarget);
      after(instance);
      return instance;
    },
  });
  const proxy = page[name];
  // So that `instance.constructor === WebSocket` still holds.
  if (original?.prototype.constructor !== original) return;
  original.prototype.constructor = proxy;
  undoSteps.push(() => (original.prototype.constructor = original));
}

/** An image made in script is loaded for its event, not for show. @param {HTMLImageElement} image */
function followPreload(image) {
  const cause = currentCause();
  if (!isLatestAction(cause)) return;
  const entry = followTarget(image, ["load", "error"], "task", cause);
  postTask(() => (image.complete || image.isConnected) && release(entry));
}

features.push({
  install() {
    for (const owner of [page, Element.prototype]) {
      for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) {
        observeCalls(owner, name, () => holdForFrames(currentCause()));
      }
    }
    observeConstruction("Image", followPreload);
    for (const name of ["WebSocket", "Worker", "SharedWorker"]) observeConstruction(name, noteEscape);
  },
});
