// The select action, on a <select>.

/** @param {HTMLSelectElement} list @param {string[]} values @returns {{options: HTMLOptionElement[], problem?: string}} */
function optionsFor(list, values) {
  const all = [...list.options];
  /** @param {string} reason */
  const refuse = (reason) => {
    const listed = all.slice(0, 25).map((option) => `${quote(option.label)} (value ${quote(option.value)})`);
    const more = all.length > listed.length ? `, and ${all.length - listed.length} more` : "";
    return { options: [], problem: `${reason}. Its options: ${listed.join(", ") || "none"}${more}` };
  };
  if (values.length !== 1 && !list.multiple) return refuse("takes exactly one option");
  const options = [];
  for (const value of values) {
    const byValue = all.find((option) => option.value === value);
    const byLabel = all.filter((option) => tidy(option.label) === tidy(value));
    if (byValue && byLabel.length && !byLabel.includes(byValue)) return refuse(`has ${quote(value)} as one option's value and another's label`);
    const named = byValue ? [byValue] : byLabel.length ? byLabel : all.filter((option) => fold(option.label) === fold(value));
    if (!named.length) return refuse(`has no option ${quote(value)}`);
    if (new Set(named.map((option) => option.value)).size > 1) return refuse(`has several options labelled ${quote(value)}`);
    if (named[0].matches(":disabled")) return refuse(`has the option ${quote(value)} disabled`);
    options.push(named[0]);
  }
  return { options };
}

api.optionProblem = onElement((list, /** @type {string[]} */ values) => (list instanceof HTMLSelectElement && optionsFor(list, values).problem) || "");

api.chooseOptions = onElement((list, /** @type {string[]} */ values) => {
  if (!(list instanceof HTMLSelectElement)) return { native: false };
  const { options, problem } = optionsFor(list, values);
  if (problem) return { problem };
  takeFocus(list);
  for (const option of list.options) if (list.multiple || options.includes(option)) option.selected = options.includes(option);
  announceEdit(list);
  return { expected: options.sort((first, second) => first.index - second.index).map((option) => option.value).join(", ") };
});
