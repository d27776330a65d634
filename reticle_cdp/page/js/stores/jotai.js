// Jotai: a reducer hook whose state is `[value, store, atom]`. Only atoms in use are read, since reading one computes it.

/** @param {any} hook */
function holdsAtom({ memoizedState: held, queue }) {
  return queue && Array.isArray(held) && held.length === 3 && hasMethods(held[1], "get", "set", "sub") && hasMethods(held[2], "read");
}

/** @param {any} fiber */
function atomUses(fiber) {
  const uses = [];
  for (const hook of hooksOf(fiber)) if (holdsAtom(hook)) uses.push({ store: hook.memoizedState[1], atom: hook.memoizedState[2] });
  return uses;
}

/** An atom keeps its first name, so that two readings agree. @type {WeakMap<object, string>} */
const atomNames = new WeakMap();

adapters.push({
  rank: 1,
  find({ fibers, variables }) {
    const uses = fibers.flatMap(atomUses);
    return listOf(new Set(uses.map(({ store }) => store))).map((store) => {
      /** @type {Map<string, object>} */
      const atoms = new Map();
      for (const atom of new Set(uses.filter((use) => use.store === store).map((use) => use.atom))) {
        const name = atomNames.get(atom) || atom.debugLabel || variables.find(([name, value]) => name && value === atom)?.[0];
        if (name) atomNames.set(atom, name);
        atoms.set(name && !atoms.has(name) ? name : String(atom), atom);
      }
      return {
        key: store,
        library: "jotai",
        name: "jotai",
        read: () => Object.fromEntries(listOf(atoms).map(([name, atom]) => [name, attempt(() => store.get(atom))])),
        subscribe(changed) {
          const undo = listOf(atoms.values()).map((atom) => store.sub(atom, changed));
          return () => undo.forEach((unsubscribe) => unsubscribe());
        },
      };
    });
  },
});
