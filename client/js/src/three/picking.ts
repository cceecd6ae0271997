// Picking with a three.js camera.

import { type Camera, type Object3D, Vector3, WebGPUCoordinateSystem } from 'three';

import type { Client } from '../client.js';
import { ClipSpace } from '../generated/hitscan/v1/camera_pb.js';
import type { Hit } from '../generated/hitscan/v1/picking_pb.js';
import type { Placement } from './placements.js';
import { MARKS, SURFACES } from './states.js';

/** The canvas's place in the page, as from `getBoundingClientRect`. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** What was picked, in the form of a `Raycaster`'s intersection. */
export interface Intersection {
  object: Object3D;
  instanceId?: number;
  batchId?: number;
  /** The triangle of a mesh, or the segment of a `Line2`. */
  faceIndex?: number;
  /** The segment of a `Line`, or the point of `Points`. */
  index?: number;
  distance: number;
  point: Vector3;
}

/** A placement as the server has it, with what a `Raycaster` calls each primitive of its mesh. */
export interface Target extends Placement {
  numbers: Uint32Array;
}

export interface Cursor {
  camera: Camera;
  rect: Rect;
  x: number;
  y: number;
  /** Pixels by which it may miss a line or a point. */
  slack: number;
}

/** Lines and points are found up to so many pixels from their middle. */
const LONGEST_REACH = 32;
const MOST_MARKS = 10_000;

/** Also gives the latest revision that it has seen. */
export async function intersect(
  client: Client,
  scene: string,
  minRevision: bigint,
  targets: Map<string, Target>,
  hasMarks: boolean,
  cursor: Cursor,
): Promise<{ found?: Intersection; revision: bigint }> {
  let revision = minRevision;
  const { camera, rect, x, y } = cursor;
  camera.updateWorldMatrix(true, false);
  const zeroToOne = camera.reversedDepth || camera.coordinateSystem === WebGPUCoordinateSystem;
  const request = {
    scene,
    minRevision,
    x,
    y,
    camera: {
      view: camera.matrixWorldInverse.toArray(),
      projection: camera.projectionMatrix.toArray(),
      viewport: { x: rect.x, y: rect.y, width: rect.width, height: rect.height },
      clipSpace: zeroToOne ? ClipSpace.DIRECT3D : ClipSpace.OPENGL,
      reversedZ: camera.reversedDepth,
    },
  };
  const hitsIn = async (group: string, radius: number, maxHits: number) => {
    // What three.js draws from both sides has been sent as double-sided.
    const filter = {
      only: { groups: [group] },
      layers: BigInt(camera.layers.mask >>> 0),
      cullBackFaces: true,
    };
    const answer = await client.queries.pickRay({ ...request, filter, radius, maxHits });
    if (answer.revision > revision) revision = answer.revision;
    return answer.hits.filter(({ objectId }) => targets.has(objectId));
  };
  const [surfaces, marks] = await Promise.all([
    hitsIn(SURFACES, 0, 1),
    hasMarks ? hitsIn(MARKS, LONGEST_REACH, MOST_MARKS) : [],
  ]);

  let best: { hit: Hit; depth: number } | undefined;
  for (const hit of [...surfaces, ...marks]) {
    const target = targets.get(hit.objectId)!;
    const depth = -pointOf(hit).applyMatrix4(camera.matrixWorldInverse).z;
    const scale = pixelsPerUnit(cursor, depth);
    const reach =
      target.mode === 'triangles' ? 0 : widthOf(target, cursor, depth) / 2 + cursor.slack;
    // A line that lies on a surface counts as in front of it.
    const lifted = depth - reach / scale;
    if (hit.cursorDistance <= reach && (!best || lifted < best.depth))
      best = { hit, depth: lifted };
  }
  return { found: best && intersectionOf(best.hit, targets.get(best.hit.objectId)!), revision };
}

function pointOf({ position }: Hit): Vector3 {
  return new Vector3(position?.x, position?.y, position?.z);
}

function pixelsPerUnit({ camera, rect }: Cursor, depth: number): number {
  const scale = (camera.projectionMatrix.elements[5] * rect.height) / 2;
  return 'isPerspectiveCamera' in camera ? scale / depth : scale;
}

/** In pixels, as three.js draws a line or a point at this depth. */
function widthOf({ object, mode }: Target, cursor: Cursor, depth: number): number {
  const material: object = [object.material].flat()[0];
  const {
    size = 1,
    sizeAttenuation = false,
    linewidth = 1,
    worldUnits = false,
  } = material as Record<string, never>;
  if (mode === 'wide') return linewidth * (worldUnits ? pixelsPerUnit(cursor, depth) : 1);
  if (mode !== 'points') return 1;
  const shrinks = sizeAttenuation && 'isPerspectiveCamera' in cursor.camera;
  return Math.max(1, shrinks ? (size * cursor.rect.height) / (2 * depth) : size);
}

function intersectionOf(hit: Hit, { object, instance, mode, numbers }: Target): Intersection {
  return {
    object,
    ['isBatchedMesh' in object ? 'batchId' : 'instanceId']: instance,
    [mode === 'triangles' || mode === 'wide' ? 'faceIndex' : 'index']: numbers[hit.face ?? 0],
    distance: hit.distance,
    point: pointOf(hit),
  };
}
