/** Dragging, clicking and removing in a panel, by mouse, touch and keyboard. */

/** @import { Panel } from "./panel.js" */
/** @import { Handle } from "./types.js" */

import { createElement } from "./dom.js";
import { clampFraction, convertFromFraction, formatValue } from "./scale.js";

/** @typedef {{ x: number, y: number }} Position Fractions of the axes. */
/** @typedef {{ handle: Handle, element: HTMLElement, position: Position }} Entry */

/** @type {Record<string, number[] | undefined>} */
export const ARROW_STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};
const SHIFT_STEP_COUNT = 5;
const MAX_CLICK_DISTANCE = 0.015; // in heights of the panel

export class HandleLayer {
  #panel;
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {{ entry?: Entry, start: Position, origin: Position, hasMoved: boolean } | null} */
  #press = null;
  /** @type {(Entry | undefined)[]} The handles of the last two presses that did not drag. */
  #clickedEntries = [];
  #isBackgroundClick = false;

  /** @param {Panel} panel */
  constructor(panel) {
    this.#panel = panel;
    const { plot, layout } = panel;
    plot.classList.toggle("polylab-clickable", layout.isClickable);
    plot.addEventListener("pointerdown", (event) => this.#startPress(event));
    plot.addEventListener("pointermove", (event) => this.#continuePress(event));
    plot.addEventListener("pointerup", (event) => this.#endPress(event));
    plot.addEventListener("pointercancel", (event) => this.#endPress(event));
    plot.addEventListener("click", (event) => {
      // `detail` counts clicks. The second of a double click would add or toggle a point again.
      if (!layout.isClickable || !this.#isBackgroundClick || event.detail > 1) return;
      panel.sendGesture("click", this.#convertToValues(panel.locatePointer(event)));
    });
    plot.addEventListener("dblclick", () => {
      // A double click on the background adds a point, which it must not remove again.
      const [first, second] = this.#clickedEntries;
      if (first && first === second) this.#removeHandle(first);
    });
  }

  /** @param {Handle[]} handles */
  update(handles) {
    const { plot, layout, scaleX, scaleY } = this.#panel;
    const labels = new Set(handles.map((handle) => handle.label));
    for (const [label, { element }] of this.#entries) {
      if (labels.has(label)) continue;
      // Otherwise the next key would go to the notebook, where it may delete a cell.
      if (element.matches(":focus")) plot.focus({ preventScroll: true });
      element.remove();
      this.#entries.delete(label);
    }
    for (const handle of handles) {
      const previous = this.#entries.get(handle.label);
      if (previous?.handle.x === handle.x && previous.handle.y === handle.y) continue;
      const entry = previous ?? this.#createEntry(handle);
      const position = { x: clampFraction(scaleX(handle.x)), y: clampFraction(scaleY(handle.y)) };
      const { element } = Object.assign(entry, { handle, position });
      element.style.left = `${100 * position.x}%`;
      element.style.top = `${100 * (1 - position.y)}%`;
      element.ariaValueNow = (100 * position[handle.direction === "x" ? "x" : "y"]).toFixed(1);
      const xText = `${layout.xAxis.label} = ${formatValue(layout.xAxis, handle.x)}`;
      const yText = `${layout.yAxis.label} = ${formatValue(layout.yAxis, handle.y)}`;
      element.ariaValueText = { x: xText, y: yText, xy: `${xText}, ${yText}` }[handle.direction];
    }
  }

  /** @param {Handle} handle */
  #createEntry(handle) {
    const { label, direction, isTabStop, isRemovable } = handle;
    const element = createElement("div", { class: "polylab-handle", "data-direction": direction });
    element.dataset.hasRing = String(handle.hasRing);
    Object.assign(element, { role: "slider", tabIndex: isTabStop ? 0 : -1, ariaLabel: label });
    element.ariaDescription = `The arrow keys move it.${isRemovable ? " Delete removes it." : ""}`;
    if (!isTabStop) {
      // It repeats another control, so screen readers skip it unless a drag gave it the focus.
      element.ariaHidden = "true";
      element.addEventListener("focus", () => (element.ariaHidden = null));
      element.addEventListener("blur", () => (element.ariaHidden = "true"));
    }
    const entry = { handle, element, position: { x: 0, y: 0 } };
    element.addEventListener("keydown", (event) => this.#handleKey(event, entry));
    this.#panel.plot.append(element);
    this.#entries.set(label, entry);
    return entry;
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Entry} entry
   */
  #handleKey(event, entry) {
    const { label, direction } = entry.handle;
    const arrow = ARROW_STEPS[event.key];
    if (arrow) {
      const [dx, dy] = arrow.map((step) => step * (event.shiftKey ? SHIFT_STEP_COUNT : 1));
      const steps = { x: [dx + dy, 0], y: [0, dx + dy], xy: [dx, dy] }[direction];
      this.#panel.sendGesture("move", { handle: label, steps });
    } else if (event.key === "Delete" || event.key === "Backspace") {
      this.#removeHandle(entry);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Entry} entry */
  #removeHandle({ handle }) {
    if (handle.isRemovable) this.#panel.sendGesture("remove", { handle: handle.label });
  }

  /** @param {PointerEvent} event */
  #startPress(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const { plot, layout } = this.#panel;
    const start = this.#panel.locatePointer(event);
    const isOnHandle = /** @type {Element} */ (event.target).matches(".polylab-handle");
    // A mouse may grab anywhere in the panel. A finger may not, because it has to scroll too.
    const canGrab = isOnHandle || (!layout.isClickable && event.pointerType !== "touch");
    const entry = canGrab ? this.#findNearestEntry(start) : undefined;
    const shouldJump = !isOnHandle && this.#entries.size === 1;
    const origin = entry && !shouldJump ? entry.position : start;
    this.#press = { entry, start, origin, hasMoved: false };
    if (!entry) return;
    plot.setPointerCapture(event.pointerId);
    plot.classList.add("polylab-dragging");
    if (shouldJump) this.#dragTo(entry, start);
  }

  /** @param {PointerEvent} event */
  #continuePress(event) {
    if (!this.#press || !event.isPrimary) return;
    const { entry, start, origin } = this.#press;
    const pointer = this.#panel.locatePointer(event);
    this.#press.hasMoved ||= this.#panel.computeDistance(pointer, start) > MAX_CLICK_DISTANCE;
    if (!entry || !this.#press.hasMoved) return;
    this.#dragTo(entry, { x: origin.x + pointer.x - start.x, y: origin.y + pointer.y - start.y });
  }

  /** @param {PointerEvent} event */
  #endPress(event) {
    if (!this.#press || !event.isPrimary) return;
    const { entry, hasMoved } = this.#press;
    this.#press = null;
    this.#panel.plot.classList.remove("polylab-dragging");
    this.#clickedEntries = [this.#clickedEntries.at(-1), hasMoved ? undefined : entry];
    entry?.element.focus({ preventScroll: true });
    this.#isBackgroundClick = !entry && !hasMoved;
  }

  /**
   * Handles may overlap, so the nearest is a better choice than the topmost.
   * @param {Position} pointer
   */
  #findNearestEntry(pointer) {
    /** @type {(entry: Entry) => number} */
    const getDistance = ({ position }) => this.#panel.computeDistance(position, pointer);
    return [...this.#entries.values()].sort((a, b) => getDistance(a) - getDistance(b)).at(0);
  }

  /**
   * @param {Entry} entry
   * @param {Position} position
   */
  #dragTo({ handle }, position) {
    const values = this.#convertToValues(position);
    const x = handle.direction === "y" ? handle.x : values.x;
    const y = handle.direction === "x" ? handle.y : values.y;
    this.#panel.sendGesture("drag", { handle: handle.label, x, y });
  }

  /** @param {Position} position */
  #convertToValues({ x, y }) {
    const { xAxis, yAxis } = this.#panel.layout;
    return { x: convertFromFraction(xAxis, x), y: convertFromFraction(yAxis, y) };
  }
}
