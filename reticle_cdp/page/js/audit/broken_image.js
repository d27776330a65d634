// Images that have finished loading and have no picture.

observers["broken-image"] = function* () {
  for (const { element } of once(scene).elements) {
    if (!(element instanceof HTMLImageElement) || !element.complete || element.naturalWidth || !isVisible(element)) continue;
    const { width, height } = boxOf(element);
    const deferred = element.getAttributeNames().some((name) => /^data-.*(src|original|lazy)/.test(name));
    yield [element, { url: clip(element.currentSrc, 2000), deferred, side: Math.max(width, height) }];
  }
};
