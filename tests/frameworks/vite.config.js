import { svelte } from "@sveltejs/vite-plugin-svelte";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import { realpathSync } from "node:fs";

const installed = realpathSync("node_modules");
const older = ["react", "react-dom", "zustand"].map((name) => [name, `${installed}/../react18/node_modules/${name}`]);

function answer(server) {
  const json = (status, body) => (_, reply) => reply.writeHead(status, { "content-type": "application/json" }).end(body);
  server.middlewares.use("/api/stock", json(200, '{"left":12}'));
  server.middlewares.use("/api/broken", json(500, "{}"));
}

export default ({ mode }) => ({
  plugins: [react(), vue(), svelte({ configFile: false }), { name: "api", configureServer: answer, configurePreviewServer: answer }],
  resolve: { alias: mode === "react18" ? Object.fromEntries(older) : {} },
  cacheDir: ".vite/node_modules",
  build: { sourcemap: true, rolldownOptions: { input: mode === "react18" ? ["react.html"] : ["react.html", "vue.html", "svelte.html"] } },
});
