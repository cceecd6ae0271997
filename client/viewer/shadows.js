// Shadows, from a second Render that looks along the sun's rays.

import { cellOf, discSamples } from './sampling.js';
import { along, dot, minus, sphereAround, times } from './vector.js';
import { directionAt, poseAt, poseOf, turnedInto, viewMatrix } from './view.js';

/** @import { Box, Camera } from './messages.js' */
/** @import { Surface } from './surface.js' */
/** @import { Pose, View } from './view.js' */

/** @typedef {{pose: Pose, texel: number, camera: Camera}} Sun */

/** The map's side: as many pixels as the view is high, up to this. */
const MOST_PIXELS = 1024;
const COUNT = 2;
const SAMPLES = discSamples(COUNT, 0.5);
/** The radius of a shadow's soft edge, in the map's pixels. */
const SOFTNESS = 3.5;

/** @param {View} view */
export const towardSun = ({ up }) => directionAt({ yaw: -0.45, pitch: 0.95, up });

/**
 * The sun's camera. It covers the scene or, from close by, the part around the target.
 * @param {View} view
 * @param {Box} bounds
 * @returns {Sun}
 */
export function sunFor(view, bounds) {
  const scene = sphereAround(bounds);
  const whole = scene.radius > 0 && scene.radius < view.distance;
  const { center, radius } = whole ? scene : { center: view.target, radius: view.distance };
  const back = towardSun(view);
  const margin = 1.01 * Math.max(scene.radius, radius);
  const eye = along(center, back, dot(minus(scene.center, center), back) + margin);
  const size = Math.min(view.height, MOST_PIXELS);
  const pose = poseAt(eye, back, view.up);
  return {
    pose,
    texel: (2 * radius) / size,
    camera: {
      view: viewMatrix(pose),
      // prettier-ignore
      projection: [1 / radius, 0, 0, 0,  0, 1 / radius, 0, 0,  0, 0, -1 / margin, 0,  0, 0, -1, 1],
      viewport: { width: size, height: size },
      clipSpace: 'CLIP_SPACE_OPENGL',
    },
  };
}

/**
 * A function that writes how much sun each pixel of a row gets.
 * @param {Surface} surface
 * @param {View} view
 * @param {Sun} sun
 * @param {Float64Array} map The depths that the sun sees.
 * @param {Uint8Array} light Gets 0 to 255 as the second of each pixel's two values.
 */
export function shadower(
  { width, objects, depths, spreads, normals, rayX, rayY },
  view,
  sun,
  map,
  light,
) {
  // The map's space has u to the right, v down and w away from the sun, all in its pixels.
  const pose = poseOf(view);
  const u = turnedInto(pose, sun.pose.right);
  const v = turnedInto(pose, times(sun.pose.up, -1));
  const w = turnedInto(pose, times(sun.pose.back, -1));
  const size = sun.camera.viewport.width;
  const perTexel = 1 / sun.texel;
  const eye = times(turnedInto(sun.pose, minus(pose.eye, sun.pose.eye)), perTexel);
  const scale = view.distance * perTexel;

  return (/** @type {number} */ y) => {
    for (let x = 0, i = y * width; x < width; x++, i++) {
      if (objects[i] < 0) continue;
      const nx = normals[3 * i];
      const ny = normals[3 * i + 1];
      const nz = normals[3 * i + 2];
      const facing = -(nx * w[0] + ny * w[1] + nz * w[2]);
      light[2 * i + 1] = 0;
      if (facing <= 0) continue;

      // Samples follow the surface's plane from a little above it, so that it does not shade itself.
      const px = rayX[x] * spreads[i] * scale + nx;
      const py = rayY[y] * spreads[i] * scale + ny;
      const pz = nz - depths[i] * scale;
      const pu = px * u[0] + py * u[1] + pz * u[2] + eye[0] + size / 2;
      const pv = px * v[0] + py * v[1] + pz * v[2] - eye[1] + size / 2;
      const pw = px * w[0] + py * w[1] + pz * w[2] - eye[2];
      const slopeU = (nx * u[0] + ny * u[1] + nz * u[2]) / facing;
      const slopeV = (nx * v[0] + ny * v[1] + nz * v[2]) / facing;
      let lit = COUNT;
      for (let k = 0, s = 2 * COUNT * cellOf(x, y); k < COUNT; k++, s += 2) {
        const column = Math.floor(pu + SOFTNESS * SAMPLES[s]);
        const row = Math.floor(pv + SOFTNESS * SAMPLES[s + 1]);
        if (!(column >= 0 && column < size && row >= 0 && row < size)) continue;
        const plane = pw + slopeU * (column + 0.5 - pu) + slopeV * (row + 0.5 - pv);
        if (map[row * size + column] * perTexel < plane) lit--;
      }
      light[2 * i + 1] = (255 * lit) / COUNT;
    }
  };
}
