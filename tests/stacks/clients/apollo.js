// The page says "Saved" however the mutation went. Its query chooses the link and the name to send.
import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";

const options = new URLSearchParams(location.search);
const say = (text) => (document.querySelector("p").textContent = text);

async function sha256(text) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

const http = new HttpLink({ uri: `/graphql${location.search}` });
const link = options.has("persisted") ? new PersistedQueryLink({ sha256 }).concat(http) : http;
const client = new ApolloClient({ link, cache: new InMemoryCache(), devtools: { enabled: false } });

let polls = 0;
client
  .watchQuery({ query: gql`query Count { count }`, pollInterval: 100, notifyOnNetworkStatusChange: true })
  .subscribe(({ loading }) => !loading && ++polls === 5 && say("Ready"));

document.querySelector("button").onclick = async () => {
  const mutation = gql`mutation Rename($name: String!) { rename(name: $name) }`;
  await client.mutate({ mutation, variables: { name: options.get("name") } }).catch(() => {});
  say("Saved");
};
