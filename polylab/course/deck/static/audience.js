// The window on the projector. It holds the position in the deck.

import { createElement, getElement, listElements } from "./dom.js";
import { listenForCommands, showMessage } from "./input.js";
import { chooseStageWidth, layOutDeck, STAGE_HEIGHT } from "./layout.js";
import { listStates, revealBlocks } from "./states.js";
import { attachWidgets, fitWidgets } from "./widgets.js";

const TOOLBAR_DURATION_MS = 2000;

const [blank, help, toolbar] = ["#blank", "#help", "#toolbar"].map((id) => getElement(id));
const printStyle = createElement("style", "");
/** @type {import("./states.js").State[]} */
let states = [];
let stateIndex = 0;
let stageWidth = 0;
/** @type {number | null} the slide selected in the overview, if that is open */
let overviewIndex = null;
/** @type {Window | null} */
let speakerWindow = null;

export function startAudienceView() {
  document.head.append(printStyle);
  fitToWindow();
  readLocation();
  listenForCommands(runCommand);
  addEventListener("resize", fitToWindow);
  addEventListener("hashchange", readLocation);
  addEventListener("message", handleSpeakerMessage);
  getElement("#stage").addEventListener("click", ({ target }) => {
    const state = states.find(({ page }) => page === target);
    if (state && overviewIndex !== null) runCommand("jump", state.slideIndex + 1);
  });
  blank.addEventListener("click", () => runCommand("blank"));

  let toolbarTimer = 0;
  addEventListener("pointermove", () => {
    toolbar.classList.add("active");
    clearTimeout(toolbarTimer);
    toolbarTimer = setTimeout(() => toolbar.classList.remove("active"), TOOLBAR_DURATION_MS);
  });
}

function fitToWindow() {
  const width = chooseStageWidth();
  const scale = Math.min(innerWidth / width, innerHeight / STAGE_HEIGHT);
  document.documentElement.style.setProperty("--stage-scale", String(scale));
  if (width === stageWidth) return;

  const previous = states[stateIndex];
  stageWidth = width;
  document.body.classList.remove("overview");
  states = listStates(layOutDeck(width));
  printStyle.textContent = `@page { size: ${width}px ${STAGE_HEIGHT}px; margin: 0; }`;
  attachWidgets();
  if (!previous) return;
  // The slide may now have other pages. Reveal no step that was concealed.
  stateIndex = states.findLastIndex(
    (state) =>
      state.slideIndex === previous.slideIndex &&
      (state.offset === 0 ||
        (state.offset <= previous.offset && state.stepCount <= previous.stepCount)),
  );
  renderAudienceView();
}

/** The URL ends in #12 for slide 12, or in #12.2 after two more presses. */
function readLocation() {
  const [slideNumber, offset] = location.hash.slice(1).split(".").map(Number);
  const slideIndex = Math.min(slideNumber || 1, countSlides()) - 1;
  const index = states.findLastIndex(
    (state) => state.slideIndex === slideIndex && state.offset <= (offset || 0),
  );
  stateIndex = Math.max(index, 0);
  renderAudienceView();
}

function countSlides() {
  return states[states.length - 1].slideIndex + 1;
}

function renderAudienceView() {
  const { page, slideIndex, offset, blockCount } = states[stateIndex];
  const isOverview = document.body.classList.toggle("overview", overviewIndex !== null);
  for (const other of listElements("#stage > .page")) {
    other.classList.toggle("current", other === page);
    other.classList.remove("selected");
  }
  if (isOverview) {
    const firstStates = states.filter((state) => state.offset === 0);
    firstStates.forEach((state) => revealBlocks(state.page, state.blockCount));
    const selectedPage = firstStates[overviewIndex ?? 0].page;
    selectedPage.classList.add("selected");
    selectedPage.scrollIntoView({ block: "nearest" });
  } else {
    revealBlocks(page, blockCount);
    fitWidgets();
  }
  history.replaceState(null, "", `#${slideIndex + 1}${offset > 0 ? `.${offset}` : ""}`);
  updateSpeakerWindow();
}

/**
 * @param {string} command
 * @param {number} [slideNumber] for "jump"
 */
function runCommand(command, slideNumber = 1) {
  const [wasBlank, wasHelpShown] = [!blank.hidden, !help.hidden];
  if (command !== "speaker" && command !== "fullscreen") blank.hidden = true;
  help.hidden = true;
  switch (command) {
    case "next":
    case "previous":
      if (!wasBlank && !wasHelpShown) movePosition(command === "next" ? 1 : -1);
      break;
    case "first":
    case "last":
    case "jump":
      jumpToSlide(command === "last" ? countSlides() : slideNumber);
      break;
    case "confirm":
      if (overviewIndex !== null) jumpToSlide(overviewIndex + 1);
      break;
    case "cancel":
      overviewIndex = null;
      break;
    case "overview":
      overviewIndex = overviewIndex === null ? states[stateIndex].slideIndex : null;
      break;
    case "blank":
      blank.hidden = wasBlank;
      break;
    case "help":
      help.hidden = wasHelpShown;
      break;
    case "speaker":
      openSpeakerWindow();
      break;
    case "fullscreen":
      if (document.fullscreenElement) document.exitFullscreen();
      else document.documentElement.requestFullscreen();
  }
  renderAudienceView();
}

/** @param {number} direction 1 or -1 */
function movePosition(direction) {
  if (overviewIndex !== null) {
    overviewIndex = (overviewIndex + direction + countSlides()) % countSlides();
  } else if (states[stateIndex + direction]) {
    stateIndex += direction;
  } else {
    showMessage(direction > 0 ? "End of the deck" : "Start of the deck");
  }
}

/** @param {number} slideNumber */
function jumpToSlide(slideNumber) {
  const index = states.findIndex((state) => state.slideIndex === slideNumber - 1);
  if (index < 0) {
    showMessage(`There is no slide ${slideNumber}. The last is ${countSlides()}.`);
    return;
  }
  stateIndex = index;
  overviewIndex = null;
}

function openSpeakerWindow() {
  if (!speakerWindow || speakerWindow.closed) {
    const url = new URL(location.href);
    url.searchParams.set("speaker", "");
    speakerWindow = open(url, "_blank", "popup,width=1100,height=720");
  }
  if (speakerWindow) speakerWindow.focus();
  else showMessage("Allow pop-ups for this page, then press S again.");
}

/**
 * The speaker view polls, so that it finds this window again after either one is reloaded.
 * @param {MessageEvent} event
 */
function handleSpeakerMessage({ source, origin, data }) {
  const sender = /** @type {Window | null} */ (source);
  if (origin !== window.origin || sender?.opener !== window) return;
  speakerWindow = sender;
  if (data.command) runCommand(data.command, data.slideNumber);
  else updateSpeakerWindow();
}

function updateSpeakerWindow() {
  // A page opened from a file has no origin to name. The message holds only the position.
  speakerWindow?.postMessage({ stageWidth, stateIndex, isBlank: !blank.hidden }, "*");
}
