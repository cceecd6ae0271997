// The worker that fetches and shades pictures, so that the page never waits for them. Each message
// cancels the job before it, and every job gets one reply.

import { occludeRow } from './occlusion.js';
import { render } from './render.js';
import { smoothRow } from './sampling.js';
import { shader } from './shading.js';
import { shadower, sunFor } from './shadows.js';
import { surfaceOf } from './surface.js';
import { cameraOf } from './view.js';

/** @import { SceneInfo } from './messages.js' */
/** @import { Sun } from './shadows.js' */
/** @import { View } from './view.js' */

/**
 * @typedef {object} Job
 * @property {SceneInfo} scene
 * @property {View} view
 * @property {number} scale The picture's pixels to a CSS pixel.
 * @property {boolean} draft Makes do with the shadows that there are.
 * @property {string} key
 */

/**
 * @typedef {object} Painting
 * @property {ImageData} image
 * @property {Int32Array} objects Indices into `ids`; -1 for a miss.
 * @property {string[]} ids
 * @property {Float32Array} depths As fractions of the view's distance.
 * @property {number} milliseconds What it took, without the sun's Render.
 */

/** @typedef {{painting?: Painting, error?: string}} Reply Neither, if the job was cancelled. */

/** How long the worker may go without looking for a newer message, in milliseconds. */
const SLICE = 40;
/** In CSS pixels. */
const [POINT_SIZE, LINE_WIDTH] = [3, 1.5];

/** @type {{subject: string, sun: Sun, map: Float64Array} | undefined} */
let shadows;
let running = new AbortController();

/**
 * @param {Job} job
 * @param {AbortSignal} signal
 */
async function updateShadows({ scene, view, draft, key }, signal) {
  const subject = JSON.stringify([scene.name, scene.revision, view.up, view.filter]);
  if (shadows?.subject !== subject) shadows = undefined;
  if (draft || !scene.bounds) return;
  const sun = sunFor(view, scene.bounds);
  if (JSON.stringify(sun) === JSON.stringify(shadows?.sun)) return;
  const request = { scene: scene.name, camera: sun.camera, filter: view.filter };
  shadows = { subject, sun, map: (await render(request, key, signal)).depths };
}

/**
 * @param {Job} job
 * @param {AbortSignal} signal
 * @returns {Promise<Painting>}
 */
async function paint(job, signal) {
  await updateShadows(job, signal);
  const start = performance.now();
  const { scene, view, scale, key } = job;
  const [pointSize, lineWidth] = [POINT_SIZE, LINE_WIDTH].map((size) => Math.max(size * scale, 1));
  const request = {
    scene: scene.name,
    camera: cameraOf(view, scale),
    filter: view.filter,
    wantNormals: true,
    pointSize,
    lineWidth,
  };
  const frame = await render(request, key, signal);
  const { width, height, objects, ids } = frame;

  const surface = surfaceOf(frame, view);
  const light = new Uint8Array(2 * width * height).fill(255);
  const halfSmooth = new Uint8Array(light.length);
  const image = new ImageData(width, height);
  /** @type {((y: number) => void)[]} */
  const stages = [
    (y) => occludeRow(surface, y, light),
    ...(shadows ? [shadower(surface, view, shadows.sun, shadows.map, light)] : []),
    (y) => smoothRow(surface, y, light, halfSmooth, 1),
    (y) => smoothRow(surface, y, halfSmooth, light, width),
    shader(surface, view, ids, light, image.data),
  ];
  let sliceEnd = performance.now() + SLICE;
  for (const stage of stages) {
    for (let y = 0; y < height; y++) {
      stage(y);
      if (performance.now() < sliceEnd) continue;
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE;
    }
  }
  return { image, objects, ids, depths: surface.depths, milliseconds: performance.now() - start };
}

addEventListener('message', async (/** @type {MessageEvent<Job | null>} */ { data: job }) => {
  running.abort();
  if (!job) return;
  running = new AbortController();
  const { signal } = running;
  try {
    const painting = await paint(job, signal);
    const transfer = [painting.image.data.buffer, painting.objects.buffer, painting.depths.buffer];
    postMessage({ painting }, { transfer });
  } catch (error) {
    postMessage(signal.aborted ? {} : { error: /** @type {Error} */ (error).message });
  }
});
