// What an action asked for that only a person can grant or choose. The daemon asks once a claim has failed.

const REFUSALS = new Set(words("NotAllowedError SecurityError"));
/** How a picker ends when nobody chooses. */
const NO_CHOICE = new Set(words("AbortError NotFoundError"));
/** Calls that the app itself can abort or keep waiting, so that neither is a sign of a prompt. */
const PACED_BY_APP = /Stream|^(Request|Response|LockManager|Scheduler|Cache|FileSystem\w*Handle\.(?!request)|RTC|Audio)|Element|\.fetch$/;
const queryPermission = page.Permissions?.prototype.query;

/** For each job, its calls by name, and how to tell whether one went unanswered. @type {WeakMap<Job, Map<string, () => unknown>>} */
const prompts = new WeakMap();

/** @param {string} name @param {() => unknown} isUnanswered */
function notePrompt(name, isUnanswered) {
  if (isAwaited(currentCause())) prompts.set(latestJob, (prompts.get(latestJob) ?? new Map()).set(name, isUnanswered));
}

/** The browser tells a prompt by how its promise ends, or by its not ending. @param {any} promise @param {any} target @param {string} method */
function notePossiblePrompt(promise, target, method) {
  if (!isPlainPromise(promise) || !isAwaited(currentCause())) return;
  const name = `${typeof target === "function" ? target.name : interfaceOf(target)}.${method}`;
  const mayPrompt = !PACED_BY_APP.test(name);
  let unanswered = mayPrompt;
  applyTo(native.then, promise, [
    guarded((answer) => (unanswered = method === "requestPermission" && answer !== "granted")),
    guarded((error) => (unanswered = interfaceOf(error) === "DOMException" && (REFUSALS.has(error.name) || (mayPrompt && NO_CHOICE.has(error.name))))),
  ]);
  notePrompt(name, () => unanswered);
}

/** @param {unknown} input @param {Event} [click] */
function noteFilePicker(input, click) {
  if (!(input instanceof HTMLInputElement) || input.type !== "file" || input.disabled) return;
  let chosen = false;
  onFirst(input, ["change"], () => (chosen = true));
  notePrompt("file", () => !chosen && !click?.defaultPrevented);
}

/** Only a person's drop has entries in the file system. Most zones then ask for the plain file, but not all. */
function watchDropEntries() {
  /** @type {Job | null} */
  let tookFile = null;
  observeCalls(page.DataTransferItem?.prototype, "webkitGetAsEntry", (entry, item) => {
    if (!entry && item.kind === "file") notePrompt("entry", () => tookFile !== latestJob);
  });
  observeCalls(page.DataTransferItem?.prototype, "getAsFile", () => (tookFile = latestJob));
  observeCalls(page.DataTransfer?.prototype, "files", () => (tookFile = latestJob), "get");
}

/** @param {number | null} job Null if this document is the action's own result. */
async function unansweredPrompt(job) {
  if (job !== null && job !== latestJob.id) return null;
  for (const [name, isUnanswered] of prompts.get(latestJob) ?? []) if (await isUnanswered()) return name;
  return null;
}

features.push({
  install() {
    // Geolocation and file inputs are older than promises.
    const isRefused = async () => (await applyTo(queryPermission, page.navigator.permissions, [{ name: "geolocation" }])).state !== "granted";
    for (const method of words(CALLBACK_METHODS.Geolocation)) {
      observeCalls(page.Geolocation?.prototype, method, () => notePrompt(`Geolocation.${method}`, isRefused));
    }
    listenOnWindow(["click"], (event) => noteFilePicker(event.composedPath()[0], event));
    // The window does not hear a click on an input that is outside the document.
    observeCalls(page.HTMLElement.prototype, "click", (_, element) => element.isConnected || noteFilePicker(element));
    observeCalls(HTMLInputElement.prototype, "showPicker", (_, input) => noteFilePicker(input));
    watchDropEntries();
  },
  api: { unansweredPrompt },
});
