// Svelte 5: a development build notes on each element where it was written.

/** @param {any} element @returns {ComponentInfo | null} */
function svelteInfo(element) {
  const meta = element?.__svelte_meta;
  if (typeof meta?.loc?.file !== "string") return null;
  const files = listOf([meta.loc.file]);
  for (let block = meta.parent; block; block = block.parent) if (block.type === "component") files.push(block.file);
  const components = files.filter((file, index) => file !== files[index - 1]).map(fileStem);
  return { components, declared: { file: meta.loc.file, line: meta.loc.line, holding: `<${element.localName}` } };
}

/** Null if no element says where it was written. @param {string} name */
function svelteElementsOf(name) {
  /** @type {Element[]} */
  const found = [];
  let described = false;
  walkElements((element) => {
    const components = svelteInfo(element)?.components;
    described ||= Boolean(components);
    return components?.includes(name) && found.push(element);
  });
  return described ? found : null;
}
