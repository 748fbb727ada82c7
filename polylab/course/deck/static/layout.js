// Fitting each slide to the screen. A slide takes the largest font at which it fits. If it does
// not fit at the smallest, it continues on further pages under the same slide number.

import { cloneElement, createElement, getElement, listElements } from "./dom.js";
import { splitBlock } from "./split.js";

export const STAGE_HEIGHT = 720;
const STAGE_WIDTHS = [1280, 1152, 960]; // 16:9, 16:10 and 4:3
const FONT_SIZES = [32, 30, 28, 26, 24];
// A figure's labels are sized for a notebook, so a slide has to enlarge it.
const FIGURE_SCALE = { minimum: 1.1, preferred: 1.35, maximum: 1.8 };
const FIGURE_SHARES = [0, 0.58, 0.7]; // of the width, beside the text; 0 puts it under the text
const FIGURE_SELECTOR = ".figure, .picture";
const DEFAULT_WIDGET_SIZE = { width: 640, height: 300 };
const MIN_WIDGET_HEIGHT = 515; // leaves room for a question of two lines
const LONG_TITLE_LENGTH = 70;

/** @typedef {{fontSize: number, figureShare: number}} Arrangement */

/** Return the widest stage that fills the window's height. */
export function chooseStageWidth() {
  const availableWidth = (1.03 * STAGE_HEIGHT * innerWidth) / innerHeight;
  return STAGE_WIDTHS.find((width) => width <= availableWidth) ?? Math.min(...STAGE_WIDTHS);
}

/** Record each figure's natural size, which the layout needs. */
export async function measureFigures() {
  const images = [...getElement("#source").querySelectorAll("img")];
  await Promise.allSettled(images.map((image) => image.decode()));
  for (const figure of listElements(FIGURE_SELECTOR, getElement("#source"))) {
    const image = figure.querySelector("img");
    let { width, height } = DEFAULT_WIDGET_SIZE;
    if (image?.naturalWidth) {
      width = Number(image.getAttribute("width")) || image.naturalWidth;
      height = (width * image.naturalHeight) / image.naturalWidth;
    }
    Object.assign(figure.dataset, { width, height });
  }
}

/**
 * Replace the pages on the stage, and return those of each slide.
 * @param {number} stageWidth
 */
export function layOutDeck(stageWidth) {
  document.documentElement.style.setProperty("--stage-width", `${stageWidth}px`);
  getElement("#stage").replaceChildren();
  const slides = listElements("#source > section");
  return slides.map((slide, index) => layOutSlide(slide, `${index + 1} / ${slides.length}`));
}

/**
 * @param {HTMLElement} slide
 * @param {string} footerText
 */
function layOutSlide(slide, footerText) {
  const blocks = listElements(":scope > .block", slide).map(cloneElement);
  const pages = [];
  let heading = getElement(".title", slide);
  do {
    // A continuation page is titled by the heading that it starts with, or by the last one shown.
    const startsWithHeading = blocks.length > 1 && blocks[0].matches(".heading");
    const isContinued = pages.length > 0 && !startsWithHeading;
    if (pages.length > 0 && startsWithHeading) heading = promoteHeading(blocks);
    const title = createElement("h2", "title", ...cloneElement(heading).childNodes);
    title.classList.toggle("long", title.textContent.length > LONG_TITLE_LENGTH);
    if (isContinued) title.append(" ", createElement("small", "", "(continued)"));
    const body = createElement("div", "body");
    const footer = createElement("footer", "", footerText);
    const page = createElement("section", "page measuring", title, body, footer);
    page.classList.toggle("first", pages.length === 0);
    getElement("#stage").append(page);
    fillPage(body, blocks);
    page.classList.remove("measuring");
    heading = listElements(".heading > *", body).at(-1) ?? heading;
    pages.push(page);
  } while (blocks.length > 0);
  return pages;
}

/**
 * Remove the first of `blocks`, and return the heading element in it.
 * @param {HTMLElement[]} blocks
 */
function promoteHeading(blocks) {
  const [block] = blocks.splice(0, 1);
  if (block.matches(".step")) blocks[0].classList.add("step");
  return getElement("*", block);
}

/**
 * Move as many of `blocks` as fit into `body`, and at least one.
 * @param {HTMLElement} body
 * @param {HTMLElement[]} blocks
 */
function fillPage(body, blocks) {
  let count = 0;
  while (count < blocks.length) {
    if (canFit(body, blocks.slice(0, count + 1))) {
      count += 1;
      continue;
    }
    const block = blocks[count];
    if (block.matches(FIGURE_SELECTOR) || canFit(body, [block])) break;
    const halves = splitBlock(block, block.scrollWidth > block.clientWidth + 1);
    if (!halves) break;
    blocks.splice(count, 1, ...halves);
  }
  const pageBlocks = blocks.splice(0, chooseBreak(body, blocks, Math.max(count, 1)));
  const arrangement = chooseArrangement(body, pageBlocks);
  arrangeBlocks(body, pageBlocks, arrangement);
  if (count === 0 && pageBlocks.length > 0) shrinkToFit(body, pageBlocks[0]);
}

/**
 * Return the index at which to end a page that can hold `count` of `blocks`.
 * @param {HTMLElement} body
 * @param {HTMLElement[]} blocks
 * @param {number} count
 */
function chooseBreak(body, blocks, count) {
  if (count >= blocks.length) return count;
  for (let index = count; index > 0; index -= 1) {
    const [previous, next] = [blocks[index - 1], blocks[index]];
    const isIntroduction = previous.matches(".heading") || /:\s*$/.test(previous.textContent);
    const isResult = previous.matches(".code") && next.matches(".output, .answer");
    const belongTogether = (isIntroduction || isResult) && !next.matches(".step");
    if (!belongTogether || !canFit(body, [previous, next])) return index;
  }
  return count;
}

/**
 * @param {HTMLElement} body
 * @param {HTMLElement[]} blocks
 */
function canFit(body, blocks) {
  const fontSize = Math.min(...FONT_SIZES);
  return listFigureShares(blocks).some(
    (figureShare) => arrangeBlocks(body, blocks, { fontSize, figureShare }) >= 1,
  );
}

/**
 * Return the largest font that leaves figures their preferred size, or else the largest figures.
 * @param {HTMLElement} body
 * @param {HTMLElement[]} blocks
 * @returns {Arrangement}
 */
function chooseArrangement(body, blocks) {
  let best = { fontSize: Math.min(...FONT_SIZES), figureShare: 0, score: 0 };
  for (const fontSize of FONT_SIZES) {
    for (const figureShare of listFigureShares(blocks)) {
      const score = arrangeBlocks(body, blocks, { fontSize, figureShare });
      const isImprovement = score > 1.03 * best.score || (score >= 1 && best.score < 1);
      if (isImprovement) best = { fontSize, figureShare, score };
    }
    if (best.score >= FIGURE_SCALE.preferred / FIGURE_SCALE.minimum) break;
  }
  return best;
}

/** @param {HTMLElement[]} blocks */
function listFigureShares(blocks) {
  const figureCount = blocks.filter((block) => block.matches(FIGURE_SELECTOR)).length;
  const hasWidget = blocks.some((block) => block.dataset.widget); // which needs the full width
  return figureCount === 1 && blocks.length > 1 && !hasWidget ? FIGURE_SHARES : [0];
}

/**
 * Put `blocks` into `body`, and give the figures the space that the text leaves.
 * @param {HTMLElement} body
 * @param {HTMLElement[]} blocks
 * @param {Arrangement} arrangement
 * @returns {number} 0 if text overflows, or else the figures' size relative to their minimum
 */
function arrangeBlocks(body, blocks, { fontSize, figureShare }) {
  const figures = blocks.filter((block) => block.matches(FIGURE_SELECTOR));
  const texts = blocks.filter((block) => !figures.includes(block));
  const groups = figureShare > 0 ? [texts, figures] : [blocks];
  const columns = groups.map((group) => createElement("div", "column", ...group));
  blocks.forEach((block, index) => (block.dataset.order = String(index)));
  figures.forEach((figure) => (figure.style.height = "0"));
  body.style.cssText = `font-size: ${fontSize}px; --figure-share: ${100 * figureShare}%`;
  body.replaceChildren(...columns);

  const freeHeights = groups.map((group) => {
    const gaps = 0.5 * fontSize * (group.length - 1);
    return group.reduce((height, block) => height - block.offsetHeight, body.clientHeight - gaps);
  });
  const isTooWide = texts.some((block) => block.scrollWidth > block.clientWidth + 1);
  if (isTooWide || freeHeights[0] < 0) return 0;
  if (figureShare > 0 && texts.some(hasWrappedCode)) return 0;

  const totalHeight = figures.reduce((sum, figure) => sum + Number(figure.dataset.height), 0);
  const heightScale = freeHeights[groups.length - 1] / totalHeight;
  return Math.min(...figures.map((figure) => sizeFigure(body, figure, heightScale)));
}

/**
 * Scale `figure` by at most `heightScale`, and return its size relative to its minimum.
 * @param {HTMLElement} body
 * @param {HTMLElement} figure
 * @param {number} heightScale
 */
function sizeFigure(body, figure, heightScale) {
  const [width, height] = [Number(figure.dataset.width), Number(figure.dataset.height)];
  const scale = Math.min(heightScale, figure.clientWidth / width, FIGURE_SCALE.maximum);
  // A live widget has another shape than its still, so it gets all of the free height.
  figure.style.height = `${Math.floor(height * (figure.dataset.widget ? heightScale : scale))}px`;
  const image = figure.querySelector("img");
  if (image) image.style.cssText = `width: ${width * scale}px; height: ${height * scale}px`;

  if (figure.dataset.widget) return (height * heightScale) / (image ? MIN_WIDGET_HEIGHT : height);
  const fullPageScale = Math.min(body.clientWidth / width, body.clientHeight / height);
  const pageFraction = figure.matches(".picture") ? 0.5 : 0.8;
  return scale / Math.min(FIGURE_SCALE.minimum, pageFraction * fullPageScale);
}

/** @param {HTMLElement} block */
function hasWrappedCode(block) {
  return listElements(".line", block).some(
    (line) => line.offsetHeight > 2 * parseFloat(getComputedStyle(line).fontSize),
  );
}

/**
 * The last resort for a block that cannot be divided, such as a very large matrix.
 * @param {HTMLElement} body
 * @param {HTMLElement} block
 */
function shrinkToFit(body, block) {
  const scale = Math.min(
    body.clientWidth / block.scrollWidth,
    body.clientHeight / block.scrollHeight,
  );
  if (scale < 1) block.style.zoom = String(0.97 * scale);
}
