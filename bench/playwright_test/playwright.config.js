// sections/suite.py runs this, and passes what it has set up in BENCH_SUITE.
const { origin, endpoints, login, output } = JSON.parse(process.env.BENCH_SUITE);

module.exports = {
  fullyParallel: true,
  workers: endpoints.length,
  reporter: "dot",
  outputDir: output,
  use: { baseURL: origin, storageState: login },
};
