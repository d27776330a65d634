// The page says "Saved" however the calls went. Its query chooses the link, the procedures and the name to send.
import { createTRPCClient, httpBatchLink, httpBatchStreamLink, httpLink } from "@trpc/client";
import superjson from "superjson";

const options = new URLSearchParams(location.search);
const say = (text) => (document.querySelector("p").textContent = text);
const link = { single: httpLink, batch: httpBatchLink, stream: httpBatchStreamLink }[options.get("link")];
const client = createTRPCClient({ links: [link({ url: "/trpc", transformer: superjson })] });

async function call(procedure) {
  const result = await client[procedure].mutate({ name: options.get("name") });
  if (result[Symbol.asyncIterator]) for await (const step of result) say(step);
}

document.querySelector("button").onclick = async () => {
  await Promise.allSettled(options.get("calls").split(",").map(call));
  say("Saved");
};
say("Ready");
