// Serves Apollo Client at /apollo and tRPC's client at /trpc-page, each with a real back end. Usage: node server.js PORT
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { initTRPC, TRPCError } from "@trpc/server";
import { createHTTPHandler } from "@trpc/server/adapters/standalone";
import { buildSync } from "esbuild";
import { buildSchema, graphql } from "graphql";
import superjson from "superjson";

const schema = buildSchema("type Query { count: Int } type Mutation { rename(name: String!): String }");
const rootValue = {
  count: () => 1,
  rename({ name }) {
    if (name === "taken") throw new Error("That name is taken");
    return name;
  },
};
const documents = new Map();

/** The page's query is its own, so that each test begins with no persisted query known. */
async function answerGraphql(request, response) {
  const { query, variables, extensions } = await json(request);
  const key = request.url + extensions?.persistedQuery?.sha256Hash;
  if (query) documents.set(key, query);
  const source = query ?? documents.get(key);
  const result = source
    ? await graphql({ schema, rootValue, source, variableValues: variables })
    : { errors: [{ message: "PersistedQueryNotFound", extensions: { code: "PERSISTED_QUERY_NOT_FOUND" } }] };
  response.writeHead(variables?.name === "crash" ? 500 : 200, { "content-type": "application/json" }).end(JSON.stringify(result));
}

const t = initTRPC.create({ transformer: superjson });
const withInput = t.procedure.input((input) => input);
const router = t.router({
  rename: withInput.mutation(({ input }) => {
    if (input.name === "taken") throw new TRPCError({ code: "CONFLICT", message: "That name is taken" });
    return { name: input.name, at: new Date() };
  }),
  log: t.procedure.mutation(() => ({ id: 1, error: "A logged error is data" })),
  steps: withInput.mutation(async function* ({ input }) {
    yield "one";
    if (input.name === "taken") throw new Error("The second step failed");
    yield "two";
  }),
});
const answerTrpc = createHTTPHandler({ router, basePath: "/trpc/" });

function page(entry) {
  const [script] = buildSync({ entryPoints: [`${import.meta.dirname}/${entry}`], bundle: true, write: false }).outputFiles;
  return `<!doctype html><link rel="icon" href="data:,"><button>Save</button><p></p><script>${script.text}</script>`;
}
const pages = { "/apollo": page("apollo.js"), "/trpc-page": page("trpc.js") };

createServer((request, response) => {
  const path = request.url.split("?")[0];
  if (path === "/graphql") return answerGraphql(request, response);
  if (path.startsWith("/trpc/")) return answerTrpc(request, response);
  response.writeHead(pages[path] ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(pages[path]);
}).listen(Number(process.argv[2]), "127.0.0.1");
