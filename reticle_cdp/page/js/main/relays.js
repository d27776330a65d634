// Code that wraps `fetch` or XHR may pass the app's request on later, when the stack shows only that code.

const requestFunctions = () => listOf([page.fetch, page.XMLHttpRequest?.prototype?.send]).map((one) => originals.get(one) ?? one);
const firstRequestFunctions = requestFunctions();

/** Whether they have been wrapped since we came. */
function isRelayed() {
  return requestFunctions().some((one, index) => one !== firstRequestFunctions[index]);
}

/** Whether they were wrapped before we came, so that such a request bears no label at all. */
function wasRelayed() {
  const { toString } = Object.getPrototypeOf(report);
  return firstRequestFunctions.some((one) => typeof one === "function" && !/\[native code\]\s*\}$/.test(applyTo(toString, one, [])));
}
