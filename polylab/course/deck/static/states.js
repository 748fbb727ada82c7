// The sequence of things that the audience sees: one state for each key press.

import { listElements } from "./dom.js";

/**
 * @typedef {object} State
 * @property {HTMLElement} page
 * @property {number} slideIndex
 * @property {number} offset the number of presses since the slide began
 * @property {number} blockCount how many of the page's blocks are shown
 * @property {number} stepCount how many of the slide's steps have been revealed
 */

/**
 * @param {HTMLElement[][]} slides the pages of each slide
 * @returns {State[]}
 */
export function listStates(slides) {
  return slides.flatMap((pages, slideIndex) => {
    /** @type {State[]} */
    const states = [];
    let stepCount = 0;
    for (const page of pages) {
      const blocks = listBlocks(page);
      /** @param {number} blockCount */
      const addState = (blockCount) =>
        states.push({ page, slideIndex, offset: states.length, blockCount, stepCount });
      blocks.forEach((block, index) => {
        if (!block.matches(".step")) return;
        // Turning to a continuation page reveals a step at its top.
        if (index > 0 || page === pages[0]) addState(index);
        stepCount += 1;
      });
      addState(blocks.length);
    }
    return states;
  });
}

/**
 * Show the first `blockCount` blocks of `page`. The others keep their space.
 * @param {HTMLElement} page
 * @param {number} blockCount
 */
export function revealBlocks(page, blockCount) {
  listBlocks(page).forEach((block, index) => {
    block.inert = block.classList.toggle("concealed", index >= blockCount);
  });
}

/**
 * Return the blocks of `page` in the notebook's order, whichever column they are in.
 * @param {HTMLElement} page
 */
function listBlocks(page) {
  return listElements(".column > .block", page).sort(
    (first, second) => Number(first.dataset.order) - Number(second.dataset.order),
  );
}
