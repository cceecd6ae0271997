// A frame's pixels as points and normals in the camera's space. The unit is the distance to the
// target, so floats serve a scene of any size and place.

import { dot, vectorOf } from './vector.js';
import { poseOf, setbackOf, slopesOf, turnedInto } from './view.js';

/** @import { Frame } from './render.js' */
/** @import { View } from './view.js' */

/** THIN is a line or a point. */
export const [FACE, THIN, CAP] = [0, 1, 2];

/**
 * The point of pixel i, in column x and row y, is `(spreads[i] * rayX[x], spreads[i] * rayY[y],
 * -depths[i])`.
 * @typedef {object} Surface
 * @property {number} width
 * @property {number} height
 * @property {Int32Array} objects
 * @property {Float32Array} depths
 * @property {Float32Array} spreads The depths in perspective, and otherwise 1.
 * @property {Float32Array} normals Turned toward the eye.
 * @property {Uint8Array} kinds FACE, THIN or CAP.
 * @property {Float32Array} rayX
 * @property {Float32Array} rayY
 * @property {number} pixel A pixel's size at a spread of 1.
 */

/**
 * Takes over the frame's normals.
 * @param {Frame} frame
 * @param {View} view
 * @returns {Surface}
 */
export function surfaceOf(frame, view) {
  const { width, height, objects, normals } = frame;
  const pose = poseOf(view);
  const { right, up, back } = pose;
  const [slopeX, slopeY] = slopesOf(view);
  const pixel = (2 * slopeY) / height;
  const rayX = new Float32Array(width).map((_, x) => ((2 * x + 1) / width - 1) * slopeX);
  const rayY = new Float32Array(height).map((_, y) => (1 - (2 * y + 1) / height) * slopeY);
  const depths = new Float32Array(width * height);
  const spreads = view.orthographic ? new Float32Array(width * height).fill(1) : depths;
  const kinds = new Uint8Array(width * height);
  const setback = setbackOf(view);
  const slant = view.orthographic ? 0 : 1;

  // The section plane, in the camera's space.
  const [plane] = view.filter.clipPlanes ?? [];
  const [cutX, cutY, cutZ] = turnedInto(pose, vectorOf(plane?.normal));
  const cutOffset = (dot(vectorOf(plane?.normal), pose.eye) + (plane?.offset ?? 0)) / view.distance;

  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      depths[i] = (frame.depths[i] - setback) / view.distance;
      if (objects[i] < 0) continue;
      const a = normals[3 * i];
      const b = normals[3 * i + 1];
      const c = normals[3 * i + 2];
      if (a === 0 && b === 0 && c === 0) {
        kinds[i] = THIN;
        normals[3 * i + 2] = 1;
        continue;
      }
      const nx = a * right[0] + b * right[1] + c * right[2];
      const ny = a * up[0] + b * up[1] + c * up[2];
      const nz = a * back[0] + b * back[1] + c * back[2];
      if (Math.abs(nx * cutX + ny * cutY + nz * cutZ) > 0.9999) {
        const gap = spreads[i] * (rayX[x] * cutX + rayY[y] * cutY) - depths[i] * cutZ + cutOffset;
        if (Math.abs(gap) < 0.02 * pixel * spreads[i]) kinds[i] = CAP;
      }
      const side = slant * (nx * rayX[x] + ny * rayY[y]) > nz ? -1 : 1;
      normals[3 * i] = side * nx;
      normals[3 * i + 1] = side * ny;
      normals[3 * i + 2] = side * nz;
    }
  }
  return { width, height, objects, depths, spreads, normals, kinds, rayX, rayY, pixel };
}
