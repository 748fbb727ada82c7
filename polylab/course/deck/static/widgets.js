// Live widgets. Voila's script draws each into a host element, which covers the widget's still.

import { listElements } from "./dom.js";

// The sizes to try, largest first: the scale of a notebook's 14 px text, and the height in em of
// an explorer's plots. The last ones are for a widget that is far larger than a slide.
const SIZES = [
  ...[19, 17, 15, 14, 13].map((plotHeight) => ({ scale: 1.5, plotHeight })),
  ...[14, 13, 12, 11].map((plotHeight) => ({ scale: 1.4, plotHeight })),
  ...[12, 11, 10].map((plotHeight) => ({ scale: 1.3, plotHeight })),
  ...Array.from({ length: 30 }, (_, index) => ({ scale: 1.25 * 0.95 ** index, plotHeight: 10 })),
];

/** @type {Map<HTMLElement, number>} */
const sizeIndexes = new Map();

// In the order of the figures. They outlast each layout of the pages.
const hosts = listElements(".widget");
for (const host of hosts) {
  new ResizeObserver(() => requestAnimationFrame(() => fitWidget(host))).observe(host);
}

/** Move the widgets into the pages of a new layout. */
export function attachWidgets() {
  const figures = listElements("#stage [data-widget]");
  sizeIndexes.clear();
  hosts.forEach((host, index) => figures[index].append(host));
  fitWidgets();
}

/** Fit every widget at the next frame. */
export function fitWidgets() {
  requestAnimationFrame(() => hosts.forEach(fitWidget));
}

/**
 * Give `host` the largest size at which it fits its frame. The size only falls while the page
 * is displayed, so a readout that wraps and unwraps does not shake the control under the pointer.
 * @param {HTMLElement} host
 */
function fitWidget(host) {
  const frame = host.parentElement;
  // The overview's CSS zoom rounds lengths, so a size measured there is wrong for the slide.
  if (!frame?.clientWidth || frame.closest(".overview")) {
    sizeIndexes.delete(host);
    return;
  }
  for (let index = sizeIndexes.get(host) ?? 0; index < SIZES.length; index += 1) {
    const { scale, plotHeight } = SIZES[index];
    sizeIndexes.set(host, index);
    host.style.cssText = `width: ${Math.floor(frame.clientWidth / scale)}px;
      transform: translateX(-50%) scale(${scale}); --plot-height: ${plotHeight}em`;
    const isTooWide = host.scrollWidth > host.clientWidth + 1;
    if (!isTooWide && scale * host.offsetHeight <= frame.clientHeight) break;
  }
  // Voila reports a widget that it cannot draw as plain text. The still is better than that.
  // An explorer's view is an empty element until its module has loaded.
  const views = listElements(".lm-Widget .lm-Widget", host);
  const isDrawn = views.some((view) => view.offsetHeight > 0);
  host.classList.toggle("ready", isDrawn);
}
