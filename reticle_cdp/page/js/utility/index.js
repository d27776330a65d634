// Page-side helpers for reticle_screenshot, reticle_scroll_to and reticle_capabilities.

const api = {
  stabilise,
  saveScroll,
  restore,
  pickList,
  scrollList,
  wheelPlace,
  testids,
  pickPageList: () => pickList(null),
  /** @param {Element} element */
  hide: (element) => overrideStyle(element, { opacity: 0 }),
};
