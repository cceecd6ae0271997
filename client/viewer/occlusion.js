// Ambient occlusion: how much of the sky each point sees, judged from the pixels around it.

import { cellOf, discSamples } from './sampling.js';

/** @import { Surface } from './surface.js' */

const COUNT = 4;
const SAMPLES = discSamples(COUNT, 1);
/** How far to look, as a fraction of the picture's height. */
const REACH = 0.07;
/** The sine of the elevation below which a neighbour is taken for the same, faceted, surface. */
const FLAT = 0.12;

/**
 * @param {Surface} surface
 * @param {number} y
 * @param {Uint8Array} light Gets 0 to 255 as the first of each pixel's two values.
 */
export function occludeRow(
  { width, height, objects, depths, spreads, normals, rayX, rayY, pixel },
  y,
  light,
) {
  const reach = REACH * height;
  for (let x = 0, i = y * width; x < width; x++, i++) {
    if (objects[i] < 0) continue;
    const depth = depths[i];
    const range = 1.5 * reach * pixel * spreads[i];
    let hidden = 0;
    for (let k = 0, s = 2 * COUNT * cellOf(x, y); k < COUNT; k++, s += 2) {
      const column = (x + 0.5 + reach * SAMPLES[s]) | 0;
      const row = (y + 0.5 + reach * SAMPLES[s + 1]) | 0;
      if (column < 0 || column >= width || row < 0 || row >= height) continue;
      const j = row * width + column;
      if (j === i || objects[j] < 0) continue;
      const dx = rayX[column] * spreads[j] - rayX[x] * spreads[i];
      const dy = rayY[row] * spreads[j] - rayY[y] * spreads[i];
      const dz = depth - depths[j];
      const squared = dx * dx + dy * dy + dz * dz;
      const rise = dx * normals[3 * i] + dy * normals[3 * i + 1] + dz * normals[3 * i + 2];
      const weight = 1 - squared / (range * range);
      if (rise > 0 && weight > 0) hidden += weight * Math.max(rise / Math.sqrt(squared) - FLAT, 0);
    }
    light[2 * i] = 255 * Math.max(1 - (2.2 * hidden) / COUNT, 0);
  }
}
