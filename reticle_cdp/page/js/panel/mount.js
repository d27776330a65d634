// Keeps the panel in the document and usable: on top, and inside a modal dialog while one makes all else inert.

class Mount {
  /** @param {Panel} panel */
  constructor(panel) {
    this.panel = panel;
    this.timer = 0;
    this.observer = new MutationObserver(() => this.checkSoon());
  }

  /** Delayed, because with an app that removes unknown nodes, remounting at once would loop and hang the page. */
  checkSoon() {
    this.timer ||= setTimeout(() => {
      this.timer = 0;
      this.check();
    }, 30);
  }

  check() {
    const { host, overlay, agent } = this.panel;
    // While the parser is at work, what we add would land among the app's own nodes.
    if (document.readyState === "loading" || !document.documentElement) return;
    const parent = this.topModal() ?? document.documentElement;
    if (host.parentNode === parent && overlay.matches(":popover-open")) return;
    if (agent.input && host.isConnected) return this.checkSoon();
    const hadFocus = this.panel.focus.isInPanel;
    parent.append(host);
    if (!host.isConnected) return;
    overlay.showPopover();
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
