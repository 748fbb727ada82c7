/** The view of an explorer: its controls, its panels, its readout and its save buttons. */

/** @import { Frame, Model, Options, View } from "./types.js" */

import { Connection } from "./connection.js";
import { ControlRow } from "./controls.js";
import { createElement, downloadFile, setAttribute, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { keepStillCurrent } from "./still.js";

const NOTICES = {
  connected: "",
  waiting: "The kernel has not answered. If no cell is running, run this cell again.",
  disconnected: "The kernel that ran this explorer has stopped. Run this cell again to use it.",
};

/**
 * @param {HTMLElement} container
 * @param {Model} channel
 * @param {Options} options
 * @param {AbortSignal} signal
 * @param {(view: View) => void} [mountExtension]
 */
export function mountExplorer(container, channel, options, signal, mountExtension) {
  const connection = new Connection(channel, signal);
  const controls = new ControlRow(connection);
  const picture = new Picture(connection, signal);
  const notice = createElement("div", { class: "polylab-notice", "aria-live": "assertive" });
  const readout = createElement("div", { class: "polylab-readout" });
  const footer = createFooter(connection, options, notice);
  const body = createElement("fieldset", {}, controls.element, picture.element, readout, footer);
  const attributes = { class: "polylab-explorer", role: "group", tabindex: "-1" };
  const root = createElement("div", attributes, notice, body);
  root.ariaLabel = `Explorer: ${options.name.replaceAll("_", " ")}`;
  body.role = "none";
  container.append(root);
  isolateKeys(root);
  keepStillCurrent(root, connection, channel.widget_manager.context, signal);

  /** @type {((frame: Frame) => void)[]} */
  const frameListeners = [];
  let animationFrame = 0;
  const renderBusy = () => setAttribute(root, "aria-busy", String(!connection.isIdle));
  const renderFrame = () => {
    const next = connection.takeFrame();
    animationFrame = next ? requestAnimationFrame(renderFrame) : 0;
    if (!next) return;
    const { background, frame } = next;
    controls.update(frame.controls);
    picture.update(background, frame);
    footer.hidden = background.panels.length === 0;
    setAttribute(readout, "role", frame.hasError ? "alert" : "status");
    setText(readout, frame.readout);
    if (connection.status === "connected") setText(notice, "");
    renderBusy();
    frameListeners.forEach((listener) => listener(frame));
    root.dispatchEvent(new CustomEvent("polylab-frame", { bubbles: true, detail: frame }));
  };
  const renderStatus = () => {
    setText(notice, NOTICES[connection.status]);
    renderBusy();
    body.disabled = picture.element.inert = connection.status === "disconnected";
  };
  connection.addEventListener("frame", () => {
    animationFrame ||= requestAnimationFrame(renderFrame);
  });
  connection.addEventListener("command", renderBusy);
  connection.addEventListener("status", renderStatus);

  /** @type {View["onFrame"]} */
  const onFrame = (listener) => frameListeners.push(listener);
  mountExtension?.({ root, controls: controls.element, connection, onFrame, signal });
  renderFrame();
  renderStatus();
}

/**
 * @param {Connection} connection
 * @param {Options} options
 * @param {HTMLElement} notice Shows the error if saving fails.
 */
function createFooter(connection, { name, hint }, notice) {
  const buttons = Object.entries({ png: "Save picture", csv: "Save data" }).map(([type, label]) => {
    const button = createElement("button", { type: "button" }, label);
    button.addEventListener("click", () =>
      connection.sendQuery({ type }).then(
        (content) => downloadFile(`${name}.${type}`, content),
        (error) => setText(notice, `The file could not be saved. ${error.message}`),
      ),
    );
    return button;
  });
  const children = [createElement("span", {}, hint), createElement("div", {}, ...buttons)];
  return createElement("div", { class: "polylab-footer" }, ...children);
}

/**
 * Keep the keys that operate controls from reaching the notebook or the slide deck.
 * @param {HTMLElement} root
 */
function isolateKeys(root) {
  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (target === root) return;
    if (key === "PageUp" || key === "PageDown") {
      // A presenter's clicker sends these. They belong to the page, and must not move a slider.
      root.focus({ preventScroll: true });
      if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
        target.disabled = true;
        setTimeout(() => (target.disabled = false));
      }
      return;
    }
    const isShortcut = event.ctrlKey || event.metaKey || (key === "Enter" && event.shiftKey);
    if (!isShortcut && key !== "Escape") event.stopPropagation();
  });
}
