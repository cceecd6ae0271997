// A camera that orbits a target. Views are plain values: each move gives a new one.

import { clamped, rounded } from './numbers.js';
import {
  along,
  cornersOf,
  cross,
  dot,
  length,
  minus,
  sphereAround,
  times,
  unit,
} from './vector.js';

/** @import { Box, Camera, Filter, Vec2 } from './messages.js' */
/** @import { Vector } from './vector.js' */

/**
 * @typedef {object} View
 * @property {Vector} target
 * @property {number} distance From the target to the eye. In an orthographic view it gives only
 *   the scale: that of a perspective view at its target.
 * @property {number} yaw In radians, as is the pitch.
 * @property {number} pitch
 * @property {Vector} up Of unit length.
 * @property {boolean} orthographic
 * @property {Box} bounds The scene's.
 * @property {Filter} filter What this viewer hides and cuts away.
 * @property {number} width In CSS pixels, as is the height.
 * @property {number} height
 */

/** @typedef {{eye: Vector, right: Vector, up: Vector, back: Vector}} Pose */

export const FOV_DEGREES = 30;
const SLOPE = Math.tan((FOV_DEGREES * Math.PI) / 360);
/** The near plane, as a fraction of the distance. It is that of the `hitscan` command. */
const NEAR = 2 ** -20;
const MAX_PITCH = Math.PI / 2 - 5e-3;
/** How much of the viewport a framed scene spans. */
const FILL = 0.92;

/** @type {View} */
export const FIRST_VIEW = {
  target: [0, 0, 0],
  distance: 1,
  yaw: 0.5,
  pitch: 0.38,
  up: [0, 1, 0],
  orthographic: false,
  bounds: {},
  filter: {},
  width: 1,
  height: 1,
};

/** @type {Record<string, Pick<View, 'yaw' | 'pitch' | 'orthographic'>>} */
export const PROJECTIONS = {
  perspective: { yaw: FIRST_VIEW.yaw, pitch: FIRST_VIEW.pitch, orthographic: false },
  top: { yaw: 0, pitch: Math.PI / 2, orthographic: true },
  front: { yaw: 0, pitch: 0, orthographic: true },
  side: { yaw: Math.PI / 2, pitch: 0, orthographic: true },
};

/**
 * The direction at these angles from the front, which is toward z if y is up, and toward -y if z is.
 * @param {{yaw: number, pitch: number, up: Vector}} angles
 */
export function directionAt({ yaw, pitch, up }) {
  const side = unit(cross(up, Math.abs(up[2]) > 0.7 ? [0, -1, 0] : [0, 0, 1]));
  const level = along(times(cross(side, up), Math.cos(yaw)), side, Math.sin(yaw));
  return along(times(level, Math.cos(pitch)), up, Math.sin(pitch));
}

/**
 * The camera's up, which from straight above cannot be the scene's.
 * @param {View} view
 */
export const upOf = (view) =>
  view.pitch > MAX_PITCH ? times(directionAt({ ...view, pitch: 0 }), -1) : view.up;

/** @type {(eye: Vector, back: Vector, up: Vector) => Pose} */
export function poseAt(eye, back, up) {
  const right = unit(cross(up, back));
  return { eye, right, up: cross(back, right), back };
}

/**
 * The eye and the target, rounded by far less than a pixel so that a command can give them briefly.
 * @param {View} view
 */
export function lineOfSight(view) {
  /** @param {Vector} point */
  const brief = (point) =>
    /** @type {Vector} */ (point.map((value) => Number(rounded(value, view.distance / 10))));
  return {
    eye: brief(along(view.target, directionAt(view), view.distance)),
    target: brief(view.target),
  };
}

/** @type {(view: View) => Pose} */
export function poseOf(view) {
  const { eye, target } = lineOfSight(view);
  return poseAt(eye, unit(minus(eye, target)), upOf(view));
}

/** @type {(pose: Pose, direction: Vector) => Vector} */
export const turnedInto = ({ right, up, back }, v) => [dot(right, v), dot(up, v), dot(back, v)];

/** @type {(pose: Pose) => number[]} */
export function viewMatrix(pose) {
  const columns = [0, 1, 2].flatMap((i) => [pose.right[i], pose.up[i], pose.back[i], 0]);
  return [...columns, ...turnedInto(pose, pose.eye).map((offset) => -offset), 1];
}

/**
 * The tangents of half the view's width and height.
 * @param {View} view
 */
export const slopesOf = (view) => [(SLOPE * view.width) / view.height, SLOPE];

/**
 * How far behind the eye an orthographic camera stands, so that it sees all of the scene.
 * @param {View} view
 */
export function setbackOf({ orthographic, bounds, target }) {
  const { center, radius } = sphereAround(bounds);
  return orthographic ? length(minus(center, target)) + radius : 0;
}

/**
 * @param {View} view
 * @param {number} scale The viewport's units to a CSS pixel.
 * @returns {Camera}
 */
export function cameraOf(view, scale = 1) {
  const { distance } = view;
  const [x, y] = slopesOf(view);
  const [pose, setback] = [poseOf(view), setbackOf(view)];
  return {
    view: viewMatrix({ ...pose, eye: along(pose.eye, pose.back, setback) }),
    // prettier-ignore
    projection: view.orthographic
      ? [1 / (x * distance), 0, 0, 0,  0, 1 / (y * distance), 0, 0,  0, 0, -1 / (setback + distance), 0,  0, 0, -1, 1]
      : [1 / x, 0, 0, 0,  0, 1 / y, 0, 0,  0, 0, -1, -1,  0, 0, -2 * NEAR * distance, 0],
    viewport: { width: Math.ceil(view.width * scale), height: Math.ceil(view.height * scale) },
    clipSpace: 'CLIP_SPACE_OPENGL',
  };
}

/**
 * The world's units to a CSS pixel, at this depth.
 * @type {(view: View, depth: number) => number}
 */
export const pixelSize = (view, depth) =>
  (2 * SLOPE * (view.orthographic ? view.distance : depth)) / view.height;

/**
 * Where a point is drawn, unless it is behind the eye.
 * @param {View} view
 * @param {Vector} point
 */
export function project(view, point) {
  const pose = poseOf(view);
  const [x, y, z] = turnedInto(pose, minus(point, pose.eye));
  if (z >= 0 && !view.orthographic) return undefined;
  const size = pixelSize(view, -z);
  return { x: view.width / 2 + x / size, y: view.height / 2 - y / size, depth: -z };
}

/** @type {(view: View, at: Vec2, depth: number) => Vector} */
export function unproject(view, at, depth) {
  const { eye, right, up, back } = poseOf(view);
  const size = pixelSize(view, depth);
  const [x, y] = [(at.x - view.width / 2) * size, (view.height / 2 - at.y) * size];
  return along(along(along(eye, back, -depth), right, x), up, y);
}

/**
 * Keeps enough doubles between the eye and the target to give a direction, and the eye within the
 * server's limit on coordinates.
 * @type {(view: View, target: Vector, distance: number) => View}
 */
function placed(view, target, distance) {
  const least = Math.max(2 ** -40 * length(target), 1e-50);
  return { ...view, target, distance: clamped(distance, least, 1e29) };
}

/**
 * The nearest view from the same side that shows all of a box.
 * @type {(view: View, bounds: Box) => View}
 */
export function framed(view, bounds) {
  const pose = poseOf(view);
  const [slopeX, slopeY] = slopesOf(view).map((slope) => slope * FILL);
  const { center } = sphereAround(bounds);
  let distance = 0;
  for (const corner of cornersOf(bounds)) {
    const [x, y, z] = turnedInto(pose, minus(corner, center));
    const ahead = view.orthographic ? 0 : z;
    distance = Math.max(distance, ahead + Math.abs(x) / slopeX, ahead + Math.abs(y) / slopeY);
  }
  return placed(view, center, distance || 1);
}

/** @type {(view: View, point: Vector) => View} */
export const centered = (view, point) =>
  placed(view, point, view.orthographic ? view.distance : length(minus(poseOf(view).eye, point)));

/**
 * Part of the way between two views from the same side.
 * @type {(from: View, to: View, share: number) => View}
 */
export function between(from, to, share) {
  const distance = from.distance ** (1 - share) * to.distance ** share;
  return placed(to, along(from.target, minus(to.target, from.target), share), distance);
}

/**
 * After a drag by so many CSS pixels. It is in perspective again.
 * @type {(view: View, dx: number, dy: number) => View}
 */
export function orbited(view, dx, dy) {
  const radians = 4 / view.height;
  const pitch = clamped(view.pitch + dy * radians, -MAX_PITCH, MAX_PITCH);
  return { ...view, yaw: view.yaw - dx * radians, pitch, orthographic: false };
}

/** @type {(view: View, dx: number, dy: number) => View} */
export function panned(view, dx, dy) {
  const { right, up } = poseOf(view);
  const size = pixelSize(view, view.distance);
  return placed(view, along(along(view.target, right, -dx * size), up, dy * size), view.distance);
}

/**
 * Scales the way to what is drawn at a place, which stays there. The target moves to its depth, so
 * that orbits and pans then suit what was zoomed in on.
 * @type {(view: View, at: Vec2, depth: number, factor: number) => View}
 */
export function zoomed(view, at, depth, factor) {
  const fixed = unproject(view, at, depth);
  const target = unproject(view, { x: view.width / 2, y: view.height / 2 }, depth);
  const distance = (view.orthographic ? view.distance : depth) * factor;
  return placed(view, along(fixed, minus(target, fixed), factor), distance);
}
