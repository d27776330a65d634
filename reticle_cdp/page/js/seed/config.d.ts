declare const config: { origin: string; local: Record<string, string>; session: Record<string, string> };
