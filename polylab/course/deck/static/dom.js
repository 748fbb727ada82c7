// Typed access to the document.

/**
 * @param {string} selector of an element that the template is sure to have
 * @param {ParentNode} root
 */
export function getElement(selector, root = document) {
  return /** @type {HTMLElement} */ (root.querySelector(selector));
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export function listElements(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @param {string} tagName
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function createElement(tagName, className, ...children) {
  const element = document.createElement(tagName);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {HTMLElement} element */
export function cloneElement(element) {
  return /** @type {HTMLElement} */ (element.cloneNode(true));
}
