// The speaker's window: notes, a timer, and stills of the current and the next state.
// It lays out its own copy of the deck at the audience's stage width, so the two agree.

import { cloneElement, createElement, getElement } from "./dom.js";
import { listenForCommands } from "./input.js";
import { layOutDeck, STAGE_HEIGHT } from "./layout.js";
import { listStates, revealBlocks } from "./states.js";

const POLL_INTERVAL_MS = 500;
const START_TIME_KEY = "polylab-timer-start";

/** @type {import("./states.js").State[]} */
let states = [];
let position = { stageWidth: 0, stateIndex: -1, isBlank: false };

export function startSpeakerView() {
  document.title = `Speaker view: ${document.title}`;
  document.body.append(/** @type {HTMLTemplateElement} */ (getElement("#speaker-template")).content);
  if (!sessionStorage.getItem(START_TIME_KEY)) resetTimer();
  getElement("#reset-timer").addEventListener("click", resetTimer);
  listenForCommands((command, slideNumber) => {
    // Browsers grant these only to the window that has the key press.
    if (command === "speaker" || command === "fullscreen") return;
    window.opener?.postMessage({ command, slideNumber }, "*");
  });
  addEventListener("message", ({ source, data }) => {
    if (source !== window.opener || JSON.stringify(data) === JSON.stringify(position)) return;
    if (data.stageWidth !== position.stageWidth) states = listStates(layOutDeck(data.stageWidth));
    position = data;
    renderSpeakerView();
  });
  addEventListener("resize", renderSpeakerView);
  setInterval(updateClocksAndPoll, POLL_INTERVAL_MS);
  updateClocksAndPoll();
}

function resetTimer() {
  sessionStorage.setItem(START_TIME_KEY, String(Date.now()));
}

function updateClocksAndPoll() {
  const seconds = Math.floor((Date.now() - Number(sessionStorage.getItem(START_TIME_KEY))) / 1000);
  const parts = [Math.floor(seconds / 60), seconds % 60];
  getElement("#timer").textContent = parts.map((part) => String(part).padStart(2, "0")).join(":");
  getElement("#clock").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
  if (window.opener && !window.opener.closed) window.opener.postMessage({}, "*");
  else getElement("#position").textContent = "The deck is closed. Open it and press S.";
}

function renderSpeakerView() {
  const state = states[position.stateIndex];
  if (!state) return;
  const notes = JSON.parse(getElement("#notes").textContent);
  const slideText = `Slide ${state.slideIndex + 1} of ${notes.length}`;
  getElement("#position").textContent = slideText + (position.isBlank ? ": screen blanked" : "");
  getElement("#speaker-notes").innerHTML = notes[state.slideIndex];
  renderPreview(getElement("#current"), state);
  renderPreview(getElement("#next"), states[position.stateIndex + 1]);
}

/**
 * @param {HTMLElement} preview
 * @param {import("./states.js").State | undefined} state
 */
function renderPreview(preview, state) {
  if (!state) {
    preview.replaceChildren(createElement("p", "", "End of the deck"));
    return;
  }
  const page = cloneElement(state.page);
  revealBlocks(page, state.blockCount);
  const { clientWidth, clientHeight } = preview;
  page.style.scale = `${Math.min(clientWidth / position.stageWidth, clientHeight / STAGE_HEIGHT)}`;
  preview.replaceChildren(page);
}
