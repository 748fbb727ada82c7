/** The legend beneath a panel. */

/** @import { Mark } from "./types.js" */
/** @import { Theme } from "./marks.js" */

import { createElement } from "./dom.js";
import { drawMark } from "./marks.js";

const SWATCH_WIDTH = 22; // in the units of a mark's size
const SWATCH_HEIGHT = 14;

// The x, y and yEnd of each kind's sample, as fractions of the swatch.
const SAMPLES = {
  points: [[0.5], [0.5], [0.5]],
  line: [[-1, 0.5, 2], [0.5, 0.5, 0.5], []],
  band: [[0, 1], [0.15, 0.15], [0.85, 0.85]],
  segments: [[0.5], [0.1], [0.9]],
};

export class Legend {
  element = createElement("div", { class: "polylab-legend" });
  /** @type {Map<string, HTMLElement>} Kept, because a drag can show and hide an entry often. */
  #entries = new Map();
  /** @type {Theme | null} */
  #theme = null;

  /**
   * @param {Mark[]} marks
   * @param {Theme} theme
   */
  update(marks, theme) {
    if (theme !== this.#theme) this.#entries.clear();
    this.#theme = theme;
    const labelled = marks.filter((mark) => mark.label);
    const marksByLabel = new Map(labelled.map((mark) => [mark.label, mark]));
    const entries = [...marksByLabel].map(([label, mark]) => {
      const key = JSON.stringify([label, mark.colour, mark.kind]);
      const entry =
        this.#entries.get(key) ?? createElement("span", {}, drawSwatch(mark, theme), label ?? "");
      this.#entries.set(key, entry);
      return entry;
    });
    const { children } = this.element;
    const hasChanged = entries.some((entry, index) => entry !== children[index]);
    if (hasChanged || entries.length !== children.length) this.element.replaceChildren(...entries);
  }
}

/**
 * @param {Mark} mark
 * @param {Theme} theme
 */
function drawSwatch(mark, theme) {
  const canvas = createElement("canvas");
  const width = (canvas.width = Math.ceil(SWATCH_WIDTH * theme.unit));
  const height = (canvas.height = Math.ceil(SWATCH_HEIGHT * theme.unit));
  const [x, y, yEnd] = SAMPLES[mark.kind].map((values) => Float64Array.from(values));
  const size = mark.kind === "points" ? Math.min(Math.max(mark.size, 6), 11) : mark.size;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  drawMark(context, { ...mark, x, y, yEnd, size }, (v) => v * width, (v) => v * height, theme);
  // As an image, because every canvas in the page adds to the cost of each frame.
  return createElement("img", { alt: "", src: canvas.toDataURL() });
}
