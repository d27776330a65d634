interface Stroke {
  key: string;
  code: string;
  number: number;
  text: string;
  shifted: boolean;
}

/** What `keyHandlers` gave, and the first key of the value. */
declare const config: {
  focused: { field: HTMLInputElement; handlers: { type: string; listener: Function; byReturn?: boolean }[]; isMac: boolean };
  first: Stroke;
};
