// Making in a three.js scene the edits that others have made on the server.

import {
  type BatchedMesh,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  FrontSide,
  type InstancedMesh,
  LineSegments,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  Points,
} from 'three';

import type { Client } from '../client.js';
import { type Mesh as MeshMessage, Topology } from '../generated/hitscan/v1/scene_pb.js';
import { type Drawable, is, type Placement, setId } from './placements.js';
import type { State } from './states.js';

/** Objects whose matrix no position, rotation and scale can give, so that it is set directly. */
const sheared = new WeakSet<Object3D>();

/** Moves an object or an instance to a place in the world. */
export function moveTo(
  { object, instance }: Pick<Placement, 'object' | 'instance'>,
  transform: number[],
): void {
  const frame = instance === undefined ? object.parent : object;
  const local = new Matrix4().fromArray(transform);
  frame?.updateWorldMatrix(true, false);
  if (frame) local.premultiply(frame.matrixWorld.clone().invert());
  if (instance === undefined) return setMatrix(object, local);
  (object as BatchedMesh | InstancedMesh).setMatrixAt(instance, local);
  if (is<InstancedMesh>(object, 'isInstancedMesh')) {
    object.instanceMatrix.needsUpdate = true;
    object.boundingSphere = null;
  }
}

function setMatrix(object: Object3D, matrix: Matrix4): void {
  matrix.decompose(object.position, object.quaternion, object.scale);
  object.updateMatrix();
  const size = Math.max(...object.scale.toArray().map(Math.abs));
  const isKept = matrix.elements.every(
    (number, i) => Math.abs(number - object.matrix.elements[i]) <= 1e-9 * size,
  );
  if (!isKept && object.matrixAutoUpdate) sheared.add(object);
  if (sheared.has(object)) object.matrixAutoUpdate = isKept;
  object.matrix.copy(matrix);
}

export function setShown(
  { object, instance }: Pick<Placement, 'object' | 'instance'>,
  isShown: boolean,
): void {
  const isInBatch = instance !== undefined && is<BatchedMesh>(object, 'isBatchedMesh');
  if (isInBatch) object.setVisibleAt(instance, isShown);
  if (isShown || !isInBatch) object.visible = isShown;
  if (isShown) object.traverseAncestors((ancestor) => (ancestor.visible = true));
}

/** What is below the object goes with it, unless it holds one that `stays`. */
export function remove({ object, instance }: Placement, stays: Set<Object3D>): void {
  if (instance === undefined) {
    for (const child of [...object.children]) {
      let isNeeded = false;
      child.traverse((below) => (isNeeded ||= stays.has(below)));
      if (isNeeded) object.parent?.attach(child);
    }
    object.removeFromParent();
  } else if (is<BatchedMesh>(object, 'isBatchedMesh')) {
    object.deleteInstance(instance);
  } else if (is<InstancedMesh>(object, 'isInstancedMesh')) {
    object.count = Math.min(object.count, instance);
  }
}

/** Raises the count of each `InstancedMesh` that has room for one of these ids. */
export function addInstances(ids: Iterable<string>, placements: Map<string, Placement>): void {
  for (const id of ids) {
    const [, owner, instance] = /^(.*)\[(\d+)\]$/s.exec(id) ?? [];
    const object = placements.get(`${owner}[0]`)?.object;
    if (
      object &&
      is<InstancedMesh>(object, 'isInstancedMesh') &&
      +instance < object.instanceMatrix.count
    ) {
      object.count = Math.max(object.count, +instance + 1);
    }
  }
}

/** Makes the objects that another page has added, with plain materials, and adds them to `root`. */
export async function addObjects(
  client: Client,
  scene: string,
  minRevision: bigint,
  states: Map<string, State>,
  root: Object3D,
): Promise<void> {
  if (states.size === 0) return;
  const meshIds = [...new Set(Array.from(states.values(), ({ meshId }) => meshId))];
  const pieces = new Map(meshIds.map((id) => [id, [] as MeshMessage[]]));
  for await (const { part } of client.scenes.exportScene({ scene, minRevision, meshIds })) {
    for (const piece of part?.putMeshes ?? []) pieces.get(piece.id)?.push(piece);
  }
  const geometries = new Map(Array.from(pieces, ([id, each]) => [id, geometryOf(each)]));
  for (const [id, state] of states) {
    const first = pieces.get(state.meshId)?.[0];
    if (!first) continue; // It has gone again since.
    const object = drawableOf(first, geometries.get(state.meshId)!, state);
    object.name = state.name;
    setId(object, id);
    root.add(object);
    object.visible = !state.hidden;
    object.layers.mask = state.layers;
    moveTo({ object }, state.transform);
  }
}

function geometryOf(pieces: MeshMessage[]): BufferGeometry {
  const positions = new Float32Array(pieces.flatMap((piece) => piece.positions));
  const indices = pieces.flatMap((piece) => piece.indices);
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3));
  return indices.length > 0 ? geometry.setIndex(indices) : geometry;
}

function drawableOf({ topology }: MeshMessage, geometry: BufferGeometry, state: State): Drawable {
  if (topology === Topology.LINES) return new LineSegments(geometry);
  if (topology === Topology.POINTS) return new Points(geometry);
  const side = state.doubleSided ? DoubleSide : FrontSide;
  return new Mesh(geometry, new MeshStandardMaterial({ flatShading: true, side }));
}
