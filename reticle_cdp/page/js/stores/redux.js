// Redux: the `store` prop of its Provider.

adapters.push({
  rank: 1,
  find: ({ fibers, variables }) =>
    listOf([...fibers.map((fiber) => componentOf(fiber) && fiber.memoizedProps?.store), ...variables.map(([, value]) => value)])
      .filter((store) => hasMethods(store, "getState", "subscribe", "dispatch", "replaceReducer"))
      .map((store) => ({ ...subscribable(store), library: "redux", name: "redux" })),
});
