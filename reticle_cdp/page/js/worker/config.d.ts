interface Diverted {
  urlContains: string;
  method: string | null;
}

declare const config: { tab: string; diverted: Diverted[] };

/** From the console's own API. */
declare function getEventListeners(target: EventTarget): Record<string, { listener: EventListener; useCapture: boolean; once: boolean }[]>;
