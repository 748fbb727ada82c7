/** Decoding marks, and drawing them on a canvas. */

/** @import { EncodedMark, Mark } from "./types.js" */

/**
 * @typedef {object} Theme
 * @property {string} textColour
 * @property {boolean} isDark
 * @property {number} unit Canvas pixels for each unit of a mark's `width` and `size`.
 */

/** @typedef {(value: number) => number} Scale */

const DASHES = { solid: [], dashed: [3.7, 1.8], dotted: [1, 1.7] }; // in line widths
const MAX_PIXEL_SIZE = 3; // up to this size a point is a block of whole pixels, which draws fastest

/** @type {WeakMap<object, { image: ImageData, layer: OffscreenCanvasRenderingContext2D }>} */
const scratchByCanvas = new WeakMap(); // new ones in each frame would keep the collector busy

/** @type {(count: number, radii: number[]) => number[][]} */
const createPolygon = (count, radii) =>
  Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * index) / count;
    const radius = radii[index % radii.length];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });

const POLYGONS = {
  diamond: createPolygon(4, [0.7]),
  triangle: createPolygon(3, [0.65]),
  star: createPolygon(10, [0.7, 0.28]),
};

/**
 * Attach its columns to each mark.
 * @param {{ marks: EncodedMark[] }[]} panels
 * @param {DataView} view
 * @returns {Mark[][]} The marks of each panel.
 */
export function decodeMarks(panels, view) {
  // A copy, because a Float64Array needs an aligned offset.
  const values = new Float64Array(
    view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength),
  );
  return panels.map(({ marks }) =>
    marks.map((mark) => {
      const columnCount = mark.kind === "band" || mark.kind === "segments" ? 3 : 2;
      const [x, y, yEnd = y] = Array.from({ length: columnCount }, (_, index) =>
        values.subarray(mark.offset + index * mark.count, mark.offset + (index + 1) * mark.count),
      );
      return { ...mark, x, y, yEnd };
    }),
  );
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 * @param {Scale} scaleX From a value to canvas pixels.
 * @param {Scale} scaleY
 * @param {Theme} theme
 */
export function drawMark(context, mark, scaleX, scaleY, theme) {
  const [x, y] = [mark.x.map(scaleX), mark.y.map(scaleY)];
  const size = mark.size * theme.unit;
  context.fillStyle = context.strokeStyle = getColour(mark, theme);
  context.globalAlpha = mark.opacity;
  context.lineWidth = mark.width * theme.unit;
  context.lineJoin = "bevel";
  context.setLineDash(DASHES[mark.dash].map((length) => length * context.lineWidth));
  context.beginPath();
  if (mark.kind === "band") {
    const yEnd = mark.yEnd.map(scaleY);
    x.forEach((_, index) => context.lineTo(x[index], y[index]));
    for (let index = x.length - 1; index >= 0; index--) context.lineTo(x[index], yEnd[index]);
    context.fill();
  } else if (mark.kind === "segments") {
    drawSegments(context, x, y, mark.yEnd.map(scaleY), size);
  } else {
    if (mark.kind === "line") drawLine(context, x, y);
    if (mark.size > MAX_PIXEL_SIZE) {
      x.forEach((_, index) => drawMarker(context, mark.shape, x[index], y[index], size));
    } else if (size) {
      drawBlocks(context, x, y, Math.round(size));
    }
  }
}

/**
 * Draw thousands of points as one image, which is several times faster than a call for each.
 * @param {CanvasRenderingContext2D} context
 * @param {Float64Array} x
 * @param {Float64Array} y
 * @param {number} side In canvas pixels.
 */
function drawBlocks(context, x, y, side) {
  const { canvas, fillStyle, globalAlpha: opacity } = context;
  const { width, height } = canvas;
  const { image, layer } = getScratchImage(canvas);
  const data = image.data.fill(0);
  for (let index = 0; index < x.length; index++) {
    const left = Math.round(x[index] - side / 2);
    const top = Math.round(y[index] - side / 2);
    for (let row = Math.max(top, 0); row < Math.min(top + side, height); row++) {
      for (let column = Math.max(left, 0); column < Math.min(left + side, width); column++) {
        const alphaIndex = 4 * (row * width + column) + 3;
        data[alphaIndex] += opacity * (255 - data[alphaIndex]);
      }
    }
  }
  layer.putImageData(image, 0, 0);
  Object.assign(layer, { fillStyle, globalCompositeOperation: "source-in" });
  layer.fillRect(0, 0, width, height); // colours the pixels, and keeps their alpha
  context.globalAlpha = 1;
  context.drawImage(layer.canvas, 0, 0);
}

/** @param {HTMLCanvasElement} canvas */
function getScratchImage(canvas) {
  const { width, height } = canvas;
  let scratch = scratchByCanvas.get(canvas);
  if (scratch?.image.width !== width || scratch.image.height !== height) {
    const layer = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, height).getContext("2d")
    );
    scratchByCanvas.set(canvas, (scratch = { image: new ImageData(width, height), layer }));
  }
  return scratch;
}

/**
 * @param {Mark} mark
 * @param {Theme} theme
 */
function getColour({ colour }, { textColour, isDark }) {
  if (colour === null) return textColour;
  return isDark ? `oklch(from ${colour} max(l, 0.68) c h)` : colour;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float64Array} x
 * @param {Float64Array} y
 */
function drawLine(context, x, y) {
  for (let index = 0; index < x.length; index++) {
    if (Number.isNaN(x[index] + y[index])) {
      context.stroke();
      context.beginPath();
    } else {
      context.lineTo(x[index], y[index]);
    }
  }
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float64Array} x
 * @param {Float64Array} y
 * @param {Float64Array} yEnd
 * @param {number} capWidth
 */
function drawSegments(context, x, y, yEnd, capWidth) {
  const width = context.lineWidth;
  for (let index = 0; index < x.length; index++) {
    context.fillRect(x[index] - width / 2, y[index], width, yEnd[index] - y[index]);
    for (const end of capWidth ? [y[index], yEnd[index]] : []) {
      context.fillRect(x[index] - capWidth / 2, end - width / 2, capWidth, width);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark["shape"]} shape
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function drawMarker(context, shape, x, y, size) {
  if (shape === "square") {
    context.fillRect(x - 0.45 * size, y - 0.45 * size, 0.9 * size, 0.9 * size);
    return;
  }
  context.beginPath();
  if (shape === "circle") context.arc(x, y, size / 2, 0, 2 * Math.PI);
  else for (const [dx, dy] of POLYGONS[shape]) context.lineTo(x + dx * size, y + dy * size);
  context.fill();
}
