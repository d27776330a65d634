// Work that waits for the next frame: scrolling, and the observers of size and position.

const MOST_MEASURED = 500;
const FRAMELESS_MS = 100;

/** Elements whose geometry the app hears of, by what it hears. @type {Record<string, WeakList<Element>>} */
const geometryWatched = { scroll: new WeakList(), size: new WeakList(), place: new WeakList(), sight: new WeakList() };
/** @type {Record<string, (element: Element) => string>} */
const GEOMETRY = {
  scroll: (element) => `${element.scrollLeft} ${element.scrollTop}`,
  size(element) {
    const { width, height } = element.getBoundingClientRect();
    return `${width} ${height} ${element.clientWidth} ${element.clientHeight}`;
  },
  place(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return `${left} ${top} ${right} ${bottom}`;
  },
  // An element that moves within plain view crosses no threshold.
  sight(element) {
    const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
    const inView = left >= 0 && top >= 0 && right <= page.innerWidth && bottom <= page.innerHeight;
    return inView && width && height && !isClipped(element) ? "in view" : GEOMETRY.place(element);
  },
};
let lastGeometry = "";
/** @type {{entry: Pending, framesLeft: number} | null} */
let frameHold = null;

/** @param {Element} element */
function isClipped(element) {
  for (let at = element.parentElement; at && at !== document.documentElement; at = at.parentElement) {
    if (at.scrollHeight > at.clientHeight || at.scrollWidth > at.clientWidth) return true;
  }
  return false;
}

/** @param {any} target @param {keyof typeof GEOMETRY} aspect */
function watchGeometry(target, aspect) {
  const element = target instanceof Element ? target : (document.scrollingElement ?? document.documentElement);
  if (element) geometryWatched[aspect].add(element);
}

/** Whether anything that the app watches has moved since the last look. If so, the browser tells it with the next frame. */
function geometryChanged() {
  let [geometry, measured] = ["", 0];
  for (const [aspect, watched] of Object.entries(geometryWatched)) {
    for (const element of watched.living()) {
      if (!element.isConnected) continue;
      // Too many to measure, so any step of the action's is taken to have moved one.
      if (++measured <= MOST_MEASURED) geometry += `${GEOMETRY[aspect](element)},`;
      else if (measured === MOST_MEASURED + 1) geometry += `${latestJob.takingInput} ${latestJob.ownSteps}`;
    }
  }
  return lastGeometry !== (lastGeometry = geometry);
}

/**
 * Observers and scroll listeners run with the next frame, and what they report arrives after it.
 * @param {Cause} cause
 */
function holdForFrames(cause) {
  if (!latestJob.id || !isAwaited(cause)) return;
  const earlier = frameHold?.entry;
  frameHold = { entry: hold("task", cause), framesLeft: 2 };
  if (earlier) release(earlier);
  else afterFrame(countFrame);
}

function countFrame() {
  if (!frameHold) return;
  if (--frameHold.framesLeft) return afterFrame(countFrame);
  const { entry } = frameHold;
  frameHold = null;
  release(entry);
}

/** A hidden or offscreen frame never paints, so time stands in for it. @param {() => void} task */
function afterFrame(task) {
  let done = false;
  const once = () => done || ((done = true), native.clearTimeout(fallback), postTask(task));
  // On a busy machine a page that does paint may take far longer over a frame.
  const fallback = native.setTimeout(once, page === page.top && !document.hidden ? HORIZON_MS / 2 : FRAMELESS_MS);
  native.requestAnimationFrame(once);
}

/** @param {unknown} ending Newer browsers' methods give a promise, which settles when a smooth scroll has ended. @param {any} target */
function onScrollAsked(ending, target) {
  const cause = currentCause();
  if (!latestJob.id || !isAwaited(cause)) return;
  holdForFrames(cause);
  if (!isPlainPromise(ending) && !isHeardSmoothScroll(target)) return;
  const entry = hold("task", cause, isPlainPromise(ending) ? LONGEST_TASK_MS : LINK_MS);
  const ended = guarded(() => (holdForFrames(cause), release(entry)));
  if (isPlainPromise(ending)) applyTo(native.then, ending, [ended, ended]);
  else onFirst(target === document.scrollingElement ? page : target, ["scrollend"], ended);
}

/** @param {any} target */
function isHeardSmoothScroll(target) {
  const element = target === page ? document.documentElement : target;
  return isHeardFrom(element, SCROLL_EVENT) && page.getComputedStyle(element).scrollBehavior === "smooth";
}

features.push({
  install() {
    listenOnWindow(["scroll"], () => holdForFrames(currentCause()));
    for (const owner of [page, Element.prototype]) {
      for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) observeCalls(owner, name, onScrollAsked);
    }
    // These are set as the page loads, before `followPlatform` has run.
    for (const owner of [page, Document.prototype, page.HTMLElement?.prototype]) {
      for (const name of ["onscroll", "onscrollend"]) observeCalls(owner, name, (_, target) => watchGeometry(target, "scroll"), "set");
    }
    for (const name of ["scrollTop", "scrollLeft"]) observeCalls(Element.prototype, name, onScrollAsked, "set");
    observeCalls(page.ResizeObserver?.prototype, "observe", (_, __, [element]) => {
      watchGeometry(element, "size");
      holdForFrames(currentCause());
    });
    observeCalls(page.IntersectionObserver?.prototype, "observe", (_, { root, rootMargin }, [element]) => {
      watchGeometry(element, root || /-/.test(rootMargin) ? "place" : "sight");
      holdForFrames(currentCause());
    });
    observeCalls(Document.prototype, "startViewTransition", () => holdForFrames(currentCause()));
  },
});
