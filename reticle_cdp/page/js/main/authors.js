// Tells the probe and the stores whose work a change is, so that they can tell a toast that ran out from a result that was undone.

/** The probe asks by an event, which hides the one being handled. A scheduler's claim stands in for that. */
function whoseWork() {
  const { job, caused, adopted, expired, depth, sinceWait } = running ?? schedulerClaim?.cause ?? currentCause();
  if (!latestJob.id) return "other";
  if (job !== latestJob) return sinceWait <= FREE_RENEWALS ? "scheduled" : "older";
  if (expired && (caused || adopted)) return "timer";
  return caused && depth <= FREE_RENEWALS ? "action" : "other";
}

features.push({
  install() {
    listenOnWindow(["reticle-cdp-whose-work"], () => announce(`reticle-cdp-work-of-${whoseWork()}`));
    // The probe's world does not hear of this world's errors.
    listenOnWindow(["error", "unhandledrejection"], ({ target }) => target === page && announce("reticle-cdp-thrown"));
  },
  api: { whoseWork },
});
