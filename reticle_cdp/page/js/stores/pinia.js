// Pinia: the stores that the app has used so far, by id.

adapters.push({
  rank: 1,
  find: ({ vueApps }) =>
    vueApps
      .map((app) => app.config?.globalProperties?.$pinia?._s)
      .flatMap((stores) => (stores instanceof Map ? [...stores] : []))
      .filter(([id, store]) => hasMethods(store, "$subscribe") && !String(id).startsWith("__hot:"))
      .map(([id, store]) => ({
        key: store,
        library: "pinia",
        name: String(id),
        read: () => store.$state,
        subscribe: (changed) => store.$subscribe(changed, { detached: true, flush: "sync" }),
        mutable: true,
        derived: store,
      })),
});
