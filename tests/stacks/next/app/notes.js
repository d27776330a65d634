export const notes = (globalThis.notes ??= []);
