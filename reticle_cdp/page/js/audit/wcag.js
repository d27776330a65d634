// Runs axe-core, which the daemon has loaded into this world.

/** @param {Setting} given */
api.wcag = async (given) => {
  freshReading(given, true);
  const roots = scopeElements(given.scopes[0]);
  const include = roots ?? (given.view ? [document.body].filter(Boolean) : [document]);
  if (!include.length) return [];
  const exclude = [...document.getElementsByTagName(PANEL), ...once(findOverlays).keys()];
  // Each frame is run by itself, and `preload` would fetch style sheets in the app's name.
  const options = { resultTypes: ["violations"], iframes: false, preload: false, elementRef: true };
  const { violations } = await Reflect.get(globalThis, "axe").run({ include, exclude }, options);
  freshReading(given, true);
  return violations.map((/** @type {any} */ { id: rule, impact, help, nodes }) => {
    const [{ element }] = nodes;
    return { rule, impact, help, count: nodes.length, id: idOf(element), what: mention(element), source: stampedSource(element) };
  });
};
