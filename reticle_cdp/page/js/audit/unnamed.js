// Controls whose accessible name holds nothing that a screen reader can say.

observers.unnamed = function* () {
  for (const { element } of once(scene).controls) {
    // Most controls are plainly named by their text, and computing a name is slow.
    if (!element.childElementCount && is(element, "button, a") && WORDY.test(element.textContent ?? "")) continue;
    if (fold(nameOf(element)) || !isVisible(element) || !isExposed(element)) continue;
    yield [element, { role: roleOf(element), isUnfocusable: element.getAttribute("tabindex") === "-1" && !is(element, "[role]") }];
  }
};
