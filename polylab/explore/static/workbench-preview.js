/** The first rows of the workbench's table. A click on a row leaves it out, or restores it. */

/** @import { View } from "./types.js" */

import { createElement, setText } from "./dom.js";

/**
 * @typedef {object} Preview
 * @property {string[]} names
 * @property {[number, string[]][]} rows Each row's line number and its cells.
 * @property {boolean} isTruncated
 * @property {string} rowNoun
 * @property {[number, string][]} roles The position and the role of each selected column.
 * @property {number[] | null} selectedLines The complete rows, or null while there is an error.
 */

/** @param {View} view */
export function createPreview({ connection, onFrame }) {
  const summary = createElement("summary", {}, "Table");
  const table = createElement("table", { "aria-label": "The first rows of the table" });
  const container = createElement("div", { class: "polylab-table polylab-preview" }, table);
  const element = createElement("details", {}, summary, container);
  let version = -1;
  let shownNames = "";
  /** @type {number[]} */
  let excluded = [];

  const updateCheckboxes = () => {
    for (const checkbox of table.querySelectorAll("input")) {
      checkbox.checked = !checkbox.disabled && !excluded.includes(Number(checkbox.value));
    }
  };
  /** @param {Preview} preview */
  const showPreview = (preview) => {
    const rowCount = preview.rows.length;
    element.hidden = !rowCount;
    setText(summary, preview.isTruncated ? `Table (first ${rowCount} rows)` : "Table");
    if (String(preview.names) !== shownNames) container.scrollTo(0, 0);
    shownNames = String(preview.names);
    table.replaceChildren(createHead(preview), createBody(preview));
    updateCheckboxes();
  };
  table.addEventListener("click", ({ target }) => {
    const checkbox = /** @type {Element} */ (target).closest("tr")?.querySelector("input");
    if (checkbox?.matches(":enabled")) {
      connection.sendCommand({ type: "toggle_row", line: Number(checkbox.value) });
    }
  });
  onFrame(({ state }) => {
    excluded = state.excluded;
    if (connection.isIdle) updateCheckboxes();
    if (state.previewVersion === version) return;
    version = state.previewVersion;
    connection.sendQuery({ type: "preview" }).then(showPreview, console.warn);
  });
  return element;
}

/** @param {Preview} preview */
function createHead({ names, roles, rowNoun }) {
  const roleByPosition = new Map(roles);
  const cells = names.map((name, position) => {
    const role = roleByPosition.get(position);
    return createElement("th", {}, role ? createElement("mark", {}, role) : "", name);
  });
  const row = createElement("tr", {}, createElement("th", {}, rowNoun), ...cells);
  return createElement("thead", {}, row);
}

/** @param {Preview} preview */
function createBody({ rows, rowNoun, selectedLines }) {
  const elements = rows.map(([line, cells]) => {
    const attributes = { type: "checkbox", value: `${line}`, "aria-label": `Fit ${rowNoun} ${line}` };
    const checkbox = createElement("input", attributes);
    checkbox.disabled = !selectedLines?.includes(line);
    const heading = createElement("th", { scope: "row" }, `${line}`, selectedLines ? checkbox : "");
    return createElement("tr", {}, heading, ...cells.map((text) => createElement("td", {}, text)));
  });
  return createElement("tbody", {}, ...elements);
}
