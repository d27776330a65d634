declare const config: {
  /** The type of the event by which the probe asks for a component's elements. */
  componentEvent: string;
  redacted: string;
};

/** An array whose methods the app cannot have replaced. It is slow to make, so code that runs for each fiber uses plain loops. */
declare function listOf<T = any>(items?: Iterable<T>): T[];

interface Store {
  /** The same object each time that this store is found. */
  key: object;
  library: string;
  name: string;
  read(): unknown;
  /** Returns an unsubscribe function, or an object that has one. */
  subscribe?(changed: () => void): unknown;
  /** Its state is changed in place, so an earlier state has to be copied to be kept. */
  mutable?: boolean;
  /** Where a path is tried when the state lacks its first key: computed values. */
  derived?: object;
  aliases?: string[];
}

/** What one pass over the page found. */
interface PageScan {
  fibers: any[];
  vueApps: any[];
  /** Variables that the app's components can see. A name is empty where a minifier may have made it. */
  variables: [string, any][];
}

interface Limits {
  depth: number;
  items: number;
  keys: number;
  text: number;
  /** The rough size of the whole. */
  characters: number;
  /** Strings to mask. */
  hidden?: Set<string>;
}

interface Question {
  path: string;
  store: string | null;
}

/** `fit` is 2 if the store has the whole path, 1 if it has the first key, else 0. */
interface Answer {
  fit: number;
  value?: unknown;
  cut?: boolean;
  /** The keys at the point where the path ends early. */
  keys?: string[];
  /** In a sample, what caused the change: the action, a timer or something else. */
  by?: string;
}

/** What a framework knows of an element. */
interface ComponentInfo {
  components: string[];
  /** Lines of a stack: where the element was written, then where each of its owners was. */
  frames?: string[];
  declared?: { file: string; line?: number; holding?: string };
  /** Its component's own state and props. */
  own?: () => object;
}
