/** One panel: axes as HTML text, and marks on a background and a foreground canvas. */

/** @import { Connection } from "./connection.js" */
/** @import { Theme } from "./marks.js" */
/** @import { Axis, Handle, Mark, PanelLayout } from "./types.js" */

import { createElement } from "./dom.js";
import { HandleLayer } from "./handles.js";
import { Legend } from "./legend.js";
import { drawMark } from "./marks.js";
import { createScale } from "./scale.js";
import { Tooltip } from "./tooltip.js";

const REFERENCE_FONT_SIZE = 14; // CSS pixels, at which marks have their nominal size
const LABEL_LINE_LENGTH = 18; // characters that fit beside a plot area of the least height

export class Panel {
  element = createElement("div", { class: "polylab-panel" });
  plot = createElement("div", { class: "polylab-plot", role: "group", tabindex: "0" });
  /** @type {Mark[]} */
  #backgroundMarks = [];
  /** @type {Mark[]} */
  #foregroundMarks = [];
  #background = createElement("canvas", { "aria-hidden": "true" });
  #foreground = createElement("canvas", { "aria-hidden": "true" });
  #legend = new Legend();
  /** @type {Theme | null} Null until the panel has been measured. */
  #theme = null;
  #index;
  #connection;
  #handles;
  #tooltip;

  /**
   * @param {PanelLayout} layout
   * @param {number} index
   * @param {Connection} connection
   */
  constructor(layout, index, connection) {
    const { xAxis, yAxis, aspect } = (this.layout = layout);
    this.scaleX = createScale(xAxis);
    this.scaleY = createScale(yAxis);
    this.#index = index;
    this.#connection = connection;
    this.plot.ariaLabel = `${yAxis.label} against ${xAxis.label}`;
    this.plot.ariaDescription = "The arrow keys read the plotted values.";
    this.plot.append(this.#background, this.#foreground);
    this.#handles = new HandleLayer(this);
    this.#tooltip = new Tooltip(this);
    const tickLength = Math.max(1, ...yAxis.ticks.map(([, text]) => text.length));
    const labelLines = Math.min(Math.ceil(yAxis.label.length / LABEL_LINE_LENGTH), 3);
    this.element.style.cssText = `--aspect: ${aspect}; --tick-length: ${tickLength};
      --label-lines: ${labelLines}`;
    this.element.append(
      ...createAxis(yAxis, "y", this.scaleY),
      this.plot,
      ...createAxis(xAxis, "x", this.scaleX),
      this.#legend.element,
    );
  }

  get marks() {
    return [...this.#backgroundMarks, ...this.#foregroundMarks];
  }

  /** @param {Mark[]} marks */
  setBackground(marks) {
    this.#backgroundMarks = marks;
    this.#paint(this.#background, marks);
  }

  /**
   * @param {Mark[]} marks
   * @param {Handle[]} handles
   */
  setForeground(marks, handles) {
    this.#foregroundMarks = marks;
    this.#paint(this.#foreground, marks);
    this.#handles.update(handles);
    this.#tooltip.update();
    if (this.#theme) this.#legend.update(this.marks, this.#theme);
  }

  /** Match the canvases to the panel's size on screen and to the theme, and draw them again. */
  measure() {
    // The bounding box includes CSS transforms, so an enlarged slide stays sharp.
    const box = this.plot.getBoundingClientRect();
    const [width, height] = [box.width, box.height].map((v) => Math.round(v * devicePixelRatio));
    if (!width) return;
    const { color: textColour, fontSize } = getComputedStyle(this.plot);
    const [red, green, blue] = (textColour.match(/[\d.]+/g) ?? []).map(Number);
    const isSame = width === this.#background.width && height === this.#background.height;
    if (isSame && textColour === this.#theme?.textColour) return;
    const unit = (width / this.plot.offsetWidth) * (parseFloat(fontSize) / REFERENCE_FONT_SIZE);
    this.#theme = { textColour, isDark: red + green + blue > 384, unit };
    Object.assign(this.#background, { width, height });
    Object.assign(this.#foreground, { width, height });
    this.#paint(this.#background, this.#backgroundMarks);
    this.#paint(this.#foreground, this.#foregroundMarks);
    this.#legend.update(this.marks, this.#theme);
  }

  /**
   * The pointer's position as fractions of the axes, whatever transform the page applies.
   * @param {MouseEvent} event
   */
  locatePointer({ clientX, clientY }) {
    const box = this.plot.getBoundingClientRect();
    return { x: (clientX - box.left) / box.width, y: (box.bottom - clientY) / box.height };
  }

  /**
   * The distance between two positions that are fractions of the axes, in heights of the panel.
   * @param {{ x: number, y: number }} first
   * @param {{ x: number, y: number }} second
   */
  computeDistance(first, second) {
    return Math.hypot((first.x - second.x) * this.layout.aspect, first.y - second.y);
  }

  /**
   * @param {"click" | "drag" | "move" | "remove"} action
   * @param {Record<string, unknown>} details
   */
  sendGesture(action, details) {
    const message = { type: "gesture", panel: this.#index, action, ...details };
    this.#connection.sendCommand(message, action === "drag" ? `drag ${details.handle}` : "");
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Mark[]} marks
   */
  #paint(canvas, marks) {
    if (!this.#theme) return;
    const { width, height } = canvas;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {(value: number) => number} */
    const scaleX = (value) => this.scaleX(value) * width;
    /** @type {(value: number) => number} */
    const scaleY = (value) => (1 - this.scaleY(value)) * height;
    context.clearRect(0, 0, width, height);
    for (const mark of marks) drawMark(context, mark, scaleX, scaleY, this.#theme);
  }
}

/**
 * The elements of an axis's label and of its ticks.
 * @param {Axis} axis
 * @param {"x" | "y"} name
 * @param {(value: number) => number} scale
 */
function createAxis({ label, ticks }, name, scale) {
  const tickElements = ticks.map(([value, text]) =>
    createElement("span", { style: `--position: ${100 * scale(value)}%` }, text),
  );
  return [
    createElement("div", { class: `polylab-${name}-label`, "aria-hidden": "true" }, label),
    createElement("div", { class: `polylab-${name}-ticks`, "aria-hidden": "true" }, ...tickElements),
  ];
}
