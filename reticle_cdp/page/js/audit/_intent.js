// Signs that an author hid or covered something on purpose.

const CAROUSEL = /carousel|slider|slick|swiper|splide|glide|flickity|embla|marquee|ticker|slideshow/i;
const FOR_SCREEN_READERS = /sr-only|visually-?hidden|screen-?reader|skip|a11y|assistive|off-?screen|hidden/i;
const ON_DEMAND = /:(hover|focus-visible|focus-within|focus|active|target|checked)(?![\w-])/g;

/** Each rule that applies only on hover or focus, as the selector of what it would apply to. */
function rulesOnDemand() {
  /** @type {{selector: string, properties: string[]}[]} */
  const found = [];
  /** @param {CSSStyleSheet | CSSGroupingRule | null} holder @param {string} outer */
  const read = (holder, outer) => {
    for (const rule of readableRules(holder)) {
      if (rule instanceof CSSStyleRule) {
        const whole = outer ? rule.selectorText.replaceAll("&", `:is(${outer})`) : rule.selectorText;
        // A selector for the absence of focus, as in `:not(:focus)`, tells of the same intent.
        const selector = whole.replace(/:not\(:(hover|focus[\w-]*)\)/g, ":hover").replace(ON_DEMAND, ":is(*)");
        if (selector !== whole && rule.style.length) found.push({ selector, properties: [...rule.style] });
        if (rule.cssRules.length) read(/** @type {any} */ (rule), whole);
      } else if (rule instanceof CSSImportRule) read(rule.styleSheet, outer);
      else if (rule instanceof CSSGroupingRule) read(rule, outer);
      else if (rule instanceof CSSNestedDeclarations && outer.search(ON_DEMAND) >= 0) {
        found.push({ selector: outer.replace(ON_DEMAND, ":is(*)"), properties: [...rule.style] });
      }
    }
  };
  for (const root of allRoots()) for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) read(sheet, "");
  return found;
}

/** A sheet from another origin keeps its rules to itself. @param {CSSStyleSheet | CSSGroupingRule | null} holder */
function readableRules(holder) {
  try {
    return holder?.cssRules ?? [];
  } catch {
    return [];
  }
}

/** @param {RegExp} properties */
function selectorsChanging(properties) {
  const selectors = once(rulesOnDemand).filter((rule) => rule.properties.some((name) => properties.test(name))).map((rule) => rule.selector);
  // `:is` forgives a selector that cannot match an element, such as a pseudo-element's.
  return `:is(${selectors.join()})`;
}

/** Whether hover or focus would change one of the properties. @param {Element} element @param {RegExp} properties */
function changesOnDemand(element, properties) {
  // A style sheet does not override what the element's own `style` says.
  const isInline = element instanceof HTMLElement && [...element.style].some((name) => properties.test(name));
  return !isInline && is(element, oncePer(selectorsChanging, properties));
}

/** Whether these elements, from the content out to the box that clips it, slide as a carousel or a map does. @param {Element[]} line */
function slides(line) {
  const owner = line.at(-1);
  const moved = line.slice(1, -1).some((one) => isTransformed(one) || hasTransition(one, /transform|left|margin/));
  const scrolled = owner !== document.documentElement && owner !== document.body && Boolean(owner?.scrollLeft || owner?.scrollTop);
  return moved || scrolled || line.some((one) => isCalled(one, CAROUSEL) || one.hasAttribute("aria-roledescription"));
}

/** Whether the box shows the start of its content, until a person asks for more. @param {Element} box */
function isFolded(box) {
  const { maxHeight, maskImage } = styleOf(box);
  const toggle = flatParent(box)?.querySelector(":scope > [aria-expanded=false], :scope > * > [aria-expanded=false]");
  const offer = /\b(more|expand|show all|see all)\b/i.test(box.nextElementSibling?.textContent?.slice(0, 40) ?? "");
  return maxHeight.endsWith("px") || maskImage !== "none" || Boolean(toggle) || offer || isCalled(box, /collaps|truncat|clamp|fold/i);
}
