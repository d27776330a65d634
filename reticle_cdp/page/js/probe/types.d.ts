declare const config: { secretWords?: string; binding: string; componentEvent: string };

/** CSS, an element's id, a query, the whole document (null), or nothing in this document (false). */
type Scope = string | number | QueryScope | null | false;

interface QueryScope {
  query: Query;
  within: Scope;
}

interface Query {
  role?: string;
  name?: string;
  text?: string;
  label?: string;
  placeholder?: string;
  testid?: string;
  alt?: string;
  component?: string;
  css?: string;
  value?: string;
  self?: boolean;
  nth?: number;
}

/** What the documents above make of this one. `scopes` has one entry for each question. */
interface Setting {
  sight: number;
  exposed: boolean;
  /** Absent in the top document. */
  view?: FrameView;
  scopes: Scope[];
}

interface FrameView {
  /** The left, top, right and bottom of the part that is on the screen, in the frame's own pixels. */
  onScreen: number[] | null;
  scrolls: boolean;
}

/** What this document makes of a child frame. `within` says, for each scope, at which level it holds the frame. */
type ChildFrame = Omit<Setting, "scopes"> & { within: (number | null)[] };

type Question = { foundAtFirst?: boolean } & (
  | { ask: "element"; query: Query; state: string }
  | { ask: "text"; contains: string; visible: boolean; ignoreCase: boolean }
  | { ask: "content" }
);

/** One document's share of a fact. */
interface Answer {
  found?: boolean;
  value?: string;
  enclosed?: boolean;
  cut?: boolean;
  seen?: string;
  caveat?: string;
  count?: number;
  unsure?: number;
  flawed?: number;
  flaw?: string;
  pool?: number;
  rank?: number;
  flags?: boolean[];
}

interface Point {
  x: number;
  y: number;
}

/** What an action needs of its element. */
interface Needs {
  control: string;
  reach: "present" | "rendered" | "uncovered" | "pointer";
  enabled: boolean;
  guard: Pointer | null;
}

interface Summary {
  id: number;
  role: string;
  name: string;
  visible: boolean;
  states: string[];
  value?: string;
  attrs?: Record<string, string | null>;
  source?: string;
}

interface TreeLine {
  depth: number;
  role: string;
  name: string;
  id?: number;
  states?: string[];
  value?: string;
  frame?: string;
}

/** Whose work changed the page. */
type Author = "action" | "timer" | "scheduled" | "older" | "other";

type Pointer = "mouse" | "touch";
