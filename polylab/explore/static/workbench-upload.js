/** Sending a chosen file or a pasted table to the workbench's kernel, in chunks. */

/** @import { View } from "./types.js" */

import { createElement, setText } from "./dom.js";

const CHUNK_SIZE = 2 ** 21; // bytes
const HEAD_SIZE = 64; // bytes, from which the kernel recognises formats that it cannot read

/**
 * @param {View} view
 * @param {() => void} onLoad Called when the kernel has the whole file.
 */
export function mountUpload({ controls, connection, onFrame }, onLoad) {
  const picker = createElement("input", { type: "file", hidden: "", "aria-label": "Data file" });
  const uploadButton = createElement("button", { type: "button" }, "Upload a file");
  const pasteButton = createElement("button", { type: "button", "aria-expanded": "false" }, "Paste");
  const textArea = createElement("textarea", {
    "aria-label": "Pasted table",
    placeholder: "Copy cells in your spreadsheet, with their column names, and paste them here.",
    rows: "5",
    wrap: "off",
    spellcheck: "false",
  });
  const submitButton = createElement("button", { type: "button" }, "Use this table");
  const pasteForm = createElement("div", { class: "polylab-paste", hidden: "" }, textArea, submitButton);
  const progress = createElement("progress", { "aria-label": "Upload progress", hidden: "" });
  const message = createElement("span", { "aria-live": "polite" });
  controls.after(pasteForm, createElement("div", { class: "polylab-upload" }, progress, message));
  onFrame(() => {
    // The first frame prepends its own controls, so these cannot be added earlier.
    if (!controls.contains(picker)) controls.prepend(picker, uploadButton, pasteButton);
    if (progress.hidden) setText(message, "");
  });

  /** @type {File | null} A newer upload cancels an older one. */
  let currentFile = null;
  /** @param {File} file */
  const sendFile = async (file) => {
    const { name, size } = (currentFile = file);
    /** @type {(offset: number, length: number) => Promise<ArrayBuffer[]>} */
    const readBytes = async (offset, length) =>
      size ? [await file.slice(offset, offset + length).arrayBuffer()] : [];
    let failure = "";
    Object.assign(progress, { hidden: false, max: size, value: 0 });
    try {
      const header = { type: "start_upload", name, size };
      const uploadId = await connection.sendQuery(header, await readBytes(0, HEAD_SIZE));
      setText(message, `Uploading ${name}…`);
      for (let offset = 0; offset < size; offset += CHUNK_SIZE) {
        const buffers = await readBytes(offset, CHUNK_SIZE);
        await connection.sendQuery({ type: "upload_chunk", uploadId, offset }, buffers);
        if (file !== currentFile) return;
        progress.value = offset + CHUNK_SIZE;
      }
      progress.removeAttribute("value");
      setText(message, `Reading and fitting ${name}…`);
      await connection.sendQuery({ type: "finish_upload", uploadId });
      onLoad();
    } catch (error) {
      failure = `Not uploaded: ${/** @type {Error} */ (error).message}`;
    }
    if (file !== currentFile) return;
    progress.hidden = true;
    setText(message, failure);
  };

  /** @param {boolean} isOpen */
  const togglePasteForm = (isOpen) => {
    pasteForm.hidden = !isOpen;
    pasteButton.ariaExpanded = String(isOpen);
    (isOpen ? textArea : pasteButton).focus();
    if (isOpen) textArea.select(); // so that a second paste replaces the first
  };
  uploadButton.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    picker.value = ""; // so that choosing the same file again, once it is corrected, is a change
    if (file) sendFile(file);
  });
  pasteButton.addEventListener("click", () => togglePasteForm(Boolean(pasteForm.hidden)));
  submitButton.addEventListener("click", () => {
    if (!textArea.value.trim()) return textArea.focus();
    togglePasteForm(false);
    sendFile(new File([textArea.value], "pasted.txt"));
  });
  // Otherwise JupyterLab replaces the browser's menu, which is the one that can paste.
  textArea.addEventListener("contextmenu", (event) => event.stopPropagation());
}
