/** The workbench's own parts: upload and paste, the table, the equations and the code. */

/** @import { View } from "./types.js" */

import { createElement, setText } from "./dom.js";
import { createPreview } from "./workbench-preview.js";
import { mountUpload } from "./workbench-upload.js";

/**
 * @typedef {object} State What widget.py sends with each frame. The first three need a fit.
 * @property {string[][]} [coefficients] A heading row, and a row for each term.
 * @property {{ title: string, text: string, note: string }[]} [equations]
 * @property {string | null} [code] Null until it is requested, if it needs a new file.
 * @property {number} previewVersion
 * @property {number[]} excluded
 * @property {string} pendingLabel The label of the menu that has to resolve an ambiguity.
 */

/** @param {View} view */
export function mount(view) {
  const preview = createPreview(view);
  const sections = [preview, createResults(view), createCode(view)];
  view.root.classList.add("polylab-workbench");
  view.root
    .querySelector(".polylab-readout")
    ?.after(createElement("div", { class: "polylab-sections" }, ...sections));
  mountUpload(view, () => (preview.open = true));
  // In the row of controls, its appearance could move the picture under the pointer.
  const restoreButton = createElement("button", { type: "button" }, "Restore rows");
  restoreButton.addEventListener("click", () => {
    view.connection.sendCommand({ type: "input", name: "restore", value: null });
    view.root.focus({ preventScroll: true }); // the button is about to be hidden
  });
  view.root.querySelector(".polylab-footer > span")?.after(restoreButton);
  view.onFrame(({ state }) => {
    restoreButton.hidden = !state.excluded.length;
    for (const menu of view.controls.querySelectorAll("select")) {
      menu.ariaInvalid = menu.ariaLabel === state.pendingLabel ? "true" : null;
    }
  });
}

/** @param {View} view */
function createResults({ onFrame }) {
  const table = createElement("table", { "aria-label": "Coefficients" });
  const snippets = [createSnippet(), createSnippet(), createSnippet()];
  const element = createElement(
    "details",
    {},
    createElement("summary", {}, "Coefficients and equations"),
    createElement("div", { class: "polylab-table" }, table),
    ...snippets.map((snippet) => snippet.element),
  );
  let shownCoefficients = "";
  onFrame((frame) => {
    /** @type {State} */
    const { coefficients = [], equations = [] } = frame.state;
    element.hidden = frame.hasError;
    equations.forEach(({ title, text, note }, index) => snippets[index].update(title, text, note));
    snippets.forEach((snippet, index) => (snippet.element.hidden = index >= equations.length));
    if (shownCoefficients === String(coefficients)) return;
    shownCoefficients = String(coefficients);
    const rows = coefficients.map((cells, index) =>
      createElement("tr", {}, ...cells.map((text) => createElement(index ? "td" : "th", {}, text))),
    );
    table.replaceChildren(createElement("tbody", {}, ...rows));
  });
  return element;
}

/** @param {View} view */
function createCode({ connection, onFrame }) {
  const snippet = createSnippet();
  const summary = createElement("summary", {}, "Python code");
  const element = createElement("details", {}, summary, snippet.element);
  let isDeferred = false;
  const requestCode = () => {
    if (element.open && isDeferred) connection.sendCommand({ type: "request_code" }, "code");
  };
  element.addEventListener("toggle", requestCode);
  onFrame(({ state, hasError }) => {
    const wasDeferred = isDeferred;
    isDeferred = state.code === null;
    element.hidden = hasError;
    snippet.update("Code", state.code ?? "", "repeats this analysis in a new cell, after a restart too");
    if (!wasDeferred) requestCode();
  });
  return element;
}

/** A titled block of text with a Copy button. */
function createSnippet() {
  const button = createElement("button", { type: "button" }, "Copy");
  const [heading, caption] = [createElement("b"), createElement("span")];
  const block = createElement("pre");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(block.textContent ?? "");
      setText(button, "Copied");
    } catch {
      setText(button, "Press Ctrl+C"); // a page that is not on HTTPS or localhost has no clipboard
    }
  });
  button.addEventListener("blur", () => setText(button, "Copy"));
  const header = createElement("div", {}, button, heading, caption);
  return {
    element: createElement("div", { class: "polylab-snippet" }, header, block),
    /** @type {(title: string, text: string, note: string) => void} */
    update(title, text, note) {
      setText(heading, title);
      setText(caption, note);
      setText(block, text);
      button.ariaLabel = `Copy ${title}`;
      button.hidden = block.hidden = !text;
    },
  };
}
