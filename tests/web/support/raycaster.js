// Holding a mirror's picks against three.js's own Raycaster.

import assert from 'node:assert/strict';

import * as THREE from '../../../client/js/node_modules/three/build/three.module.js';

export { THREE };

/** 10,000 pixels, away from the page's corner. */
export const RECT = { x: 30, y: 20, width: 125, height: 80 };
export const TOLERANCE = 1e-9;

export function raycast(scene, camera, x, y) {
  const raycaster = new THREE.Raycaster();
  const ndc = new THREE.Vector2(
    (2 * (x - RECT.x)) / RECT.width - 1,
    1 - (2 * (y - RECT.y)) / RECT.height,
  );
  raycaster.setFromCamera(ndc, camera);
  return raycaster.intersectObject(scene)[0];
}

export const identity = (hit) =>
  hit && [hit.object.name, hit.instanceId, hit.batchId, hit.faceIndex];

/** Compares the picks on a grid of pixels, and gives the names of what they hit. */
export async function namesSeen(mirror, scene, camera) {
  const names = new Set();
  for (let x = RECT.x + 0.5; x < RECT.x + RECT.width; x += 4) {
    for (let y = RECT.y + 0.5; y < RECT.y + RECT.height; y += 4) {
      const [ours, theirs] = [await mirror.pick(camera, RECT, x, y), raycast(scene, camera, x, y)];
      assert.deepEqual(identity(ours), identity(theirs), `at ${x}, ${y}`);
      if (!ours) continue;
      assert.ok(ours.point.distanceTo(theirs.point) < TOLERANCE);
      names.add(ours.object.name);
    }
  }
  return [...names].sort();
}

/** Where a camera draws a point, as `pick` takes it. */
export function pixelOf(camera, ...point) {
  camera.updateMatrixWorld();
  const { x, y } = new THREE.Vector3(...point).project(camera);
  return [RECT.x + ((1 + x) * RECT.width) / 2, RECT.y + ((1 - y) * RECT.height) / 2];
}
