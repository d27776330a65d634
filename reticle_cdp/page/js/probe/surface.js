// DevTools' device mode may scale the page to fit, and tells no other client. So we see where a tiny wheel turn lands.

/** An emulated window has no toolbars, so it has the shape of its page. So has a hidden tab's, but that does not fill the screen. */
function looksEmulated() {
  const fillsScreen = outerWidth === screen.width && outerHeight === screen.height;
  return window === window.top && fillsScreen && Math.abs(outerWidth / outerHeight / (innerWidth / innerHeight) - 1) < 0.01;
}

/** @type {{heard: Point | null, listening: AbortController} | null} */
let sounding = null;

api.looksEmulated = looksEmulated;
api.windowShape = () => ({ width: innerWidth, height: innerHeight, density: devicePixelRatio });

api.beginSounding = () => {
  sounding?.listening.abort();
  const begun = (sounding = { heard: /** @type {Point | null} */ (null), listening: new AbortController() });
  const view = /** @type {VisualViewport} */ (visualViewport);
  /** @param {WheelEvent} event */
  const hear = (event) => {
    if (!event.isTrusted || Math.abs(event.deltaX) + Math.abs(event.deltaY) > 0.1) return;
    // A wheel event's position is cut to whole pixels.
    begun.heard = { x: event.clientX + 0.5 - view.offsetLeft, y: event.clientY + 0.5 - view.offsetTop };
    event.stopImmediatePropagation();
  };
  addEventListener("wheel", hear, { capture: true, passive: true, signal: begun.listening.signal });
  return { width: view.width, height: view.height, touch: navigator.maxTouchPoints > 0 };
};

api.endSounding = async () => {
  for (let frames = 0; sounding && !sounding.heard && frames < 4; frames++) await nextFrame();
  sounding?.listening.abort();
  return sounding?.heard ?? null;
};
