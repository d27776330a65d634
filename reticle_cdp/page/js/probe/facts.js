// Answers questions about elements and text.

const LONGEST_CONTENT = 10_000;
const MOST_COUNTED = 50;
const IN_ANOTHER_CASE = "only in another case:";

answerers.element = answerElement;
answerers.content = (_question, scope) => answerContent(scopeElements(scope));
answerers.text = (question, scope, explain) => {
  const { contains, visible, ignoreCase, foundAtFirst = true } = question;
  const [roots, options] = [scopeElements(scope), { withHidden: !visible, ignoreCase }];
  const places = searchText(roots, contains, { ...options, limit: foundAtFirst ? MOST_COUNTED : 1 });
  if (places.length) {
    const caveat = caveatOnFound(roots, contains, options, places[0]);
    rememberPlaces(question, places);
    return { found: true, caveat, ...(foundAtFirst && describePlaces(places, contains, !visible, pushedBack(question, places))) };
  }
  const unsure = visible && mayBeUnsure() && searchText(roots, contains, { ignoreCase, limit: 1, least: UNSURE }).length > 0;
  const [caveat, seen] = explain ? [visible ? caveatOnMissing(roots, contains) : "", explainMissingText(roots, contains, ignoreCase)] : ["", ""];
  return { found: false, caveat: caveat || (explain ? caveatOnUndrawn(question) : ""), unsure: Number(unsure), seen, otherCase: fold(seen) === fold(`${IN_ANOTHER_CASE} ${quote(contains)}`) };
};

/** Whether the reading has met anything that is neither shown nor hidden, which spares most pages a second search. */
function mayBeUnsure() {
  return [sightOfText, measureSight].some((measure) => [...(memory.get(measure)?.values() ?? [])].includes(UNSURE));
}

/** How many more elements may yet prove to be in the state, or not to be. @param {Query} query @param {string} state @param {Scope} scope @param {Element[]} pool */
function countUnsure(query, state, scope, pool) {
  if (!/^(visible|hidden|usable|inViewport)$/.test(state) || !mayBeUnsure()) return 0;
  const candidates = query.text === undefined ? pool : matchQuery(query, scope, state === "hidden", false, UNSURE).elements;
  const asked = query.nth === undefined ? candidates : candidates.slice(query.nth, query.nth + 1);
  return asked.filter((element) => sightOf(element) === UNSURE || !pool.includes(element)).length;
}

/** The matches that a claim is about. @param {Query} query @param {string} state @param {Scope} scope */
function poolFor(query, state, scope) {
  const unseenCount = state === "hidden" || state === "present";
  const { elements, exact } = matchQuery(query, scope, unseenCount);
  // A hidden twin, such as a menu for small screens, must not answer for the one on show.
  const shown = unseenCount ? elements : elements.filter((element) => sightOf(element) > HIDDEN);
  return { pool: shown.length ? shown : elements, shown, exact };
}

/** @param {{query: Query, state: string, foundAtFirst?: boolean}} question @param {Scope} scope @param {boolean} explain @returns {Answer} */
function answerElement(question, scope, explain) {
  const { query, state } = question;
  const { pool, shown, exact } = poolFor(query, state, scope);
  rememberPlaces(question, shown);
  const flags = (query.nth === undefined ? pool : pool.slice(0, query.nth + 1)).map((element) => isInState(element, state));
  const count = flags.filter(Boolean).length;
  const met = query.nth === undefined ? count > 0 : flags[query.nth];
  const asked = query.nth === undefined ? pool : pool.slice(query.nth, query.nth + 1);
  const flaws = asked.filter((_, at) => flags[query.nth ?? at]).slice(0, MOST_PLACES).map((element) => flawOf(element, query, state)).filter(Boolean);
  return {
    count,
    flawed: flaws.length,
    flaw: flaws[0],
    caveat: !pool.length ? caveatOnNoMatch(query, scope, explain) || (explain ? caveatOnUndrawn(question) : "") : met ? "" : caveatOnState(asked, state),
    unsure: countUnsure(query, state, scope, pool),
    pool: pool.length,
    rank: pool.length ? 1 + Number(exact) + 2 * Number(shown.length > 0) : 0,
    flags: query.nth === undefined ? undefined : flags,
    seen: explain && !met ? explainElements(query, state, scope, pool) : "",
  };
}

/** @param {Query} query @param {string} state @param {Scope} scope @param {Element[]} pool */
function explainElements(query, state, scope, pool) {
  if (pool.length) {
    const lead = pool.length === 1 ? "1 matches" : `${pool.length} match`;
    if (query.nth !== undefined && query.nth >= pool.length) return `only ${lead}`;
    const cover = state === "usable" && isVisible(pool[0]) && coverOf(pool[0]);
    if (cover) return `${lead}, covered by ${mention(cover)}`;
    if (state !== "hidden" && !pool.some(isVisible)) {
      return `${lead}, ${pool.some((element) => sightOf(element) === FAINT) ? "transparent or out of sight" : "hidden"}`;
    }
    const states = statesOf(pool[query.nth ?? 0]);
    return `${lead}, not ${state}${states.length ? ` (${states.join(", ")})` : ""}`;
  }
  if (query.value !== undefined) {
    const [other] = matchQuery({ ...query, value: undefined }, scope, false).elements;
    const value = other && safeValue(other, valueOf(other), 80);
    if (value !== undefined) return `its value is ${quote(value)}`;
  }
  if (query.text !== undefined && matchQuery(query, scope, true).elements.length) return "only in hidden text";
  const otherCase = inOtherCase(scopeElements(scope), query.text);
  if (otherCase) return otherCase;
  const [nearest] = isHugePage() ? [] : nearMisses(query);
  return nearest ? `nearest is ${mentionMiss(nearest, query)}` : "";
}

/** Says so if the text misses by letter case alone. @param {Element[] | null} roots @param {string | undefined} text */
function inOtherCase(roots, text) {
  if (text === undefined || searchText(roots, text, { limit: 1 }).length) return "";
  const [place] = searchText(roots, text, { ignoreCase: true, limit: 1 });
  return place ? `${IN_ANOTHER_CASE} ${quote(textOf(place, false, 80))}` : "";
}

function isHugePage() {
  return allRoots().reduce((count, root) => count + root.querySelectorAll("*").length, 0) > 10_000;
}

/** @param {Element[] | null} roots @param {string} wanted @param {boolean} ignoreCase */
function explainMissingText(roots, wanted, ignoreCase) {
  if (isHugePage() && !roots) return "";
  if (searchText(roots, wanted, { withHidden: true, ignoreCase, limit: 1 }).length) return "only in hidden text";
  const otherCase = inOtherCase(roots, wanted);
  if (otherCase) return otherCase;
  if (roots) return roots.length ? `the scope reads ${quote(textOf(roots[0], false, 80))}` : "";
  const folded = fold(wanted);
  let [nearest, best] = ["", 0.45];
  for (const piece of document.documentElement ? oncePer(piecesIn, document.documentElement) : []) {
    const text = spacedText(piece).trim().slice(0, 200);
    const score = likeness(text.toLowerCase(), folded);
    if (score > best && isPieceShown(piece)) [nearest, best] = [text, score];
  }
  return nearest && `nearest is ${quote(nearest)}`;
}

/** The one element whose text is read. An empty one has no area, yet it can be read: it is "". @param {Element[]} roots */
function contentHolder(roots) {
  return roots.find(isVisible) ?? roots.find((root) => setting.sight === VISIBLE && isShownEmpty(root));
}

/** @param {Element[] | null} scoped null if this document lies inside the element that is read @returns {Answer} */
function answerContent(scoped) {
  const roots = scoped ?? [];
  const element = scoped ? contentHolder(scoped) : document.body;
  if (!element) return { found: false, unsure: Number(roots.some((root) => sightOf(root) === UNSURE)), seen: roots.length ? "the scope is hidden" : "" };
  if (isSecret(element)) throw new Invalid("a secret field's value is never read out; check it with an element query's `value`");
  const text = (is(element, "input, textarea, select") ? shownValue(element) : undefined) ?? textOf(element, false, LONGEST_CONTENT);
  return { found: true, enclosed: !scoped, value: clip(text, LONGEST_CONTENT), cut: text.length > LONGEST_CONTENT };
}

/** @param {Element} element */
function isShownEmpty(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !element.textContent?.trim();
}

/** Matches with the visible ones first. @param {Query} query @param {number} limit @param {string[] | null} attrs */
function findAll(query, limit, attrs) {
  const { elements, exact } = matchQuery(query, setting.scopes[0], false);
  /** @type {Element[][]} */
  const [shown, unseen] = [[], []];
  for (const element of elements) {
    if (shown.length >= Math.max(limit, 1)) break;
    (isVisible(element) ? shown : unseen).push(element);
  }
  const listed = [...shown, ...unseen].slice(0, limit).map((element) => summarise(element, attrs));
  return { count: elements.length, exact, shown: shown.length > 0, elements: listed };
}

/** @param {Query} query */
function hintsFor(query) {
  const testids = new Set(selectAll("[data-testid]").map((element) => clip(element.getAttribute("data-testid") ?? "", 60)));
  const unseen = query.text !== undefined ? matchQuery(query, setting.scopes[0], true).elements.slice(0, 2) : [];
  const misses = new Set([...unseen, ...nearMisses(query)].map((element) => mentionMiss(element, query)));
  const [scope] = setting.scopes;
  const scoped = scopeElements(scope)?.length !== 0;
  const otherCase = !scoped && scope && typeof scope === "object" ? inOtherCase(null, scope.query.text) : inOtherCase(scopeElements(scope), query.text);
  return { testids: [...testids].slice(0, 30), misses: [otherCase, ...misses].filter(Boolean), scoped };
}
