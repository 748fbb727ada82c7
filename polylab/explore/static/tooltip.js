/** The values of the plotted point that is under the pointer, or chosen with the arrow keys. */

/** @import { Panel } from "./panel.js" */

import { createElement, setText } from "./dom.js";
import { ARROW_STEPS } from "./handles.js";
import { clampFraction, formatValue } from "./scale.js";

const MAX_DISTANCE = 0.08; // in heights of the panel
const LINE_PENALTY = 0.025; // so that a point wins over a curve that passes through it

export class Tooltip {
  #panel;
  #text = createElement("span", { "aria-live": "polite" });
  #element = createElement("div", { class: "polylab-tooltip", hidden: "" }, this.#text);
  /** @type {{ markIndex: number, row: number } | null} */
  #selection = null;

  /** @param {Panel} panel */
  constructor(panel) {
    this.#panel = panel;
    const { plot } = panel;
    plot.append(this.#element);
    plot.addEventListener("pointerdown", (event) => this.#followPointer(event));
    plot.addEventListener("pointermove", (event) => this.#followPointer(event));
    plot.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") this.#select(null);
    });
    plot.addEventListener("focusout", () => this.#select(null));
    plot.addEventListener("keydown", (event) => {
      if (event.target === plot) this.#handleKey(event);
    });
  }

  /** Show the selected point's current values. */
  update() {
    const point = this.#getSelectedPoint();
    this.#element.toggleAttribute("hidden", !point);
    if (!point) return;
    const { layout, scaleX, scaleY } = this.#panel;
    const { xAxis, yAxis } = layout;
    const ends = [...new Set([point.y, point.yEnd])].map((value) => formatValue(yAxis, value));
    const lines = [
      point.label,
      `${xAxis.label}: ${formatValue(xAxis, point.x)}`,
      `${yAxis.label}: ${ends.join(" to ")}`,
    ];
    setText(this.#text, lines.filter(Boolean).join("\n"));
    this.#element.style.setProperty("--x", String(clampFraction(scaleX(point.x))));
    this.#element.style.setProperty("--y", String(clampFraction(scaleY(point.y))));
  }

  #getMarks() {
    return this.#panel.marks.filter((mark) => mark.isData && mark.count);
  }

  #getSelectedPoint() {
    if (!this.#selection) return null;
    const { markIndex, row } = this.#selection;
    const mark = this.#getMarks().at(markIndex);
    if (!mark || !Number.isFinite(mark.x[row] + mark.y[row])) return null;
    return { label: mark.label, x: mark.x[row], y: mark.y[row], yEnd: mark.yEnd[row] };
  }

  /** @param {{ markIndex: number, row: number } | null} selection */
  #select(selection) {
    this.#selection = selection;
    this.update();
  }

  /** @param {PointerEvent} event */
  #followPointer(event) {
    const panel = this.#panel;
    let nearest = null;
    if (!panel.plot.classList.contains("polylab-dragging")) {
      const pointer = panel.locatePointer(event);
      let minDistance = MAX_DISTANCE;
      for (const [markIndex, mark] of this.#getMarks().entries()) {
        const penalty = mark.size && mark.kind !== "segments" ? 0 : LINE_PENALTY;
        for (const column of new Set([mark.y, mark.yEnd])) {
          for (let row = 0; row < mark.count; row++) {
            const position = { x: panel.scaleX(mark.x[row]), y: panel.scaleY(column[row]) };
            const distance = panel.computeDistance(position, pointer) + penalty;
            if (distance < minDistance) [minDistance, nearest] = [distance, { markIndex, row }];
          }
        }
      }
    }
    this.#select(nearest);
  }

  /**
   * Left and Right go along a series in order of x, Up and Down change series, and Enter clicks.
   * @param {KeyboardEvent} event
   */
  #handleKey(event) {
    const arrow = ARROW_STEPS[event.key];
    const marks = this.#getMarks();
    const point = this.#getSelectedPoint();
    if (event.key === "Escape") this.#select(null);
    if (event.key === "Enter" && !event.shiftKey && point && this.#panel.layout.isClickable) {
      this.#panel.sendGesture("click", { x: point.x, y: point.y });
    }
    if (!arrow || !marks.length) return;
    event.preventDefault();
    const [dx, dy] = point ? arrow : [0, 0];
    const markIndex = ((this.#selection?.markIndex ?? 0) - dy + marks.length) % marks.length;
    const { x, y } = marks[markIndex];
    const rows = [...x.keys()].filter((row) => Number.isFinite(x[row] + y[row]));
    rows.sort((first, second) => x[first] - x[second]);
    const rank = dx
      ? rows.indexOf(this.#selection?.row ?? 0) + dx * (event.shiftKey ? 10 : 1)
      : rows.findLastIndex((row) => x[row] <= (point?.x ?? -Infinity));
    this.#select({ markIndex, row: rows[Math.min(Math.max(rank, 0), rows.length - 1)] });
  }
}
