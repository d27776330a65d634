// What the specialised tools need of a page: steady captures, paging through lists, and its test ids.

const api = {
  steady,
  noteScrolls,
  release,
  beginPaging,
  turnPage,
  testids,
  /** @param {Element} element */
  conceal: (element) => overrule(element, { opacity: 0 }),
  density: () => devicePixelRatio,
};
