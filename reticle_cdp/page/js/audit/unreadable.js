// The colour of each text, and the colours that are painted behind it.

const PICTURE = "img, svg, canvas, video, iframe, object, embed";
const COLOURS = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;
/** A group that is fainter than this, with its background, is lost in what is behind it. */
const FAINTEST_GROUP = 0.25;

/** @typedef {number[][]} Layer The colours that it may have at the text: one, or the stops of a gradient. */

observers.unreadable = function* () {
  /** @type {(likeness: string, test: () => Backing | null) => Backing | null} */
  const sample = sampler();
  for (const { element, text, line, isShown } of writings()) {
    const mayClash = strangersAt(element, centreOf(line)).length > 0 || !isLegibleOnAncestors(element);
    if (!mayClash) continue;
    const { part, scroller } = partInScroller(oncePer(isField(element) ? clipsAround : clipsWithin, element), line);
    if (!part) continue;
    const point = centreOf(part);
    const strangers = strangersAt(element, point).filter((one) => oncePer(fillOf, one)?.length !== 0 && isVisible(one));
    // What holds the text's scroller will be behind it, once it has been scrolled to.
    const isUnder = (/** @type {Element} */ one) => hasPoint(boxOf(one), point) || holds(one, scroller ?? document.body);
    const measure = () => {
      const stack = stackAt(element, point);
      // What takes no hits is missing from the stack, and may be what is behind the text.
      return stack.includes(element) && strangers.every((one) => stack.includes(one)) ? backingOf(element, stack.slice(stack.indexOf(element))) : null;
    };
    const backing = strangers.length ? sample([likenessOf(element), styleOf(element).color, ...strangers.map((one) => oncePer(fillOf, one))].join(), measure) : backingOf(element, lineage(element).filter(isUnder));
    if (!backing || isPlainlyLegible(backing) || !isShown()) continue;
    yield [element, backing, () => ({ text: clip(tidy(text()), 60), isDisabled: isInactive(element), hasEffects: hasEffects(element, part) })];
  }
};

/** Whether its colour stands out from every background above it in the tree, whichever is behind it. @param {Element} element */
function isLegibleOnAncestors(element) {
  const [ink, layers] = [oncePer(rgbaOf, styleOf(element).webkitTextFillColor), oncePer(fillsAbove, element)];
  return ink !== null && isPlainlyLegible({ ink, fade: oncePer(opacityOf, element), layers });
}

/** @param {Element} element @returns {Layer[]} */
function fillsAbove(element) {
  const [own, parent] = [oncePer(fillOf, element) ?? [], flatParent(element)];
  const above = parent ? oncePer(fillsAbove, parent) : [[once(canvasColour)]];
  return own.length ? [...own, ...above] : above;
}

/** A rough test, which spares nearly every text the costly ones. The judge works out the real contrast. @param {Backing} backing */
function isPlainlyLegible({ ink, fade, layers }) {
  const isApart = (/** @type {number[]} */ stop) => stop[3] < 0.15 || Math.abs(oncePer(roughLight, stop) - oncePer(roughLight, ink)) > 1.5;
  return ink[3] * fade >= 0.7 && layers.every((layer) => layer.every(isApart));
}

/** In stops: each one more is twice as light. @param {number[]} colour */
function roughLight([red, green, blue]) {
  return Math.log2(0.05 + 0.21 * (red / 255) ** 2.2 + 0.72 * (green / 255) ** 2.2 + 0.07 * (blue / 255) ** 2.2);
}

/** The page's texts, and what has been typed in its fields. */
function* writings() {
  const { runs, controls } = once(scene);
  for (const { node, element, lines } of runs) {
    if (element instanceof HTMLElement && WORDY.test(node.data)) yield { element, text: () => node.data, line: lines[0], isShown: () => isReadable(node) };
  }
  for (const { element, box } of controls) {
    if (!isField(element) || !element.value || is(element, "[type=color], [type=range]") || !hasInk(element)) continue;
    yield { element, text: () => safeValue(element, element.value, 60) ?? "", line: box, isShown: () => isVisible(element) };
  }
}

/** Empty if the element has no background; null if it paints a picture. @param {Element} element @returns {Layer[] | null} */
function fillOf(element) {
  const { backgroundImage, backgroundColor } = styleOf(element);
  if (backgroundImage.includes("url(") || element instanceof SVGElement || is(element, PICTURE)) return null;
  const layers = [backgroundImage.match(COLOURS) ?? [], isClear(backgroundColor) ? [] : [backgroundColor]];
  return layers.filter((layer) => layer.length).map((layer) => layer.map((colour) => oncePer(rgbaOf, colour) ?? [0, 0, 0, 0]));
}

/**
 * @typedef {{ink: number[], fade: number, layers: Layer[]}} Backing `fade` is the text's opacity. The layers run from the top down to an opaque one.
 * @param {Element} element @param {Element[]} stack from the element downwards @returns {Backing | null} null over a picture
 */
function backingOf(element, stack) {
  /** @type {[Layer, number][]} */
  const layers = [];
  /** Where a group fades as a whole, only the opacity within it sets its parts apart. @param {number} ground */
  const finish = (ground) => {
    const faded = (/** @type {number[]} */ [red, green, blue, alpha], /** @type {number} */ opacity) => [red, green, blue, alpha * Math.min(1, opacity / ground)];
    const ink = oncePer(rgbaOf, styleOf(element).webkitTextFillColor);
    return ink && ground ? { ink, fade: Math.min(1, oncePer(opacityOf, element) / ground), layers: layers.map(([layer, opacity]) => layer.map((stop) => faded(stop, opacity))) } : null;
  };
  for (const one of stack) {
    const fill = oncePer(fillOf, one);
    if (!fill) return null;
    for (const layer of fill) {
      const opacity = oncePer(opacityOf, one);
      layers.push([layer, opacity]);
      if (layer.every((stop) => stop[3] === 1) && (opacity === 1 || (opacity >= FAINTEST_GROUP && holds(one, element)))) return finish(opacity);
    }
  }
  // A frame with no background of its own shows its parent's.
  if (frame.view) return null;
  layers.push([[once(canvasColour)], 1]);
  return finish(1);
}

function canvasColour() {
  const stated = styleOf(document.documentElement).colorScheme;
  const schemes = stated === "normal" ? (document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "") : stated;
  const dark = schemes.includes("dark") && (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** @param {Element} element */
function isInactive(element) {
  const control = element.closest("label")?.control;
  return isDisabled(control ?? element) || !isExposed(element) || lineage(element).slice(0, 3).some((one) => isCalled(one, /disabled/i));
}

/** Whether something that colours alone do not tell of may set the text off. @param {Element} element @param {DOMRect} line */
function hasEffects(element, line) {
  const { textShadow, webkitTextStrokeWidth, webkitTextFillColor } = styleOf(element);
  if (textShadow !== "none" || parseFloat(webkitTextStrokeWidth) || isClear(webkitTextFillColor) || isChanging(element, /color|opacity|background/i)) return true;
  const isFill = (/** @type {CSSStyleDeclaration} */ style) => {
    const painted = style.backgroundImage !== "none" || !isClear(style.backgroundColor) || parseFloat(style.borderTopWidth) > line.height / 2;
    return painted && /absolute|fixed/.test(style.position) && !(parseFloat(style.height) < line.height / 2 || parseFloat(style.width) < line.width / 2);
  };
  // A hit test also finds an element whose pseudo-element reaches out to here.
  const around = new Set([...lineage(element), ...strangersAt(element, centreOf(line)), ...stackAt(element, centreOf(line))]);
  return [...around].some((one) => {
    const { mixBlendMode, filter, backdropFilter, boxShadow, borderImageSource } = styleOf(one);
    const isInset = [...boxShadow.matchAll(/([\d.]+)px inset/g)].some(([, spread]) => Number(spread) > SLIVER);
    const isFiltered = mixBlendMode !== "normal" || [filter, backdropFilter, borderImageSource].some((value) => value !== "none");
    return isInset || isFiltered || pseudoStyles(one).some(isFill);
  });
}
