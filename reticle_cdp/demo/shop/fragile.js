// Variants that work for as long as the server does. Only a fault trial tells them from the healthy shop.

import { shop } from "./shop.js";

/** @type {Record<string, Swap>} */
export const FRAGILE = {
  "status-never-checked": () => ({
    async sendOrder(order) {
      const reply = await shop.send("POST", "/api/orders", order);
      return reply.json();
    },
  }),
};
