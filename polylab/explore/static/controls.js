/** The row of controls, as native HTML inputs that follow the descriptions in each frame. */

/** @import { Connection } from "./connection.js" */
/** @import { Control } from "./types.js" */

import { createElement, setAttribute, setText } from "./dom.js";

/**
 * @typedef {object} ControlView
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement | HTMLButtonElement} input
 * @property {(control: Control, isIdle: boolean) => void} update While commands are unanswered,
 *   `isIdle` is false and the input keeps the user's newer value.
 */

/** @typedef {(send: (value: unknown, isReplaceable?: boolean) => void) => ControlView} Factory */

/** @type {Factory} */
function createSlider(send) {
  const input = createElement("input", { type: "range" });
  const label = createElement("span");
  const text = createElement("span", { "aria-hidden": "true", class: "polylab-value" });
  input.addEventListener("input", () => send(input.valueAsNumber, true));
  return {
    element: createElement("label", { class: "polylab-slider" }, label, input, text),
    input,
    update(control, isIdle) {
      setText(label, control.label);
      setText(text, control.text);
      setAttribute(text, "style", `--length: ${control.textLength}`);
      setAttribute(input, "aria-valuetext", control.text);
      if (!isIdle) return;
      const { min, max, step, position } = control;
      for (const [name, value] of Object.entries({ min, max, step })) setAttribute(input, name, value);
      if (input.valueAsNumber !== position) input.valueAsNumber = position;
    },
  };
}

/** @type {Factory} */
function createMenu(send) {
  const input = createElement("select");
  const label = createElement("span");
  let shownOptions = "";
  input.addEventListener("change", () => send(input.selectedIndex, true));
  return {
    element: createElement("label", {}, label, input),
    input,
    update(control, isIdle) {
      setText(label, control.label);
      const options = JSON.stringify(control.options);
      const hasNewOptions = options !== shownOptions;
      if (hasNewOptions) input.replaceChildren(...control.options.map((text) => new Option(text)));
      if (hasNewOptions || isIdle) input.selectedIndex = control.position ?? -1;
      shownOptions = options;
    },
  };
}

/** @type {Factory} */
function createCheckbox(send) {
  const input = createElement("input", { type: "checkbox" });
  const label = createElement("span");
  input.addEventListener("change", () => send(input.checked, true));
  return {
    element: createElement("label", {}, input, label),
    input,
    update(control, isIdle) {
      setText(label, control.label);
      if (isIdle) input.checked = control.position;
    },
  };
}

/** @type {Factory} */
function createButton(send) {
  const input = createElement("button", { type: "button" });
  input.addEventListener("click", () => send(null));
  return { element: input, input, update: (control) => setText(input, control.label) };
}

/** @type {Factory} */
function createPlayer(send) {
  const input = createElement("button", { type: "button", class: "polylab-player" });
  let isPlaying = false;
  let position = 0;
  let timer = 0;
  input.addEventListener("click", () => send(!isPlaying));
  return {
    element: input,
    input,
    update(control) {
      ({ isPlaying, position } = control);
      setText(input, isPlaying ? "Pause" : control.label);
      // Each frame schedules the next tick, so a slow kernel slows the animation down.
      if (!isPlaying || timer) return;
      timer = setTimeout(() => {
        timer = 0;
        if (isPlaying) send(position);
      }, control.interval);
    },
  };
}

const FACTORIES = {
  slider: createSlider,
  menu: createMenu,
  checkbox: createCheckbox,
  button: createButton,
  player: createPlayer,
};

export class ControlRow {
  element = createElement("div", { class: "polylab-controls" });
  #connection;
  /** @type {Map<string, ControlView>} */
  #views = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /** @param {Control[]} controls The visible controls, in order. */
  update(controls) {
    for (const [name, view] of this.#views) {
      if (controls.some((control) => control.name === name)) continue;
      view.element.remove();
      this.#views.delete(name);
    }
    /** @type {HTMLElement | undefined} */
    let previous;
    for (const control of controls) {
      const isNew = !this.#views.has(control.name);
      const view = this.#views.get(control.name) ?? this.#createView(control);
      if (isNew && previous) previous.after(view.element);
      else if (isNew) this.element.prepend(view.element);
      view.input.toggleAttribute("disabled", control.isDisabled);
      view.update(control, isNew || this.#connection.isIdle);
      previous = view.element;
    }
  }

  /** @param {Control} control */
  #createView({ kind, name, label }) {
    const view = FACTORIES[kind]((value, isReplaceable) =>
      this.#connection.sendCommand({ type: "input", name, value }, isReplaceable ? name : ""),
    );
    if (kind === "slider" || kind === "menu") view.input.ariaLabel = label;
    this.#views.set(name, view);
    return view;
  }
}
