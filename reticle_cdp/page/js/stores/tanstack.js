// TanStack Query: the `client` prop of its provider. Each query lies under its key, the parts joined by "/".

/** @param {any} cache */
function queriesIn(cache) {
  const nameOf = (/** @type {unknown[]} */ key) => key.map((part) => (isObject(part) ? JSON.stringify(part) : String(part))).join("/");
  return Object.fromEntries(
    listOf(cache.getAll()).map(({ queryKey, state: { status, fetchStatus, data, error } }) => [nameOf(listOf([queryKey]).flat()), { status, fetchStatus, data, error }]),
  );
}

adapters.push({
  rank: 1,
  find: ({ fibers }) =>
    fibers
      .map((fiber) => componentOf(fiber) && fiber.memoizedProps?.client)
      .filter((client) => hasMethods(client, "getQueryCache"))
      .map((client) => client.getQueryCache())
      .filter((cache) => hasMethods(cache, "getAll", "subscribe"))
      .map((cache) => ({ key: cache, library: "query", name: "query", read: () => queriesIn(cache), subscribe: (changed) => cache.subscribe(changed) })),
});
