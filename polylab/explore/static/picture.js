/** The row of panels. */

/** @import { Connection } from "./connection.js" */
/** @import { Background, Frame } from "./types.js" */

import { createElement } from "./dom.js";
import { decodeMarks } from "./marks.js";
import { Panel } from "./panel.js";

/** Its panels are rebuilt only when their axes change. */
export class Picture {
  element = createElement("div", { class: "polylab-picture", role: "figure" });
  #connection;
  #version = -1;
  #layoutSignature = "";
  /** @type {Panel[]} */
  #panels = [];
  #observer = new ResizeObserver(() => this.#measurePanels());

  /**
   * @param {Connection} connection
   * @param {AbortSignal} signal
   */
  constructor(connection, signal) {
    this.#connection = connection;
    const measurePanels = () => requestAnimationFrame(() => this.#measurePanels());
    // Notebook front ends record their theme in an attribute of the body.
    const themeObserver = new MutationObserver(measurePanels);
    themeObserver.observe(document.body, { attributes: true });
    // A slide's CSS transform changes the size on screen without a ResizeObserver noticing.
    this.element.addEventListener("pointerenter", measurePanels);
    addEventListener("resize", measurePanels, { signal });
    signal.addEventListener("abort", () => {
      this.#observer.disconnect();
      themeObserver.disconnect();
    });
  }

  /**
   * @param {Background} background
   * @param {Frame} frame
   */
  update(background, frame) {
    if (frame.version !== background.version) return; // the matching frame is on its way
    if (background.version !== this.#version) this.#setBackground(background);
    decodeMarks(frame.panels, frame.buffer).forEach((marks, index) =>
      this.#panels[index].setForeground(marks, frame.panels[index].handles),
    );
  }

  /** @param {Background} background */
  #setBackground({ version, description, panels, buffer }) {
    this.#version = version;
    this.element.ariaLabel = description;
    const signature = JSON.stringify(panels.map((layout) => ({ ...layout, marks: null })));
    if (signature !== this.#layoutSignature) {
      this.#layoutSignature = signature;
      const focusedIndex = this.#panels.findIndex(({ plot }) => plot.matches(":focus-within"));
      this.#panels = panels.map((layout, index) => new Panel(layout, index, this.#connection));
      this.element.replaceChildren(...this.#panels.map((panel) => panel.element));
      this.#panels[focusedIndex]?.plot.focus({ preventScroll: true });
      this.#observer.disconnect();
      this.#panels.forEach((panel) => this.#observer.observe(panel.plot));
    }
    decodeMarks(panels, buffer).forEach((marks, index) => this.#panels[index].setBackground(marks));
  }

  #measurePanels() {
    this.#panels.forEach((panel) => panel.measure());
  }
}
