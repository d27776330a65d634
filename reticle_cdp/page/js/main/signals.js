// The optional hooks through which an app names what has happened.

const MOST_SIGNAL_CHARACTERS = 64_000;

/** @param {unknown} name @param {unknown} data */
function reportSignal(name, data) {
  const fact = { type: "signal", name: String(name).slice(0, 200), label: labelOf(currentCause()) };
  let text;
  try {
    text = JSON.stringify(data ?? null);
  } catch {
    // Cyclic data must not throw into the app; the signal itself still counts.
  }
  report(text && text.length <= MOST_SIGNAL_CHARACTERS ? { ...fact, data: text } : fact);
}

/** @param {any} instance */
function observeSignals(instance) {
  observeCalls(instance, "signal", (_, __, [name, data]) => reportSignal(name, data));
}

features.push({
  install() {
    if (page.__reticle === undefined) {
      const signal = guarded(reportSignal);
      Object.defineProperty(page, "__reticle", { value: { signal }, configurable: true, writable: true });
      undoSteps.push(() => page.__reticle?.signal === signal && delete page.__reticle);
    }
    // Reticle's SDK may load before or after us.
    if (page.__reticleInstance) observeSignals(page.__reticleInstance);
    else observeAssignment("__reticleInstance", observeSignals);
  },
});
