// An element's computed style, box and attributes, for claims about how it looks.

const MOST_LOOKS = 200;
const LONGEST_ATTRIBUTE = 10_000;

answerers.looks = ({ query, state, style, attrs, colours }, scope, explain) => {
  const unknown = style.find((/** @type {string} */ name) => !CSS.supports(name, "inherit"));
  if (unknown !== undefined) throw new Invalid(`${quote(unknown)} is not a CSS property`);
  /** @type {Set<string>} */
  const values = new Set(colours);
  /** @param {Element} element */
  const looksOf = (element) => {
    if (attrs.some((/** @type {string} */ name) => name.toLowerCase() === "value") && isSecret(element)) {
      throw new Invalid("a secret field's value is never read out; check it with an element query's `value`");
    }
    const computed = style.map((/** @type {string} */ name) => styleOf(element).getPropertyValue(name).trim());
    for (const value of computed) values.add(value);
    const { x, y, width, height } = element.getBoundingClientRect();
    return { style: computed, box: { x, y, width, height }, attrs: attrs.map((/** @type {string} */ name) => element.getAttribute(name)?.toWellFormed() ?? null) };
  };
  const { pool } = poolFor(query, state, scope);
  const asked = query.nth === undefined ? pool.filter((element) => isInState(element, state)) : pool.slice(0, query.nth + 1);
  const looks = asked.slice(0, MOST_LOOKS).map(looksOf);
  const cut = asked.length > MOST_LOOKS || looks.some((one) => one.attrs.some((/** @type {string | null} */ value) => (value?.length ?? 0) > LONGEST_ATTRIBUTE));
  const rgba = Object.fromEntries([...values].map((value) => [value, rgbaOf(value)]).filter(([, colour]) => colour));
  const isStale = (/** @type {Element} */ one) => isField(one) && one.value !== (one.getAttribute("value") ?? "");
  const stale = attrs.includes("value") && asked.some(isStale) && { caveat: "the field holds other than its `value` attribute says; give `value` in the query" };
  return { ...answerElement({ query, state }, scope, explain), ...stale, looks: cut ? [] : looks, rgba, cut };
};
