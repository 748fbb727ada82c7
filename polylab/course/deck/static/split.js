// Dividing a block that is too large for a page of its own.

import { cloneElement } from "./dom.js";

const ITEM_SELECTORS = [".line", "tbody > tr", "li", "p, pre, table, .formula, br"];

/**
 * Return the two halves of `block`, or null if it has no point at which to divide.
 * @param {HTMLElement} block
 * @param {boolean} isTooWide whether the width is at fault, and not the height
 * @returns {HTMLElement[] | null}
 */
export function splitBlock(block, isTooWide) {
  const head = cloneElement(block);
  const tail = isTooWide ? extractColumns(head) : extractSecondHalf(head);
  tail?.classList.remove("step");
  return tail && [head, tail];
}

/**
 * Move the right half of a table to a new block. Both keep the first column.
 * @param {HTMLElement} head
 */
function extractColumns(head) {
  const columnCount = head.querySelector("tr")?.cells.length ?? 0;
  if (columnCount < 3 || head.querySelector("[colspan], [rowspan]")) return null;
  const tail = cloneElement(head);
  const middle = Math.ceil(columnCount / 2);
  head.querySelectorAll(`tr > :nth-child(n + ${middle + 1})`).forEach((cell) => cell.remove());
  tail
    .querySelectorAll(`tr > :nth-child(n + 2):nth-child(-n + ${middle})`)
    .forEach((cell) => cell.remove());
  return tail;
}

/** @param {HTMLElement} head */
function extractSecondHalf(head) {
  const range = document.createRange();
  range.selectNodeContents(head);
  const items = ITEM_SELECTORS.map((selector) => head.querySelectorAll(selector)).find(
    (elements) => elements.length > 1,
  );
  if (items) {
    range.setStartBefore(items[Math.ceil(items.length / 2)]);
  } else {
    const boundaries = [/[.?!]\s+(?=\S)/g, /\S\s+(?=\S)/g, /\S{40}(?=\S)/g]
      .map((pattern) => findTextBoundaries(head, pattern))
      .find((matches) => matches.length > 0);
    if (!boundaries) return null;
    range.setStart(...boundaries[Math.floor(boundaries.length / 2)]);
  }
  const tail = /** @type {HTMLElement} */ (head.cloneNode(false));
  tail.append(range.extractContents());

  const tableHeader = head.querySelector("thead");
  if (tableHeader) tail.querySelector("table")?.prepend(tableHeader.cloneNode(true));
  const [headList, tailList] = [head.querySelector("ol"), tail.querySelector("ol")];
  if (headList && tailList) tailList.start = headList.start + headList.children.length;
  return tail;
}

/**
 * Return the position after each match of `pattern` in the prose of `block`.
 * @param {HTMLElement} block
 * @param {RegExp} pattern
 */
function findTextBoundaries(block, pattern) {
  /** @type {[Node, number][]} */
  const boundaries = [];
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest("math, style, svg, thead")) continue;
    for (const match of (node.textContent ?? "").matchAll(pattern)) {
      boundaries.push([node, match.index + match[0].length]);
    }
  }
  return boundaries;
}
