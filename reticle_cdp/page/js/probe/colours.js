// Reads a colour in any notation that CSS has.

function newPalette() {
  return /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
}

/** Red, green and blue up to 255, and alpha up to 1; null for what is no colour by itself. @param {string} colour in any notation */
function rgbaOf(colour) {
  const plain = /^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/.exec(colour);
  if (plain) return [plain[1], plain[2], plain[3], plain[4] ?? 1].map(Number);
  if (!CSS.supports("color", colour) || /currentcolor|inherit|initial|unset|revert|var\(|light-dark/i.test(colour)) return null;
  const palette = once(newPalette);
  /** @param {string} fill */
  const paint = (fill) => {
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = fill;
    palette.fillRect(0, 0, 1, 1);
    return [...palette.getImageData(0, 0, 1, 1).data];
  };
  // A canvas keeps little of a colour that is nearly clear, so the alpha is read apart.
  return [...paint(`rgb(from ${colour} r g b / 1)`).slice(0, 3), paint(colour)[3] / 255];
}
