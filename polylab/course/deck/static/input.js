// Keys, clickers and buttons, translated into commands.

import { getElement } from "./dom.js";

/** @type {Record<string, string>} */
const COMMANDS_BY_KEY = {
  PageDown: "next",
  ArrowRight: "next",
  ArrowDown: "next",
  " ": "next",
  PageUp: "previous",
  ArrowLeft: "previous",
  ArrowUp: "previous",
  Home: "first",
  End: "last",
  Enter: "confirm",
  Escape: "cancel",
  o: "overview",
  b: "blank",
  ".": "blank",
  s: "speaker",
  f: "fullscreen",
  "?": "help",
};
const TEXT_FIELD_SELECTOR = `textarea, [contenteditable=true],
  input:not([type=range], [type=checkbox], [type=radio], [type=file], [type=button])`;
const MESSAGE_DURATION_MS = 2500;

let messageTimer = 0;

/** @param {string} text shown briefly at the bottom of the window */
export function showMessage(text) {
  const message = getElement("#message");
  message.textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => message.replaceChildren(), MESSAGE_DURATION_MS);
}

/** @param {(command: string, slideNumber?: number) => void} runCommand */
export function listenForCommands(runCommand) {
  let digits = "";
  let isFocusFromKeyboard = false;

  /**
   * A clicker sends Page Up and Page Down, or arrows. So a control that was clicked or dragged
   * keeps no key, while one reached with Tab keeps those that operate it.
   * @param {KeyboardEvent} event
   */
  function isForControl({ key, target }) {
    if (key === "PageDown" || key === "PageUp" || !(target instanceof Element)) return false;
    if (target.matches(TEXT_FIELD_SELECTOR)) return true;
    if (!isFocusFromKeyboard || target === document.body) return false;
    const isAdjustment = /^(Arrow|Home|End)/.test(key) && !target.matches("button, a");
    return isAdjustment || key === " " || key === "Enter";
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    if (event.key === "Tab" && !event.altKey && !event.metaKey) isFocusFromKeyboard = true;
    if (event.key === "Escape") blurControl();
    else if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event)) return;

    const command = COMMANDS_BY_KEY[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (/^\d$/.test(event.key)) {
      digits = (getElement("#message").textContent ? digits : "") + event.key;
      showMessage(`Go to slide ${digits}: press Enter`);
    } else if (command) {
      const slideNumber = command === "confirm" && digits ? Number(digits) : undefined;
      digits = "";
      showMessage("");
      blurControl();
      if (slideNumber !== undefined) runCommand("jump", slideNumber);
      else runCommand(event.key === " " && event.shiftKey ? "previous" : command);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  // In the capture phase, before any widget can consume the event.
  addEventListener("keydown", handleKey, true);
  addEventListener("pointerdown", () => (isFocusFromKeyboard = false), true);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.closest("#toolbar, #speaker")) return;
    if (target.dataset.command) runCommand(target.dataset.command);
  });
}

function blurControl() {
  const element = document.activeElement;
  if (element instanceof HTMLElement || element instanceof SVGElement) element.blur();
}
