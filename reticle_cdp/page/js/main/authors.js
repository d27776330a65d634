// Tells the probe whose work a change to the page is, so that it can tell a toast that ran out from a result that was undone.

/** The probe asks by an event, which hides the one being handled. A scheduler's claim stands in for that. */
function tellWhoseWork() {
  const { job, caused, adopted, expired, depth } = running ?? schedulerClaim?.cause ?? currentCause();
  if (job !== latestJob || !job.id) return;
  if (expired && (caused || adopted)) announce("reticle-cdp-work-of-timer");
  else if (caused && depth <= FREE_RENEWALS) announce("reticle-cdp-work-of-action");
}

features.push({ install: () => listenOnWindow(["reticle-cdp-whose-work"], tellWhoseWork) });
