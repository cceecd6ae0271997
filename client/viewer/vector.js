// Points and directions in three dimensions.

/** @import { Box, Vec3 } from './messages.js' */
/** @typedef {[number, number, number]} Vector */

/** @type {(message?: Vec3) => Vector} */
export const vectorOf = ({ x = 0, y = 0, z = 0 } = {}) => [x, y, z];

/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(v: Vector, factor: number) => Vector} */
export const times = (v, factor) => [v[0] * factor, v[1] * factor, v[2] * factor];

/** @type {(from: Vector, direction: Vector, amount: number) => Vector} */
export const along = (from, direction, amount) => minus(from, times(direction, -amount));

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(v: Vector) => number} */
export const length = (v) => Math.hypot(...v);

/** @type {(v: Vector) => Vector} */
export const unit = (v) => times(v, 1 / length(v));

/**
 * The sphere through a box's corners.
 * @param {Box} box
 */
export function sphereAround(box) {
  const diagonal = minus(vectorOf(box.max), vectorOf(box.min));
  return { center: along(vectorOf(box.min), diagonal, 0.5), radius: length(diagonal) / 2 };
}

/** @type {(box: Box) => Vector[]} */
export function cornersOf(box) {
  const ends = [vectorOf(box.min), vectorOf(box.max)];
  return Array.from({ length: 8 }, (_, i) => [
    ends[i & 1][0],
    ends[(i >> 1) & 1][1],
    ends[i >> 2][2],
  ]);
}

/**
 * The box around two boxes, or with `overlap` the box that they share.
 * @type {(a: Box, b: Box, overlap?: boolean) => Box}
 */
export function joined(a, b, overlap = false) {
  /** @type {(pick: typeof Math.min, first?: Vec3, second?: Vec3) => Vec3} */
  const each = (pick, first, second) => {
    const [x, y, z] = vectorOf(first).map((value, axis) => pick(value, vectorOf(second)[axis]));
    return { x, y, z };
  };
  const [low, high] = overlap ? [Math.max, Math.min] : [Math.min, Math.max];
  return { min: each(low, a.min, b.min), max: each(high, a.max, b.max) };
}
