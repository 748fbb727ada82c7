/** Conversion between an axis's values, positions along it, and text. */

/** @import { Axis } from "./types.js" */

const MAX_FRACTION = 100; // a canvas draws longer lines slowly, or not at all
const MILLISECONDS_PER_DAY = 86_400_000;

/**
 * A function from a value to its position, which is 0 at the lower limit and 1 at the upper.
 * @param {Axis} axis
 * @returns {(value: number) => number}
 */
export function createScale({ scale, limits }) {
  /** @type {(value: number) => number} */
  const transform = scale === "log" ? (value) => Math.log(Math.max(value, 0)) : (value) => value;
  const [low, high] = limits.map(transform);
  return (value) =>
    Math.min(Math.max((transform(value) - low) / (high - low), -MAX_FRACTION), MAX_FRACTION);
}

/**
 * The value at a position, which is first limited to the range from 0 to 1.
 * @param {Axis} axis
 * @param {number} fraction
 */
export function convertFromFraction({ scale, limits: [low, high] }, fraction) {
  const share = clampFraction(fraction);
  return scale === "log" ? low ** (1 - share) * high ** share : low + share * (high - low);
}

/** @param {number} fraction */
export function clampFraction(fraction) {
  return Math.min(Math.max(fraction, 0), 1);
}

/**
 * A value with four significant digits, or more where the axis is far from 0.
 * @param {Axis} axis
 * @param {number} value
 */
export function formatValue({ scale, limits: [low, high] }, value) {
  if (scale === "date") {
    const length = high - low > 100 ? 10 : high - low > 0.01 ? 19 : 23;
    const date = new Date(Math.round(value * MILLISECONDS_PER_DAY));
    return date.toISOString().slice(0, length).replace("T", " ");
  }
  const extraDigits = scale === "log" ? 0 : Math.ceil(Math.log10(Math.abs(low) / (high - low)));
  const rounded = Number(value.toPrecision(4 + Math.min(Math.max(extraDigits, 0), 12)));
  const isExtreme = rounded !== 0 && Math.abs(Math.log10(Math.abs(rounded)) - 3) > 7;
  return (isExtreme ? rounded.toExponential() : String(rounded)).replace(/^-/, "−");
}
