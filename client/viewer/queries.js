// The questions that the tools ask.

import { call, pagesOf } from './calls.js';
import { outlineAround } from './lasso.js';
import { cameraOf } from './view.js';

/** @import { Box, Filter, Hit, PickAreaRequest, PickRayRequest, SceneInfo, Vec2 } from './messages.js' */
/** @import { View } from './view.js' */

/** @typedef {{method: 'PickRay', request: PickRayRequest, view: View}} PickQuery */
/** @typedef {{method: 'PickArea', request: PickAreaRequest, view: View}} AreaQuery */
/** @typedef {PickQuery | AreaQuery} Query */
/** @typedef {{query: Query, hit?: Hit, ids: string[]}} Answer */

/** How near the cursor a line or a point must be, in CSS pixels. */
const THIN_RADIUS = 4;
const SNAPPING = { kinds: ['SNAP_VERTEX', 'SNAP_EDGE'], radius: 10, creaseAngle: 30 };

/** @param {SceneInfo} scene */
const hasThinThings = (scene) => Number(scene.lineCount ?? 0) + Number(scene.pointCount ?? 0) > 0;

/** @param {View} view */
const sightOf = (view) => ({
  ...(Object.keys(view.filter).length > 0 && { filter: view.filter }),
  camera: cameraOf(view),
});

/** @type {(scene: SceneInfo, view: View, at: Vec2, snap: boolean) => PickQuery} */
export function pickQuery(scene, view, at, snap) {
  const request = {
    scene: scene.name,
    ...at,
    ...(hasThinThings(scene) && { radius: THIN_RADIUS }),
    ...(snap && { snapping: SNAPPING }),
    ...sightOf(view),
  };
  return { method: 'PickRay', request, view };
}

/**
 * @param {SceneInfo} scene
 * @param {View} view
 * @param {Vec2[]} path
 * @param {{visibleOnly: boolean, fullyInside: boolean}} options
 * @returns {Promise<AreaQuery>}
 */
export async function areaQuery(scene, view, path, options) {
  const request = {
    scene: scene.name,
    ...options,
    outline: await outlineAround(path),
    ...sightOf(view),
  };
  return { method: 'PickArea', request, view };
}

/** @type {(query: Query) => Promise<Answer>} */
export async function ask(query) {
  const response = await call(`QueryService/${query.method}`, query.request);
  const hit = response.hits?.[0];
  return { query, hit, ids: hit ? [hit.objectId] : (response.objectIds ?? []) };
}

/**
 * A box for each object that a filter's sets let through, if it has an extent.
 * @type {(scene: string, filter: Filter) => Promise<Box[]>}
 */
export async function boundsOf(scene, { only, skip }) {
  const skipped = new Set(skip?.groups);
  /** @type {(object: {hidden?: boolean, groups?: string[]}) => boolean} */
  const isShown = ({ hidden, groups = [] }) =>
    !hidden && !groups.some((group) => skipped.has(group));
  const pages = await pagesOf('SceneService/ListObjects', {
    scene,
    objects: only,
    wantBounds: true,
  });
  return pages.flatMap(({ objects, bounds = [] }) =>
    /** @type {Box[]} */ (bounds).filter((box, i) => box.min && isShown(objects[i])),
  );
}
