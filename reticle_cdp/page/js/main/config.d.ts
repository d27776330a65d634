declare const config: {
  /** The name of the CDP binding through which facts are reported. */
  binding: string;
  allow: string[];
  deny: string[];
  /** Loopback ports that are never an app. */
  ownPorts: number[];
};
