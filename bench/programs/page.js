// Plays the program in `PROGRAM`. A click saves and says so at once; the chain of links then leads to one more write.

const post = (path, body, headers) => fetch(path, { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } });
const save = (body, headers) => post(`/api/${PROGRAM.seed}/save`, body, headers);
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));

const NOISE = {
  "a poll": () => setInterval(() => fetch("/slow/data.txt?ms=20"), 250),
  "a poll of the same URL": () => setInterval(() => save({ what: "presence" }), 200),
  "a failing heartbeat": async () => {
    for (;;) await post("/api/beat", {}).then(() => pause(150));
  },
  "a clock": () => {
    const clock = box();
    setInterval(() => requestAnimationFrame(() => (clock.textContent = Date.now() % 1000)), 300);
  },
  "a feed": () => {
    const ticker = box();
    const feed = new EventSource("/feed");
    feed.onmessage = ({ data }) => setTimeout(() => (ticker.textContent = data), 50);
    // A page in the history cache would keep its connection, and a host has only six.
    addEventListener("pagehide", () => feed.close());
  },
};

let [longestLink, linkBegan] = [0, 0];

function finish() {
  const body = PROGRAM.ending === "repeated" ? { what: "order" } : { what: "receipt" };
  save(body, { "x-longest-link": longestLink });
}

const start = PROGRAM.links.reduceRight((then, [name, ms]) => {
  let waiting = false;
  const begin = LINKS[name](ms, () => {
    if (!waiting) return;
    waiting = false;
    longestLink = Math.max(longestLink, performance.now() - linkBegan);
    then();
  });
  return () => {
    [waiting, linkBegan] = [true, performance.now()];
    begin();
  };
}, finish);

for (const name of PROGRAM.noise) NOISE[name]();
document.querySelector("button").onclick = async () => {
  await save({ what: "order" });
  document.querySelector("output").textContent = "Saved";
  start();
};
