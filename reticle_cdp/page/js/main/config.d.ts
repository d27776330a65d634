declare const config: {
  /** The name of the CDP binding through which facts are reported. */
  binding: string;
  allow: string[];
  deny: string[];
  /** Loopback ports that are never an app. */
  ownPorts: number[];
};

/** Our copies of the built-ins, which the stores bundle shares. */
declare const builtins: object;
/** An array whose methods the app cannot have replaced. */
declare function listOf<T = any>(items?: Iterable<T>): T[];
