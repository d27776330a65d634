// Finds the elements that a query names, and the near misses when there are none.

const MANY_CANDIDATES = 300;
const LISTED_BY_TEXT = wordSet("row listitem alert status log");
const NAME_SOURCES = "[aria-label], [aria-labelledby], [title], [alt], [label], input, select, textarea, slot, use";
const NAMEABLE = `${FOCUSABLE}, [role], [aria-label], [aria-labelledby], [title], [alt], h1, h2, h3, h4, h5, h6,
  td, th, option, fieldset, table, svg, output, progress, meter`;

/** @typedef {{elements: Element[], exact: boolean}} Matches `exact`: they match without folding. */

/** @param {Query} query @param {Scope} scope @param {boolean} withHiddenText @returns {Matches} */
function matchQuery(query, scope, withHiddenText, withUnexposed = false, least = VISIBLE) {
  // A look prints plain text as if that were its role.
  if (query.role === "text") query = { ...query, role: undefined, name: undefined, text: query.text ?? query.name };
  const roots = scopeElements(scope);
  const role = query.role === undefined ? undefined : canonicalRole(query.role);
  const selector = selectorFor(query, role);
  let elements;
  if (query.self && roots) {
    const allowed = selector === null ? null : new Set(selectAll(selector));
    elements = roots.filter((element) => allowed?.has(element) ?? true);
  } else if (selector !== null || query.text === undefined) {
    const bare = selector === null && query.value === undefined;
    elements = bare && roots ? roots : inside(roots, selectAll(selector ?? "*"));
  }
  if (query.component !== undefined) elements = ofComponent(query, elements, roots);
  if (elements && query.name !== undefined && elements.length > MANY_CANDIDATES) elements = possiblyNamed(elements, query.name);
  if (role) elements = elements?.filter((element) => roleOf(element) === role && (withUnexposed || isExposed(element)));
  if (query.testid !== undefined) elements = elements?.filter((element) => element.getAttribute("data-testid") === query.testid);
  if (query.text !== undefined) elements = holdersOfText(elements, roots, query.text, withHiddenText, least);
  if (query.value !== undefined) elements = elements?.filter((element) => hasValue(element, String(query.value)));
  const matches = matchWholeFields(elements ?? [], query);
  if (matches.elements.length || !query.name?.trim() || !/^(row|listitem)$/.test(role ?? "")) return matches;
  // People name a row by its first cell, though its own name is all of its text, or nothing.
  const holders = holdersOfText(elements ?? [], roots, query.name, withHiddenText, least).filter((holder) => holdsWhole(holder, query.name ?? ""));
  return { elements: matchWholeFields(holders, { ...query, name: undefined }).elements, exact: false };
}

/** @param {Query} query @param {string | undefined} role */
function selectorFor(query, role) {
  if (query.css !== undefined) return query.css;
  if (query.testid !== undefined) return `[data-testid="${CSS.escape(query.testid)}"]`;
  if (role !== undefined) return selectorForRole(role);
  if (query.placeholder !== undefined) return "[placeholder], [aria-placeholder]";
  if (query.alt !== undefined) return "[alt]";
  if (query.label !== undefined) return "input, select, textarea, button, output, meter, progress, [aria-label], [aria-labelledby]" + once(orCustomElements);
  return query.name === undefined ? null : NAMEABLE + once(orCustomElements);
}

/** @param {Element[] | null} roots @param {Element[]} elements */
function inside(roots, elements) {
  if (!roots) return elements;
  const scopes = new Set(roots);
  return scopes.size ? elements.filter((element) => flatClosest(flatParent(element), (holder) => scopes.has(holder))) : [];
}

/** Folded, and with no spaces. @param {string} text */
function lettersOf(text) {
  return (/[^ -~]/.test(text) ? fold(text) : text.toLowerCase()).replaceAll(" ", "");
}

/** A cheap test that spares computing thousands of names. @param {Element[]} elements @param {string} name */
function possiblyNamed(elements, name) {
  const [letters, labels, sources] = [lettersOf(name), once(indexLabels), NAME_SOURCES + once(orCustomElements)];
  return elements.filter((element) => {
    if (is(element, sources)) {
      const stated = !element.hasAttribute("aria-labelledby") && element.getAttribute("aria-label")?.trim();
      return !stated || lettersOf(stated) === letters;
    }
    const text = lettersOf(element.textContent ?? "");
    let matched = 0;
    for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) === letters.charCodeAt(matched)) matched++;
    // Hidden text may be no part of the name, and generated content may supply the rest of it.
    if (matched === letters.length || letters.includes(text) || labels.has(element) || shadowOf(element)) return true;
    const first = element.firstElementChild;
    for (let child = first; child; child = child.nextElementSibling) if (shadowOf(child)) return true;
    return Boolean(first && element.querySelector(sources));
  });
}

/** @param {Element[] | undefined} candidates @param {Element[] | null} roots @param {string} text @param {boolean} withHidden @param {number} least */
function holdersOfText(candidates, roots, text, withHidden, least) {
  const allowed = candidates && new Set(candidates);
  /** @param {Element[]} hits */
  const holders = (hits) => hits.flatMap((hit) => (allowed ? (flatClosest(hit, (holder) => allowed.has(holder)) ?? []) : hit));
  const found = new Set(holders(searchText(roots, text, { least })));
  if (withHidden) {
    for (const holder of holders(searchText(roots, text, { withHidden }))) if (!isVisible(holder)) found.add(holder);
  }
  for (const holder of [...found]) {
    for (let outer = flatParent(holder); outer; outer = flatParent(outer)) found.delete(outer);
  }
  return [...found];
}

/** @param {Element} element @param {string} value */
function hasValue(element, value) {
  if (element instanceof HTMLSelectElement && shownValue(element) === value) return true;
  return (valueOf(element) ?? (is(element, "input, option, button") ? element.getAttribute("value") : null)) === value;
}

/** @type {Record<"name" | "label" | "placeholder" | "alt", (element: Element, query: Query) => string[]>} */
const WHOLE_FIELDS = {
  // Chromium names none of these by its text, but a look lists them so, and people copy that.
  name: (element, { role }) => [nameOf(element), ...(role && LISTED_BY_TEXT.has(roleOf(element)) ? [captionOf(element)] : [])],
  label: labelTexts,
  placeholder: (element) => [element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? []].flat(),
  alt: (element) => [element.getAttribute("alt") ?? []].flat(),
};

/** @param {Element} element */
function takesInput(element) {
  return is(element, "input, select, textarea, [role=combobox], [role=textbox]");
}

/** Folded, and without the star of a required field or the colon after a label. @param {string} name */
function unstarred(name) {
  return fold(name).replace(/^\* ?(?=.)|(?<=.) ?[*:]$/g, "");
}

/** @param {Element[]} candidates @param {Query} query @returns {Matches} */
function matchWholeFields(candidates, query) {
  const fields = Object.entries(WHOLE_FIELDS).flatMap(([key, read]) => {
    const wanted = query[/** @type {keyof typeof WHOLE_FIELDS} */ (key)];
    return wanted === undefined ? [] : [{ read, exact: tidy(wanted), folded: fold(wanted) }];
  });
  if (!fields.length) return { elements: candidates, exact: true };
  const loose = candidates.filter((element) => fields.every(({ read, folded }) => read(element, query).some((text) => fold(text) === folded || (takesInput(element) && unstarred(text) === folded))));
  const strict = loose.filter((element) => fields.every(({ read, exact }) => read(element, query).some((text) => tidy(text) === exact)));
  // An exact match that nobody can see does not outrank a loose one that is on the screen.
  const exact = strict.length === loose.length || strict.some(isVisible) || (strict.length > 0 && !loose.some(isVisible));
  return { elements: exact ? strict : loose, exact };
}

/** Those that are easiest to see. @param {Element[]} elements */
function mostVisible(elements) {
  const best = elements.reduce((sight, element) => Math.max(sight, sightOf(element)), HIDDEN);
  return { sight: best, elements: elements.filter((element) => sightOf(element) === best) };
}

/** @param {string} text */
function letterPairs(text) {
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2)));
}

/** From 0 to 1. @param {string} text @param {string} wanted */
function likeness(text, wanted) {
  if (!text || !wanted) return 0;
  const ratio = Math.min(text.length, wanted.length) / Math.max(text.length, wanted.length);
  if (text.includes(wanted) || (text.length > 2 && wanted.includes(text))) return 0.6 + 0.4 * ratio;
  const [ours, theirs] = [letterPairs(text), letterPairs(wanted)];
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size || 1);
}

/** Elements that the query may have meant, best first. @param {Query} query */
function nearMisses(query) {
  const wanted = fold(query.name ?? query.label ?? query.placeholder ?? query.alt ?? query.text ?? query.testid ?? "");
  if (!wanted) return [];
  const pool = selectAll(query.testid === undefined ? NAMEABLE + ", p, li, label" : "[data-testid]");
  /** @param {Element} element */
  const texts = (element) => {
    if (query.testid !== undefined) return [element.getAttribute("data-testid") ?? ""];
    const own = element.childElementCount < 4 && !isField(element) && !isEditable(element) ? (element.textContent ?? "") : "";
    const named = pool.length <= MANY_CANDIDATES || !own ? nameOf(element) : (element.getAttribute("aria-label") ?? "");
    return [named, own.slice(0, 200), element.getAttribute("placeholder") ?? ""];
  };
  const role = query.role && canonicalRole(query.role);
  return pool
    .slice(0, 20_000)
    .map((element) => ({ element, score: Math.max(...texts(element).map((text) => likeness(fold(text), wanted))) }))
    .filter(({ score }) => score >= 0.45)
    .map(({ element, score }) => ({ element, score: score + (roleOf(element) === role ? 0.2 : 0) }))
    .sort((first, second) => second.score - first.score)
    .slice(0, 5)
    .map(({ element }) => element);
}

/** @param {Element} element @param {Query} query */
function mentionMiss(element, query) {
  const caption = query.testid === undefined ? captionOf(element) : element.getAttribute("data-testid");
  const why = !isVisible(element) ? " (hidden)" : isExposed(element) ? "" : " (inert or aria-hidden)";
  return `${clip(roleOf(element), 40)} ${quote(caption ?? "")}${why}`;
}

/** Queries that could name the element, most durable first. @param {Element} element @returns {Query[]} */
function anchorsFor(element) {
  const [role, name] = [roleOf(element), nameOf(element)];
  const text = isField(element) || isEditable(element) ? "" : textOf(element, false, 80);
  const usable = (/** @type {string | null | undefined} */ value) => Boolean(value) && clip(value ?? "", 120) === value;
  const testid = element.getAttribute("data-testid");
  const [label] = labelTexts(element);
  const placeholder = element.getAttribute("placeholder");
  return /** @type {Query[]} */ ([
    usable(testid) && { testid },
    usable(name) && role !== "generic" && role !== "none" && { role, name },
    usable(label) && { label },
    usable(placeholder) && { placeholder },
    usable(text) && { text },
    { css: cssPath(element) },
  ].filter(Boolean));
}

/** @param {Element} element @returns {string} */
function cssPath(element) {
  const [id, field] = [element.getAttribute("id"), element.getAttribute("name")];
  const tag = CSS.escape(element.localName);
  // Frameworks generate ids that hold counters or colons, and these differ on the next load.
  if (id && !/\d{2}|[:«_]r/.test(id)) return `#${CSS.escape(id)}`;
  if (field && is(element, "input, select, textarea, button")) return `${tag}[name="${CSS.escape(field)}"]`;
  const parent = builtIn(element, "parentElement");
  if (!parent || element === document.body) return tag;
  const kin = childElements(parent).filter((child) => child.localName === element.localName);
  return `${cssPath(parent)} > ${tag}${kin.length > 1 ? `:nth-of-type(${kin.indexOf(element) + 1})` : ""}`;
}
