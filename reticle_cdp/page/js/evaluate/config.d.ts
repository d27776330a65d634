/** The value to describe. */
declare const config: unknown;
