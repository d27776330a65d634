import Link from "next/link";
import { pin } from "./actions";
import NoteForm from "./NoteForm";
import { notes } from "./notes";

export const dynamic = "force-dynamic";

export default function Notes() {
  return (
    <main>
      <h1>Notes</h1>
      <NoteForm />
      <ul>
        {notes.map((note, index) => (
          <li key={index}>Note: {note}</li>
        ))}
      </ul>
      {[1, 2].map((id) => (
        <form key={id} className="pin" action={pin.bind(null, id)} />
      ))}
      <Link href="/about">About</Link>
    </main>
  );
}
