// The geometry that styles describe: the bounds of `clip` and `clip-path`, and transforms.

/** The bounds of the element's `clip` or `clip-path`. @param {Element} element @returns {Pick<Clip, "edges" | "intricate"> | null} */
function shapeOf(element) {
  const style = styleOf(element);
  const { clipPath } = style;
  const cut = /absolute|fixed/.test(oncePer(positionOf, element)) && style.clip !== "auto";
  if (!cut && clipPath === "none") return null;
  const box = element.getBoundingClientRect();
  const [scaleX, scaleY] = scaleOf(element, box);
  const size = [box.width / scaleX, box.height / scaleY];
  const bounds = cut ? boundsOfRect(style.clip, size) : boundsOfShape(clipPath, size);
  if (!bounds || bounds.some(Number.isNaN)) return { edges: [OPEN, OPEN], intricate: true };
  const [left, top, right, bottom] = bounds;
  // A rotated element's bounding box does not tell which side is which.
  if (right > left && bottom > top && oncePer(isTurned, element)) return { edges: [OPEN, OPEN], intricate: true };
  const across = { from: box.left + left * scaleX, to: box.left + right * scaleX };
  return { edges: [across, { from: box.top + top * scaleY, to: box.top + bottom * scaleY }] };
}

/** Left, top, right and bottom. @param {string} rect @param {number[]} size */
function boundsOfRect(rect, [width, height]) {
  const [top, right, bottom, left] = rect.slice(5, -1).split(/,? /).map((side, index) => (side === "auto" ? [0, width, height, 0][index] : parseFloat(side)));
  return [left, top, right, bottom];
}

/** Left, top, right and bottom; null for a shape that only the browser can work out. @param {string} shape @param {number[]} size */
function boundsOfShape(shape, [width, height]) {
  const [, kind, inner = ""] = /^(\w+)\((.*)\)$/.exec(shape) ?? [];
  const lengths = (/** @type {string} */ list) => [...(list.match(/\w+\([^()]*\)|[^\s,]+/g) ?? [])];
  if (kind === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths(inner.split(" round ")[0]);
    return [pixels(left, width), pixels(top, height), width - pixels(right, width), height - pixels(bottom, height)];
  }
  if (kind === "polygon") {
    const points = lengths(inner.replace(/^(evenodd|nonzero),/, ""));
    const [xs, ys] = [width, height].map((whole, axis) => points.filter((_, at) => at % 2 === axis).map((one) => pixels(one, whole)));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }
  if (kind !== "circle" && kind !== "ellipse") return null;
  const [[first = "", second = first], [atX = "50%", atY = "50%"] = []] = inner.split(/\bat /).map(lengths);
  const diagonal = Math.hypot(width, height) / Math.SQRT2;
  const [across, down] = kind === "circle" ? [pixels(first, diagonal), pixels(first, diagonal)] : [pixels(first, width), pixels(second, height)];
  const [x, y] = [pixels(atX, width), pixels(atY, height)];
  return [x - across, y - down, x + across, y + down];
}

/** NaN for anything but pixels, a percentage or their sum. @param {string} length computed @param {number} whole */
function pixels(length, whole) {
  const terms = length.replace(/^calc\((.*)\)$/, "$1").replaceAll("- ", "-").replaceAll("+ ", "").split(" ");
  return terms.reduce((sum, term) => sum + parseFloat(term) * (term.endsWith("%") ? whole / 100 : 1), 0);
}

/** How the element turns and scales what it holds. @param {Element} element */
function transformOf(element) {
  const { transform, rotate, scale } = styleOf(element);
  const matrix = new DOMMatrix();
  if (rotate !== "none") {
    const parts = rotate.split(" ");
    const angle = parseFloat(parts.pop() ?? "");
    const [x, y, z] = parts.length === 3 ? parts.map(Number) : ["x", "y", "z"].map((axis) => Number(axis === (parts[0] ?? "z")));
    matrix.rotateAxisAngleSelf(x, y, z, angle);
  }
  if (scale !== "none") {
    const [x, y = x, z = 1] = scale.split(" ").map(Number);
    matrix.scaleSelf(x, y, z);
  }
  return transform === "none" ? matrix : matrix.multiplySelf(new DOMMatrix(transform));
}

/** Whether the element lies on a plane whose back is both hidden and turned to us. @param {Element} element @returns {boolean} */
function facesAway(element) {
  const style = styleOf(element);
  let parent = flatParent(element);
  const oneSided = style.backfaceVisibility === "hidden";
  if (!oneSided && !(parent && oncePer(facesAway, parent))) return false;
  if (!oneSided && style.transform === "none" && style.rotate === "none") return !isInTopLayer(element);
  // In a shared 3D space it is a plane of its own, which its ancestors there turn but do not hide.
  const matrix = transformOf(element);
  const sharesSpace = (/** @type {Element} */ holder) => styleOf(holder).transformStyle === "preserve-3d" || styleOf(holder).display === "contents";
  for (; parent && sharesSpace(parent); parent = flatParent(parent)) matrix.preMultiplySelf(transformOf(parent));
  return (oneSided && matrix.inverse().m33 < 0) || (parent !== null && oncePer(facesAway, parent));
}
