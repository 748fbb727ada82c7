// The page that is shown while the notebook runs.

import { getElement } from "./dom.js";

const POLL_INTERVAL_MS = 250;

async function pollStatus() {
  const response = await fetch("/deck/status").catch(() => null);
  if (!response?.ok) {
    getElement("#status").textContent = "The presenter has stopped. Run polylab present again.";
    return;
  }
  const { cellNumber, cellCount, isReady, failure } = await response.json();
  if (failure) {
    getElement("#running").hidden = true;
    getElement("#failed").hidden = false;
    getElement("#failed pre").textContent = failure;
    getElement("#override").hidden = !isReady;
    getElement("#override a").setAttribute("href", `?ignore-errors${location.hash}`);
  } else if (isReady) {
    location.reload();
  } else {
    if (cellNumber > 0) {
      Object.assign(getElement("progress"), { max: cellCount, value: cellNumber });
      getElement("#status").textContent = `Running cell ${cellNumber} of ${cellCount}…`;
    }
    setTimeout(pollStatus, POLL_INTERVAL_MS);
  }
}

pollStatus();
