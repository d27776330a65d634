// Finds where to rest the pointer for a control that a style sheet shows only on hover, such as a row's delete button.

const HOVER = /(?<!\\):hover/g;

/** The selectors of the rules that show something on hover, each without its `:hover`. @param {CSSRuleList} rules @returns {string[]} */
function revealingSelectors(rules, outer = "") {
  return [...rules].flatMap((rule) => {
    const selector = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("&", `:is(${outer})`) : outer;
    const { style, cssRules } = /** @type {CSSStyleRule} */ (rule);
    const plain = selector.replace(HOVER, ":is(*)");
    const reveals = plain !== selector && style && [style.visibility, style.display].some((value) => value && !/^(hidden|none)$/.test(value));
    return [...(reveals ? [plain] : []), ...(cssRules ? revealingSelectors(cssRules, selector) : [])];
  });
}

/** @param {Element} element */
function hoverPointOf(element) {
  if (sightOf(element) !== HIDDEN) return null;
  const selectors = [...document.styleSheets].flatMap((sheet) => {
    try {
      return revealingSelectors(sheet.cssRules);
    } catch {
      return []; // A sheet from another origin cannot be read.
    }
  });
  const revealed = flatClosest(element, (one) => sightOf(one) === HIDDEN && selectors.some((selector) => is(one, selector)));
  const holder = revealed && flatClosest(revealed, isVisible);
  return (holder && holder !== document.body && reachByScrolling(holder).point) || null;
}

api.hoverPoint = onElement(hoverPointOf);
api.hiddenMatches = inFrame((/** @type {Query} */ query) => {
  const { elements } = matchQuery(query, setting.scopes[0], true, true);
  return { ids: elements.some(isVisible) ? [] : elements.slice(0, (query.nth ?? 0) + 2).map(idOf) };
});
