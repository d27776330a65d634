import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

export const FRUIT = ["Apple", "Apple pie", "Fig", "Plum"];
export const OPTIONS = FRUIT.map((label, index) => ({ label, value: `id${index}` }));

export function show(app) {
  flushSync(() => createRoot(document.getElementById("root")).render(app));
}

/** The fruit that a slow server finds. */
export async function search(typed) {
  await get("fruit?delay=100");
  return OPTIONS.filter(({ label }) => label.toLowerCase().includes(typed.toLowerCase()));
}
