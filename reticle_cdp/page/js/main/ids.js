// Notes the random ids that an action makes, since a double submit that makes one for each request looks like two records.

const MOST_DRAWS = 100;

/** Never a whole value, which may be a key: the end of a UUID, or how many bytes were drawn. @param {string | number} sign */
function noteDraw(sign) {
  if (isActionOpen() && latestJob.draws.length < MOST_DRAWS) latestJob.draws.push(sign);
}

features.push({
  install() {
    observeCalls(page.Crypto?.prototype, "randomUUID", (id) => noteDraw(/.{8}$/.exec(id)?.[0] ?? ""));
    observeCalls(page.Crypto?.prototype, "getRandomValues", ({ length }) => length > 1 && noteDraw(length));
  },
});
