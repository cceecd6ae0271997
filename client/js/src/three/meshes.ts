// Turning the geometry that three.js draws into Hitscan's meshes.

import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import {
  BackSide,
  type BufferAttribute,
  DoubleSide,
  type InterleavedBufferAttribute,
  Mesh,
  type SkinnedMesh,
  Vector3,
} from 'three';

import { Topology } from '../generated/hitscan/v1/scene_pb.js';
import { is, type Placement } from './placements.js';

/** The primitives of a mesh, without where its vertices are. */
interface Primitives {
  version: string;
  topology: Topology;
  /** Where each vertex is in the geometry, which may hold many meshes. */
  vertices: Uint32Array;
  indices: Uint32Array;
  doubleSidedFaces: number[];
  /** What a `Raycaster` calls each primitive. */
  numbers: Uint32Array;
}

export interface MirroredMesh {
  /** A hash of all that it holds; or for one that deforms, of all but its positions. */
  id: string;
  deforms: boolean;
  primitives: Primitives;
  positions: Float64Array;
  /** It changes with the positions. */
  version: string;
}

/** Reads a geometry again only when it has changed. */
export class MeshCache {
  #earlier = new Map<string, MirroredMesh>();
  #current = new Map<string, MirroredMesh>();
  #deforming = new Set<string>();

  /** Forgets what has not been asked for since the last time. */
  nextFrame(): void {
    [this.#earlier, this.#current] = [this.#current, new Map()];
    this.#deforming = new Set(
      [...this.#earlier.values()].flatMap(({ id, deforms }) => (deforms ? id : [])),
    );
  }

  meshOf(id: string, placement: Placement): MirroredMesh {
    const { object, mode, runs, posed } = placement;
    const key = JSON.stringify([object.geometry.id, mode, runs, posed && id]);
    const known = this.#current.get(key);
    if (known) return known;
    const earlier = this.#earlier.get(key);
    const mesh = updated(earlier, id, placement);
    // The object that a deforming mesh is named after may have left another one to others.
    while (mesh.deforms && mesh.id !== earlier?.id && this.#deforming.has(mesh.id)) mesh.id += '+';
    if (mesh.deforms) this.#deforming.add(mesh.id);
    this.#current.set(key, mesh);
    return mesh;
  }
}

function updated(
  earlier: MirroredMesh | undefined,
  owner: string,
  placement: Placement,
): MirroredMesh {
  const { index, attributes } = placement.object.geometry;
  const indexVersion = `${versionOf(index)} ${attributes.position.count}`;
  const same = earlier?.primitives.version === indexVersion ? earlier : undefined;
  const version = poseOf(placement);
  if (same?.version === version) return same;

  const primitives = same?.primitives ?? primitivesOf(placement, indexVersion);
  const positions = positionsOf(placement, primitives);
  if (!positions.every(Number.isFinite))
    throw new RangeError(`${owner} has a vertex that is not finite`);
  const mesh = { primitives, positions, version };
  if (same?.deforms) return { ...same, ...mesh };
  const { topology, vertices, doubleSidedFaces, indices } = primitives;
  const head = JSON.stringify([topology, vertices.length, doubleSidedFaces]);
  const id = hashOf(head, indices, positions);
  if (!placement.posed && (!same || same.id === id)) return { id, deforms: false, ...mesh };
  return { id: hashOf(head + owner, indices), deforms: true, ...mesh };
}

function hashOf(head: string, ...arrays: (Uint32Array | Float64Array)[]): string {
  const hash = sha256.create().update(head);
  for (const array of arrays) hash.update(new Uint8Array(array.buffer));
  return bytesToHex(hash.digest().subarray(0, 16));
}

/** A number for each buffer, to tell one that was replaced. */
const serials = new WeakMap<object, number>();
let nextSerial = 0;

function versionOf(attribute?: BufferAttribute | InterleavedBufferAttribute | null): string {
  if (!attribute) return '';
  const buffer = 'data' in attribute ? attribute.data : attribute;
  if (!serials.has(buffer)) serials.set(buffer, nextSerial++);
  return `${serials.get(buffer)}.${buffer.version}`;
}

/** All that the positions depend on. */
function poseOf({ object: { geometry }, posed }: Placement): string {
  const { position, instanceStart, skinIndex, skinWeight } = geometry.attributes;
  const attributes = [
    position,
    instanceStart,
    skinIndex,
    skinWeight,
    ...(geometry.morphAttributes.position ?? []),
  ];
  const matrices =
    posed && is<SkinnedMesh>(posed, 'isSkinnedMesh')
      ? [
          posed.bindMatrix,
          posed.bindMatrixInverse,
          ...posed.skeleton.boneInverses,
          ...posed.skeleton.bones.map((bone) => bone.matrixWorld),
        ]
      : [];
  return [
    attributes.map(versionOf),
    posed?.morphTargetInfluences,
    matrices.map(({ elements }) => elements),
  ].join(' ');
}

function primitivesOf(
  { object: { geometry }, mode, runs }: Placement,
  version: string,
): Primitives {
  const index = mode === 'wide' ? null : geometry.index;
  const corners: number[] = [];
  const numbers: number[] = [];
  const doubleSidedFaces: number[] = [];
  const add = (number: number, ...places: number[]) => {
    numbers.push(number);
    for (const place of places) corners.push(index ? index.getX(place) : place);
  };
  for (const { start, count, side } of runs) {
    const end = start + count;
    if (mode === 'triangles') {
      if (side === DoubleSide) doubleSidedFaces.push(numbers.length, Math.floor(count / 3));
      // A face that is drawn from behind is sent with its winding turned round.
      const [a, c] = side === BackSide ? [2, 0] : [0, 2];
      for (let i = start; i + 2 < end; i += 3) add(Math.floor(i / 3), i + a, i + 1, i + c);
    } else if (mode === 'points') {
      for (let i = start; i < end; i++) add(index ? index.getX(i) : i, i);
    } else {
      const step = mode === 'strip' || mode === 'loop' ? 1 : 2;
      for (let i = start; i + 1 < end; i += step) add(mode === 'wide' ? i / 2 : i, i, i + 1);
      if (mode === 'loop') add(end - 1, end - 1, start);
    }
  }
  const common = { version, doubleSidedFaces, numbers: new Uint32Array(numbers) };
  if (mode === 'points') {
    return {
      ...common,
      topology: Topology.POINTS,
      vertices: new Uint32Array(corners),
      indices: new Uint32Array(),
    };
  }
  const first = corners.reduce((a, b) => Math.min(a, b));
  const last = corners.reduce((a, b) => Math.max(a, b));
  return {
    ...common,
    topology: mode === 'triangles' ? Topology.FACES : Topology.LINES,
    vertices: new Uint32Array(last + 1 - first).map((_, i) => first + i),
    indices: new Uint32Array(corners).map((corner) => corner - first),
  };
}

function positionsOf({ object, mode, posed }: Placement, { vertices }: Primitives): Float64Array {
  const { position, instanceStart, instanceEnd } = object.geometry.attributes;
  const positions = new Float64Array(3 * vertices.length);
  const vertex = new Vector3();
  // Lines and points are morphed as meshes are, but have no method for it.
  const { getVertexPosition } = posed && 'getVertexPosition' in posed ? posed : Mesh.prototype;
  vertices.forEach((i, place) => {
    if (mode === 'wide') vertex.fromBufferAttribute(i % 2 ? instanceEnd : instanceStart, i >> 1);
    else if (posed) getVertexPosition.call(posed, i, vertex);
    else vertex.fromBufferAttribute(position, i);
    vertex.toArray(positions, 3 * place);
  });
  return positions;
}
