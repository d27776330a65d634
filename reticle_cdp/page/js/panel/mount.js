// Keeps the panel in the document and usable: on top, and inside a modal dialog or a full-screen element, which make all else inert.

function fullScreenElement() {
  let element = document.fullscreenElement;
  while (element?.shadowRoot?.fullscreenElement) element = element.shadowRoot.fullscreenElement;
  return element;
}

class Mount {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    this.timer = 0;
    /** Something may have joined the top layer after the panel, and so above it. */
    this.sunk = false;
    /** The full-screen element, if it shows no children, as a video or a canvas does not. @type {Element | null} */
    this.childless = null;
    /** The open popover that a click on the panel must not dismiss. @type {Element | null} */
    this.popover = null;
    this.observer = new MutationObserver(() => this.checkSoon());
  }

  /** The panel shows, but the browser gives it no events, so it takes those that pass over it. */
  get isInert() {
    return this.childless !== null && this.childless === fullScreenElement() && this.panel.host.parentNode === document.documentElement;
  }

  /** A popover in a shadow root opens with no event that reaches the window. @param {Point} point @param {boolean} onPanel */
  notePointer(point, onPanel) {
    if (this.panel.agent.input || !this.panel.covers(point)) return;
    // A click inside a popover leaves it open. The panel goes in only now, since a new last child can change its styles.
    this.popover = [...document.querySelectorAll(":popover-open:not([popover=manual i])")].at(-1) ?? null;
    this.check(!onPanel);
  }

  /** Delayed, because with an app that removes unknown nodes, remounting at once would loop and hang the page. */
  checkSoon(sunk = false) {
    this.sunk ||= sunk;
    this.timer ||= setTimeout(() => {
      this.timer = 0;
      this.check();
    }, 30);
  }

  /** @returns {void} */
  check(sunk = false) {
    const { host, overlay, agent } = this.panel;
    this.sunk ||= sunk;
    // While the parser is at work, what we add would land among the app's own nodes.
    if (document.readyState === "loading" || !document.documentElement) return;
    const [modal, fullScreen] = [this.topModal(), fullScreenElement()];
    const holder = modal ?? (fullScreen === this.childless ? null : fullScreen) ?? document.documentElement;
    const parent = this.popover?.matches(":popover-open") && nearest(this.popover, (one) => one === holder) ? this.popover : holder;
    if (host.parentNode === parent && overlay.matches(":popover-open") && !this.sunk) return;
    if (agent.input && host.isConnected) return this.checkSoon();
    const hadFocus = this.panel.focus.isInPanel;
    this.sunk = false;
    if (host.parentNode === parent) overlay.togglePopover(false);
    else parent.append(host);
    if (!host.isConnected) return;
    overlay.showPopover();
    if (parent === fullScreen && parent !== document.documentElement && !overlay.checkVisibility()) {
      this.childless = fullScreen;
      return this.check();
    }
    this.watch(parent);
    this.panel.card.layOut();
    if (hadFocus && this.panel.focus.held) this.panel.focus.take(this.panel.focus.held);
    listen();
  }

  /** The focus is always in the top one, which also finds a dialog in a shadow root. */
  topModal() {
    const isModal = (/** @type {Element} */ element) => element instanceof HTMLDialogElement && element.matches(":modal");
    return nearest(focusedInPage(), isModal) ?? nearest(this.panel.host, isModal) ?? [...document.querySelectorAll("dialog:modal")].at(-1);
  }

  /** @param {Element | null} parent */
  watch(parent) {
    this.observer.disconnect();
    this.observer.observe(document, { subtree: true, attributeFilter: ["open"] });
    for (let holder = parent; holder; holder = parentOf(holder)) this.observer.observe(holder, { childList: true, attributeFilter: ["open"] });
  }

  remove() {
    clearTimeout(this.timer);
    this.observer.disconnect();
    this.panel.host.remove();
  }
}
