const { test: base, expect } = require("@playwright/test");

const { endpoints, titles } = JSON.parse(process.env.BENCH_SUITE);

// Each worker has a browser of its own, as it would if it launched one.
const test = base.extend({
  browser: [
    async ({ playwright }, use, { parallelIndex }) => use(await playwright.chromium.connectOverCDP(endpoints[parallelIndex])),
    { scope: "worker" },
  ],
});

for (const title of titles) {
  test(title, async ({ page }) => {
    const [posts, errors] = [[], []];
    page.on("response", (reply) => reply.request().method() === "POST" && posts.push(reply.status()));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto("/form.html");
    await page.getByLabel("Title").fill(title);
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Saved.")).toBeVisible();
    expect({ posts, errors }).toEqual({ posts: [200], errors: [] });
  });
}
