// Soft light from few samples: each pixel of a 4 x 4 tile takes different ones from a disc, and
// `smoothRow` then averages a tile's worth.

/** @import { Surface } from './surface.js' */

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * x, y of points that cover the unit disc: `count` for each pixel of the tile.
 * @param {number} count
 * @param {number} crowding 0.5 spreads them evenly, and more draws them toward the centre.
 */
export function discSamples(count, crowding) {
  const samples = [];
  for (let cell = 0; cell < 16; cell++) {
    for (let k = 0; k < count; k++) {
      const n = 16 * k + ((7 * cell) % 16);
      const radius = ((n + 0.5) / (16 * count)) ** crowding;
      samples.push(radius * Math.cos(n * GOLDEN_ANGLE), radius * Math.sin(n * GOLDEN_ANGLE));
    }
  }
  return new Float32Array(samples);
}

/** @type {(x: number, y: number) => number} */
export const cellOf = (x, y) => (x & 3) + 4 * (y & 3);

/**
 * Averages each pair of values with three neighbours', across or down, where those lie on the same
 * stretch of surface.
 * @param {Surface} surface
 * @param {number} y
 * @param {Uint8Array} from Two values for each pixel.
 * @param {Uint8Array} to
 * @param {number} step 1 for across; the width for down.
 */
export function smoothRow({ width, objects, depths, spreads, pixel }, y, from, to, step) {
  for (let i = y * width; i < (y + 1) * width; i++) {
    if (objects[i] < 0) continue;
    const reach = 16 * pixel * spreads[i];
    let first = 0;
    let second = 0;
    let count = 0;
    for (let j = i - step; j <= i + 2 * step; j += step) {
      if (j < 0 || j >= objects.length || objects[j] !== objects[i]) continue;
      if (Math.abs(depths[j] - depths[i]) > reach) continue;
      first += from[2 * j];
      second += from[2 * j + 1];
      count++;
    }
    to[2 * i] = first / count;
    to[2 * i + 1] = second / count;
  }
}
