import { basicSetup, EditorView } from "codemirror";

new EditorView({
  parent: $("#root"),
  doc: "an old line\n".repeat(300),
  extensions: [
    basicSetup,
    EditorView.theme({ "&": { height: "120px" } }),
    EditorView.contentAttributes.of({ "aria-label": "Code" }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) say(`Holds ${JSON.stringify(state.sliceDoc(0, 100).replaceAll(" ", "_"))}.`);
    }),
  ],
});
