// ARIA roles, as Chromium computes them.

/** @param {string} list */
function wordSet(list) {
  return new Set(list.split(/\s+/));
}

const ARIA_ROLES = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox comment complementary contentinfo definition deletion dialog document emphasis feed figure form
  generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar
  menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph progressbar radio radiogroup region
  row rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader separator slider spinbutton status strong
  subscript suggestion superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
  treeitem`);
const WIDGET_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`);
const ROLE_SYNONYMS = new Map([["image", "img"], ["presentation", "none"], ["directory", "list"]]);

const TAG_ROLES = new Map(Object.entries({
  address: "group", article: "article", blockquote: "blockquote", button: "button", caption: "caption", code: "code",
  datalist: "listbox", dd: "definition", del: "deletion", details: "group", dfn: "term", dialog: "dialog", dt: "term",
  em: "emphasis", fieldset: "group", figure: "figure", form: "form", h1: "heading", h2: "heading", h3: "heading",
  h4: "heading", h5: "heading", h6: "heading", hgroup: "group", hr: "separator", iframe: "iframe", ins: "insertion",
  main: "main", mark: "mark", math: "math", menu: "list", meter: "meter", nav: "navigation", ol: "list",
  optgroup: "group", option: "option", output: "status", p: "paragraph", progress: "progressbar", s: "deletion",
  search: "search", strong: "strong", sub: "subscript", sup: "superscript", table: "table", textarea: "textbox",
  time: "time", ul: "list",
}));
const INPUT_ROLES = new Map(Object.entries({
  button: "button", checkbox: "checkbox", color: "button", file: "button", hidden: "none", image: "button",
  number: "spinbutton", radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
}));
/** Tags whose role depends on their attributes or place, by the roles that they may take. */
const CONDITIONAL_TAGS = new Map(Object.entries({
  banner: "header", button: "input, summary", cell: "td", checkbox: "input", columnheader: "th",
  combobox: "input, select", complementary: "aside", contentinfo: "footer", generic: "*", gridcell: "td",
  img: "img, svg", link: "a, area", listbox: "select", listitem: "li", none: "*", radio: "input", region: "section",
  row: "tr", rowgroup: "thead, tbody, tfoot", rowheader: "th", searchbox: "input", sectionfooter: "footer",
  sectionheader: "header", slider: "input", spinbutton: "input", textbox: "input",
}));
const TABLE_PARTS = wordSet("thead tbody tfoot tr td th");
const SECTIONING = "article, aside, nav, section, [role=article], [role=complementary], [role=navigation]";

/** @param {string} role */
function canonicalRole(role) {
  const lower = role.trim().toLowerCase();
  return ROLE_SYNONYMS.get(lower) ?? lower;
}

/** CSS for every element that could have the role. @param {string} role */
function selectorForRole(role) {
  const tags = [...TAG_ROLES].filter(([, native]) => native === role).map(([tag]) => tag);
  return ["[role]", ...tags, CONDITIONAL_TAGS.get(role) ?? []].flat().join() + once(orCustomElements);
}

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const stated = ariaOf(element, "role")?.split(/\s+/).map(canonicalRole);
  const role = stated?.find((token) => ARIA_ROLES.has(token) || /^(doc|graphics)-/.test(token));
  if (!role || (role === "none" && (is(element, FOCUSABLE) || hasAriaName(element)))) return nativeRole(element);
  return role === "region" && !hasAuthorName(element) ? nativeRole(element) : role;
}

/** @param {Element} element */
function hasAriaName(element) {
  return Boolean(ariaOf(element, "aria-label")?.trim()) || (element.hasAttribute("aria-labelledby") && labelledBy(element).length > 0);
}

/** @param {Element} element */
function hasAuthorName(element) {
  return hasAriaName(element) || Boolean(element.getAttribute("title"));
}

/** @param {Element} element @returns {string} */
function nativeRole(element) {
  const tag = element.localName;
  const fixed = TAG_ROLES.get(tag);
  if (fixed) return fixed;
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES.get(element.type) ?? "textbox";
    return element.list && /textbox|searchbox|spinbutton/.test(role) ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement) return element.size > 1 || (element.multiple && element.size !== 1) ? "listbox" : "combobox";
  if (tag === "a" || tag === "area") return ["href", "xlink:href", "onclick"].some((key) => element.hasAttribute(key)) ? "link" : "generic";
  if (tag === "img") return element.getAttribute("alt") === "" && !hasAuthorName(element) ? "none" : "img";
  if (tag === "svg") return hasAuthorName(element) || element.querySelector(":scope > title") ? "img" : "generic";
  if (tag === "summary") return element.parentElement instanceof HTMLDetailsElement ? "button" : "generic";
  if (tag === "section") return hasAuthorName(element) ? "region" : "generic";
  if (tag === "aside") return !isInside(element, SECTIONING) || hasAuthorName(element) ? "complementary" : "generic";
  if (tag === "header") return isInside(element, `${SECTIONING}, main, [role=main]`) ? "sectionheader" : "banner";
  if (tag === "footer") return isInside(element, `${SECTIONING}, main, [role=main]`) ? "sectionfooter" : "contentinfo";
  if (tag === "li") return element.parentElement && roleOf(element.parentElement) === "none" ? "none" : "listitem";
  return TABLE_PARTS.has(tag) ? tablePartRole(element) : "generic";
}

/** @param {Element} element @param {string} selector */
function isInside(element, selector) {
  return flatClosest(flatParent(element), (ancestor) => is(ancestor, selector)) !== null;
}

/** @param {Element} part */
function tablePartRole(part) {
  const table = part.closest("table");
  const kind = table ? oncePer(roleOf, table) : "table";
  if (!/^(table|grid|treegrid)$/.test(kind)) return "generic";
  if (part.localName === "tr") return "row";
  if (part.localName === "td") return kind === "table" ? "cell" : "gridcell";
  if (part.localName !== "th") return "rowgroup";
  const scope = part.getAttribute("scope")?.toLowerCase();
  if (scope) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const cells = [...(part.parentElement?.children ?? [])];
  return cells.some((cell) => cell.localName === "td" && cell.hasChildNodes()) ? "rowheader" : "columnheader";
}
