declare const config: {
  /** The name of the CDP binding, which only this world has. */
  binding: string;
  allow: string[];
  deny: string[];
  ownPorts: number[];
};

interface Point {
  x: number;
  y: number;
}

interface Line {
  kind: "action" | "yes" | "no" | "unknown" | "no-fault" | "refused" | "problem" | "agent" | "person" | "flag" | "fixed" | "state";
  text: string;
  /** The number of the message or flag that the line shows. */
  letter: number | null;
}

type Size = "full" | "bar" | "dot";

/** What the person has set up or half written. The daemon hands it to the next document. */
interface Saved {
  size: Size;
  offset: Point;
  message: string;
  note: string;
  /** Where in the page the note that is being written points. */
  noteAt: Point | null;
  typingIn: "message" | "note" | null;
}

/** What the daemon wants shown. */
interface View {
  state: "active" | "paused" | "ended";
  summary: string;
  /** The worst of the results, which colours an ending. */
  outcome: "yes" | "no" | "unknown" | null;
  /** Null if it is not to fade. */
  fadesInMs: number | null;
  /** When the agent read each message and flag, by its number. */
  readAt: Record<string, number | undefined>;
  tally: { yes: number; no: number; unknown: number };
  /** Those that this document has not been sent. */
  lines: Line[];
  notice: { asks: boolean; text: string } | null;
  /** The open marks on this page, in page coordinates. */
  pins: (Point & { id: string })[];
  annotate: boolean;
  longestText: number;
  takesMessages: boolean;
  takesMarks: boolean;
}

/** Sent with a document's first view only. */
interface Start {
  saved: Saved | null;
  invisible: boolean;
  busy: boolean;
}

/** The input that the agent is about to send. */
interface AgentInput {
  point: Point | null;
  /** `press` and `hover` go to the point; `anywhere` is a drag or a wheel. */
  pointer: "press" | "hover" | "anywhere" | null;
  keys: string[];
}
