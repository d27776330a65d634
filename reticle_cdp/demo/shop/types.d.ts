interface Product { id: string; name: string; kind: string; price: number; note: string }
interface Line { id: string; name: string; price: number; quantity: number }
interface Order { lines: Line[]; total: number }
interface Receipt { id: number; total: number }

interface State {
  products: Product[];
  shown: Product[];
  searching: boolean;
  lines: Line[];
  count: number;
  percentOff: number;
  total: number;
  wishlist: string[];
  signedIn: boolean;
}

type Shop = typeof import("./shop.js").shop;
/** Given the healthy shop, the parts to put in place of its own. */
type Swap = (healthy: Shop) => Partial<Shop>;

interface Window {
  __reticle?: { signal(name: string, data?: unknown): void };
  __reticleStores?: Map<string, unknown>;
}
