// The words that a program prints when it has no value to print.

const DEBRIS = /undefined|NaN|\[object \w+\]|Invalid [Dd]ate/;
const GEOMETRY = ["d", "points", "transform", "x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "width", "height", "viewBox"];
const CODE = "code, pre, kbd, samp, var, tt, textarea, [role=code], .cm-editor, .CodeMirror, .monaco-editor, .ace_editor, .hljs";
/** So many characters on either side tell a value from a word in a sentence. */
const CONTEXT = 120;

/** @param {Element} element */
function isCode(element) {
  return isEditable(element) || flatClosest(element, (holder) => is(holder, CODE)) !== null;
}

/** @param {Text} node */
function isReadable(node) {
  return oncePer(sightOfText, node) === VISIBLE;
}

/** The text on the same line of prose, before and after the node. @param {Text} node */
function textAround(node) {
  const block = flatClosest(node, (holder) => !/^(inline|contents)$/.test(styleOf(holder).display));
  if (!block?.contains(node)) return ["", ""];
  const [before, after] = [new Range(), new Range()];
  for (const range of [before, after]) range.selectNodeContents(block);
  before.setEndBefore(node);
  after.setStartAfter(node);
  return block.childElementCount > 50 ? ["", ""] : [before.toString(), after.toString()];
}

observers.debris = function* () {
  for (const { node, element } of once(scene).runs) {
    if (!DEBRIS.test(node.data) || isCode(element) || !isReadable(node)) continue;
    const [before, after] = textAround(node);
    const cell = element.closest("td");
    const column = clip(tidy(cell?.closest("table")?.rows[0]?.cells[cell.cellIndex]?.textContent ?? ""), 40);
    for (const { 0: word, index } of [...node.data.matchAll(new RegExp(DEBRIS, "g"))].slice(0, 5)) {
      const lead = (before + node.data.slice(0, index)).replace(/\s+/g, " ").slice(-CONTEXT).toWellFormed();
      const tail = (node.data.slice(index + word.length) + after).replace(/\s+/g, " ").slice(0, CONTEXT).toWellFormed();
      const neighbours = [/\p{L}*\P{L}*$/u.exec(lead)?.[0], /^\P{L}*\p{L}*/u.exec(tail)?.[0]];
      yield [element, { word, column, near: neighbours.join().replace(/\d+/g, "") }, () => ({ before: lead, after: tail })];
    }
  }
  for (const { element } of once(scene).elements) {
    const attribute = element instanceof SVGElement && GEOMETRY.find((name) => element.getAttribute(name)?.includes("NaN"));
    if (attribute && isVisible(element.ownerSVGElement ?? element)) yield [element, { word: "NaN", attribute }];
  }
};
