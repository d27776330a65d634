// What Python calls. The audit adds to the probe's `api`, and borrows its functions.

const MOST_SIGHTINGS = 3000;

/** The start tag by which an author knows the element. @param {Element} element */
function tagOf(element) {
  const [key] = ["data-testid", "id", "name", "class"].filter((name) => element.getAttribute(name));
  return `<${clip(element.localName, 40)}${key ? ` ${key}=${quote(clip(element.getAttribute(key) ?? "", 40))}` : ""}>`;
}

/** Repeats are counted, and only the first is described. @param {Iterable<Sighting>} sightings */
function tally(sightings) {
  /** @type {Map<string, {count: number}>} */
  const seen = new Map();
  for (const [element, facts, more] of sightings) {
    const like = oncePer(likenessOf, element);
    const key = like + JSON.stringify(facts);
    const known = seen.get(key);
    if (known) known.count++;
    else if (seen.size >= MOST_SIGHTINGS) return { seen: [...seen.values()], cut: true };
    else {
      const caption = is(element, `${CONTROL}, img`) && fold(captionOf(element)) ? ` ${quote(clip(captionOf(element), 40))}` : "";
      const first = { id: idOf(element), what: tagOf(element) + caption, like: like.toWellFormed(), source: stampedSource(element) };
      seen.set(key, { ...first, ...facts, ...more?.(), count: 1 });
    }
  }
  return { seen: [...seen.values()], cut: false };
}

/** @param {string[]} kinds */
function observe(kinds) {
  const scoped = scopeElements(frame.scopes[0])?.length !== 0;
  const { runs, controls, elements } = once(scene);
  const blank = !runs.length && !controls.length && !elements.some(({ element, box }) => hasArea(box) && !is(element, "html, body") && isFilled(element));
  return { scoped, blank, sightings: Object.fromEntries(kinds.map((kind) => [kind, tally(observers[kind]())])) };
}

api.audit = (/** @type {Setting} */ given, /** @type {string[]} */ kinds) => inFrame(observe, true)((frame = given), kinds);

/** Whether a font, an image or a transition has yet to arrive or end. */
api.isInFlux = () => {
  freshReading();
  const ends = (/** @type {Animation} */ one) => one.playState === "running" && one.timeline === document.timeline && Number.isFinite(one.effect?.getComputedTiming().endTime);
  const isComing = (/** @type {HTMLImageElement} */ image) => !image.complete && (image.loading !== "lazy" || isInViewport(image));
  return document.fonts.status === "loading" || [...document.images].some(isComing) || allRoots().some((root) => root.getAnimations().some(ends));
};

/** A change of width moves the page. This gives where it stood, and puts it back. @param {number[] | null} place */
api.swapScroll = (place) => {
  const was = [scrollX, scrollY];
  if (place) scrollTo({ left: place[0], top: place[1], behavior: "instant" });
  return was;
};
