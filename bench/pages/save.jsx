// The note of save.html, in React, with the effects and listeners that such an app has.

import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

function Note() {
  const [saves, setSaves] = useState(0);
  useEffect(() => {
    const onKey = () => {};
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [saves]);
  async function save() {
    await (await fetch("/api/save", { method: "POST", body: JSON.stringify({ title: "Groceries" }) })).json();
    setSaves(saves + 1);
  }
  return (
    <main>
      <h1>Note</h1>
      <label>Title <input defaultValue="Groceries" /></label>
      <button onClick={save}>Save</button>
      <p key={saves}>{saves ? `Saved ${saves}.` : "Not saved"}</p>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<Note />);
