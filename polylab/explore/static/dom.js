/** Helpers for building and updating elements. */

/**
 * Create an element. Strings among `children` become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * Set the text only if it differs, which saves a layout and a screen reader's announcement.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Set the attribute only if it differs, which saves a style calculation and often a layout.
 * @param {Element} element
 * @param {string} name
 * @param {string | number} value
 */
export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/**
 * Have the browser save `content` as a file.
 * @param {string} fileName
 * @param {BlobPart} content
 */
export function downloadFile(fileName, content) {
  const href = URL.createObjectURL(new Blob([content]));
  createElement("a", { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
