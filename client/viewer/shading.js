// The colour of each pixel, from its object, its normal and the light that reaches it.

import { towardSun } from './shadows.js';
import { CAP, THIN } from './surface.js';
import { along, unit } from './vector.js';
import { poseOf, turnedInto } from './view.js';

/** @import { Surface } from './surface.js' */
/** @import { View } from './view.js' */

/** None is amber, which marks a selection. */
const PALETTE = [
  0x7c889e, 0x4f97f5, 0xe884b4, 0xa58bf0, 0xd5dbe5, 0x8ccf7a, 0x9db4d6, 0x7683e0, 0x56c2e0,
  0xf0786a, 0xd9c7a3, 0x45c4b0, 0xaab3bf,
];
/** The cosine of the angle between neighbouring normals that is drawn as an edge. */
const CREASE = 0.82;
/** From one line of a cap's hatching to the next, in CSS pixels. */
const HATCH = 8;

/**
 * An object's colour depends on its id alone, so it outlasts moves and edits. The channels are
 * squared, which is near enough to linear light.
 * @param {string} id
 */
function colorOf(id) {
  let hash = 0x811c9dc5; // FNV-1a
  for (let i = 0; i < id.length; i++) hash = Math.imul(hash ^ id.charCodeAt(i), 0x01000193);
  const color = PALETTE[(hash >>> 0) % PALETTE.length];
  return [16, 8, 0].map((shift) => (((color >> shift) & 255) / 255) ** 2);
}

/**
 * Whether an outline, a crease or a step in depth lies between a pixel and its neighbour.
 * @param {Surface} surface
 * @param {number} i
 * @param {number} j
 */
function edgeBetween({ objects, depths, spreads, normals, pixel }, i, j) {
  if (objects[i] !== objects[j]) return true;
  const agreement =
    normals[3 * i] * normals[3 * j] +
    normals[3 * i + 1] * normals[3 * j + 1] +
    normals[3 * i + 2] * normals[3 * j + 2];
  const step = Math.abs(depths[i] - depths[j]) * Math.abs(normals[3 * i + 2]);
  return agreement < CREASE || step > 6 * pixel * spreads[i];
}

/**
 * Eye-dome lighting, which gives points a shape without normals: a pixel is darker, the farther it
 * lies behind those around it. The one toward the light counts most.
 * @type {(surface: Surface, x: number, y: number, reach: number) => number}
 */
function eyeDomeLight({ width, height, depths, spreads, pixel }, x, y, reach) {
  const i = y * width + x;
  if (x < reach || y < reach || x + reach >= width || y + reach >= height) return 1;
  const behind = (/** @type {number} */ step) => Math.max(depths[i] - depths[i + step * reach], 0);
  const sum = behind(-1) + 2 * behind(-width) + (behind(1) + behind(width)) / 2;
  return 0.15 + 0.85 / (1 + (0.2 * sum) / (reach * pixel * spreads[i]));
}

/**
 * A function that colours a row.
 * @param {Surface} surface
 * @param {View} view
 * @param {string[]} ids
 * @param {Uint8Array} light How much sky and sun each pixel gets.
 * @param {Uint8ClampedArray} rgba
 */
export function shader(surface, view, ids, light, rgba) {
  const { width, height, objects, normals, kinds } = surface;
  const colors = new Float32Array(ids.flatMap(colorOf));
  const pose = poseOf(view);
  const up = turnedInto(pose, view.up);
  const sun = turnedInto(pose, towardSun(view));
  const halfway = unit(along(sun, [0, 0, 1], 1));
  // An edge is a pixel wide, so it is fainter where pixels are large.
  const edgeShade = 1 - Math.min((0.36 * height) / view.height, 0.72);
  const hatch = Math.max((HATCH * height) / view.height, 4);
  const domeReach = Math.ceil((2 * height) / view.height);

  return (/** @type {number} */ y) => {
    for (let x = 0, i = y * width; x < width; x++, i++) {
      const object = objects[i];
      if (object < 0) continue;
      const c = 3 * object;
      const edge =
        kinds[i] !== THIN &&
        ((x + 1 < width && edgeBetween(surface, i, i + 1)) ||
          (y + 1 < height && edgeBetween(surface, i, i + width)));
      const shade = edge ? edgeShade : 1;
      rgba[4 * i + 3] = 255;
      if (kinds[i] === THIN || kinds[i] === CAP) {
        const hatching = (x + y) % hatch < hatch / 4 ? 0.4 : 1.1;
        const level =
          kinds[i] === CAP
            ? hatching
            : eyeDomeLight(surface, x, y, domeReach) * (0.3 + light[2 * i] / 400);
        for (let k = 0; k < 3; k++)
          rgba[4 * i + k] = 255 * Math.sqrt(shade * level * colors[c + k]);
        continue;
      }

      const nx = normals[3 * i];
      const ny = normals[3 * i + 1];
      const nz = normals[3 * i + 2];
      const sunlit = light[2 * i + 1] / 255;
      const sky = 0.17 + 0.09 * (nx * up[0] + ny * up[1] + nz * up[2]);
      const lamp = 0.24 * Math.max(0.4 * nx + 0.1 * ny + 0.91 * nz, 0);
      const ambient = (sky + lamp) * (0.12 + (0.88 * light[2 * i]) / 255);
      const direct = 0.66 * sunlit * Math.max(nx * sun[0] + ny * sun[1] + nz * sun[2], 0);
      const aim = Math.max(nx * halfway[0] + ny * halfway[1] + nz * halfway[2], 0);
      const gloss = aim / (40 - 39 * aim); // Schlick's stand-in for a power of 40
      const shine = 0.3 * sunlit * gloss * gloss;

      // The sun is warm and the sky is cool.
      rgba[4 * i] = 255 * Math.sqrt(shade * (colors[c] * (0.92 * ambient + 1.06 * direct) + shine));
      rgba[4 * i + 1] = 255 * Math.sqrt(shade * (colors[c + 1] * (ambient + direct) + shine));
      rgba[4 * i + 2] =
        255 * Math.sqrt(shade * (colors[c + 2] * (1.12 * ambient + 0.9 * direct) + shine));
    }
  };
}
