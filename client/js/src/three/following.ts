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

/** Gives an object or an instance a state's place and visibility. Without a state, it is removed. */
export function applyState(
  { object, instance }: Pick<Placement, 'object' | 'instance'>,
  state?: State,
): void {
  const frame = instance === undefined ? object.parent : object;
  frame?.updateWorldMatrix(true, false);
  const local = state && new Matrix4().fromArray(state.transform);
  if (frame) local?.premultiply(frame.matrixWorld.clone().invert());

  if (instance === undefined) {
    if (!local) return void object.removeFromParent();
    object.visible = !state.hidden;
    object.layers.mask = state.layers;
    setMatrix(object, local);
  } else if (is<BatchedMesh>(object, 'isBatchedMesh')) {
    if (!local) return void object.deleteInstance(instance);
    object.setVisibleAt(instance, !state.hidden).setMatrixAt(instance, local);
  } else if (is<InstancedMesh>(object, 'isInstancedMesh')) {
    if (!local) return void (object.count = Math.min(object.count, instance));
    object.visible = !state.hidden;
    object.setMatrixAt(instance, local);
    object.instanceMatrix.needsUpdate = true;
    object.boundingSphere = null;
  }
}

function setMatrix(object: Object3D, matrix: Matrix4): void {
  matrix.decompose(object.position, object.quaternion, object.scale);
  object.updateMatrix();
  const size = Math.max(...object.scale.toArray().map(Math.abs));
  const isSheared = matrix.elements.some(
    (number, i) => !(Math.abs(number - object.matrix.elements[i]) <= 1e-9 * size),
  );
  if (isSheared) object.matrixAutoUpdate = false;
  object.matrix.copy(matrix);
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
    applyState({ object }, state);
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
