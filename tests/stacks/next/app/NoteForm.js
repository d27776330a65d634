"use client";
import { useActionState, useEffect, useState } from "react";
import { save } from "./actions";

export default function NoteForm() {
  const [state, action] = useActionState(save, null);
  const [ready, setReady] = useState(false);
  const [title, setTitle] = useState("");
  useEffect(() => setReady(true), []);
  return (
    <form action={action}>
      <input name="title" aria-label="Title" value={title} onChange={(event) => setTitle(event.target.value)} />
      <button>Save</button>
      <button type="button" onClick={() => document.querySelectorAll(".pin").forEach((form) => form.requestSubmit())}>
        Pin both
      </button>
      <button type="button" onClick={(event) => save(null, new FormData(event.target.form)).catch(() => {})}>
        Save quietly
      </button>
      <p>{state ? "Sent" : ready && "Ready"}</p>
      <p>{state?.error}</p>
    </form>
  );
}
