// The Render call, in binary protobuf: its packed columns are typed arrays as they stand.

import { stream } from './connect.js';
import {
  byteFields,
  bytesField,
  doubleField,
  doubles,
  textField,
  varintField,
} from './protobuf.js';
import { vectorOf } from './vector.js';

/** @import { Camera, Filter, ObjectSet } from './messages.js' */

/**
 * @typedef {object} Request
 * @property {string} scene
 * @property {Camera} camera
 * @property {Filter} filter
 * @property {boolean} [wantNormals]
 * @property {number} [pointSize]
 * @property {number} [lineWidth]
 */

const CLIP_SPACE_OPENGL = 2;

/**
 * A pick at each pixel, top row first.
 * @typedef {object} Frame
 * @property {number} width
 * @property {number} height
 * @property {Float64Array} depths Along the view axis; infinite for a miss.
 * @property {Int32Array} objects Indices into `ids`; -1 for a miss.
 * @property {Float32Array} normals x, y, z of each, in the world, if asked for. Zeros on
 *   lines and points.
 * @property {string[]} ids
 */

/**
 * @param {Request} request
 * @param {string} key
 * @param {AbortSignal} signal
 * @returns {Promise<Frame>}
 */
export async function render(request, key, signal) {
  const { width, height } = request.camera.viewport;
  const depths = new Float64Array(width * height);
  const objects = new Int32Array(width * height);
  const normals = new Float32Array(request.wantNormals ? 3 * width * height : 0);
  /** @type {string[]} */
  const ids = [];

  const text = new TextDecoder('utf-8', { ignoreBOM: true });
  /** What to do with each field of HitColumns, by its number. */
  const readers = new Map([
    [1, appender(depths)],
    [2, appender(objects)],
    [4, appender(normals)],
    [5, (bytes) => ids.push(text.decode(bytes))],
  ]);
  for await (const message of stream(
    'QueryService/Render',
    'proto',
    [encodeRequest(request)],
    key,
    signal,
  )) {
    for (const [field, hits] of byteFields(message)) {
      if (field !== 2) continue;
      for (const [column, bytes] of byteFields(hits)) readers.get(column)?.(bytes);
    }
  }
  return { width, height, depths, objects, normals, ids };
}

/**
 * A function that fills a column from its start. The wire is little-endian, as browsers are.
 * @param {ArrayBufferView} column
 */
function appender(column) {
  let filled = 0;
  return (/** @type {Uint8Array} */ bytes) => {
    new Uint8Array(column.buffer).set(bytes, filled);
    filled += bytes.length;
  };
}

/** @param {Request} request */
function encodeRequest({
  scene,
  camera: { view, projection, viewport },
  filter,
  wantNormals = false,
  pointSize = 0,
  lineWidth = 0,
}) {
  return new Uint8Array([
    ...textField(1, scene),
    ...bytesField(2, [
      ...bytesField(1, doubles(view)),
      ...bytesField(2, doubles(projection)),
      ...bytesField(3, [...doubleField(3, viewport.width), ...doubleField(4, viewport.height)]),
      ...varintField(4, CLIP_SPACE_OPENGL),
    ]),
    ...bytesField(3, encodeFilter(filter)),
    ...varintField(4, Number(wantNormals)),
    ...varintField(6, 1), // view_depth
    ...doubleField(8, pointSize),
    ...doubleField(9, lineWidth),
  ]);
}

/** @param {Filter} filter */
function encodeFilter({ only, skip, clipPlanes = [], capClipPlanes = false }) {
  /** @type {(set: ObjectSet) => number[]} */
  const encodeSet = ({ ids = [], groups = [] }) => [
    ...ids.flatMap((id) => textField(1, id)),
    ...groups.flatMap((group) => textField(2, group)),
  ];
  return [
    ...(only ? bytesField(2, encodeSet(only)) : []),
    ...(skip ? bytesField(3, encodeSet(skip)) : []),
    ...clipPlanes.flatMap(({ normal, offset }) =>
      bytesField(5, [
        ...bytesField(
          1,
          vectorOf(normal).flatMap((value, axis) => doubleField(axis + 1, value)),
        ),
        ...doubleField(2, offset),
      ]),
    ),
    ...varintField(8, Number(capClipPlanes)),
  ];
}
