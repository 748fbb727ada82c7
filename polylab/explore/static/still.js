/** Keeping the still picture that a saved notebook holds the same as the live one. */

/** @import { Connection } from "./connection.js" */
/** @import { NotebookContext } from "./types.js" */

const DELAY = 1000; // milliseconds without a frame; drawing the still stalls the kernel briefly
const HOVER_DELAY = 4000; // while the pointer stays, another drag is likely

/**
 * Have the kernel store a new still whenever the user pauses or saves.
 * @param {HTMLElement} root
 * @param {Connection} connection
 * @param {NotebookContext | undefined} notebook Undefined outside JupyterLab, as in a slide deck.
 * @param {AbortSignal} signal
 */
export function keepStillCurrent(root, connection, notebook, signal) {
  if (!notebook?.saveState?.connect || !document.querySelector(".jp-NotebookPanel")) return;
  let timer = 0;
  let lastFrameTime = 0;
  let frameCount = 0;
  let storedFrameCount = 0;
  let wasStaleAtSave = false;

  const isDragging = () => Boolean(root.querySelector("input:active, .polylab-dragging"));
  const storeStill = async () => {
    clearTimeout(timer);
    const requestedFrameCount = frameCount;
    await connection.sendQuery({ type: "store_still" });
    storedFrameCount = requestedFrameCount;
  };
  const scheduleStill = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const isHovering = root.matches(":hover") && performance.now() < lastFrameTime + HOVER_DELAY;
      if (isHovering || isDragging()) scheduleStill();
      else storeStill().catch(console.warn);
    }, DELAY);
  };
  /** @type {(sender: unknown, state: string) => void} */
  const handleSave = (_, state) => {
    if (state === "started") {
      // An animation is always stale, and would be saved again without end.
      wasStaleAtSave = !wasStaleAtSave && (storedFrameCount < frameCount || !connection.isIdle);
    } else if (state === "completed" && wasStaleAtSave && isDragging()) {
      wasStaleAtSave = false; // an autosave must not stall the drag, whose end stores a still
    } else if (state === "completed" && wasStaleAtSave) {
      // A save cannot wait for the kernel, so one that held an old still is repeated.
      storeStill().then(() => notebook.save(), console.warn);
    }
  };

  connection.addEventListener("frame", () => {
    frameCount++;
    lastFrameTime = performance.now();
    scheduleStill();
  });
  notebook.saveState.connect(handleSave);
  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    notebook.saveState.disconnect(handleSave);
  });
}
