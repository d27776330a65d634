import express from "express";
import { total } from "./pricing.mjs";

const app = express();
app.get("/", (request, response) => response.sendFile("page.html", { root: "." }));
app.post("/crash", (request, response) => response.json({ total: total({}) }));
app.post("/swallow", (request, response) => {
  try {
    total({});
  } catch (error) {
    console.error("The total was left out:", error);
  }
  response.json({});
});
app.post("/fine", (request, response) => response.json({}));
app.listen(Number(process.argv[2]), "127.0.0.1");
