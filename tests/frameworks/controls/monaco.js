import { editor } from "monaco-editor/editor/editor.api";

const value = "an old line\n".repeat(300);
const kinds = { Code: {}, Older: { editContext: false }, Locked: { readOnly: true } };
// Nothing here needs its worker to answer.
self.MonacoEnvironment = { getWorker: () => new Worker("data:,") };
for (const [ariaLabel, options] of Object.entries(kinds)) {
  const box = $("#root").appendChild(Object.assign(document.createElement("div"), { id: ariaLabel, style: "height: 120px" }));
  const made = editor.create(box, { value, ariaLabel, minimap: { enabled: false }, ...options });
  made.onDidChangeModelContent(() => say(`Holds ${JSON.stringify(made.getValue().slice(0, 100).replaceAll(" ", "_"))}.`));
}
