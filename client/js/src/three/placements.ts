// Finding what three.js draws in a scene graph.

import {
  type BatchedMesh,
  type BufferGeometry,
  DoubleSide,
  FrontSide,
  type InstancedMesh,
  type Line,
  type Material,
  Matrix4,
  Mesh,
  type Object3D,
  type Points,
  type Side,
} from 'three';

export type Drawable = Mesh | Line | Points;

/** How a geometry's vertices join. `wide` is the segments of `Line2` and `LineSegments2`. */
export type Mode = 'triangles' | 'strip' | 'loop' | 'segments' | 'wide' | 'points';

/** A range of a geometry's index, or else of its vertices, that one material draws. */
export interface Run {
  start: number;
  count: number;
  side: Side;
}

/** An object, or one of its instances. */
export interface Placement {
  object: Drawable;
  /** In an `InstancedMesh` or a `BatchedMesh`. */
  instance?: number;
  matrix: Matrix4;
  mode: Mode;
  /** It and its ancestors are. */
  isVisible: boolean;
  /** None, if its materials draw nothing. */
  runs: Run[];
  /** Its one material draws both sides. The runs do not say so, and its mesh can be shared. */
  doubleSided: boolean;
  /** What has its skeleton and morph weights, if they apply. */
  posed?: Drawable;
}

const ROOT_ID = 'three.js';
const LONGEST_PATH = 240;
const ids = new WeakMap<Object3D, string>();

/** Tells a class by its flag, which holds for any copy of three.js. */
export function is<Kind extends object>(thing: object, flag: keyof Kind): thing is Kind {
  return Boolean((thing as Kind)[flag]);
}

export function setId(object: Object3D, id: string): void {
  ids.set(object, id);
}

/** By id, parents first. It updates the world matrices. */
export function placementsIn(root: Object3D): Map<string, Placement> {
  root.parent?.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  giveIds(root);
  const placements = new Map<string, Placement>();
  const visit = (object: Object3D, isVisible: boolean) => {
    const mode = modeOf(object);
    for (const placement of mode ? placementsOf(object as Drawable, mode, isVisible) : []) {
      const suffix = placement.instance === undefined ? '' : `[${placement.instance}]`;
      placements.set(ids.get(object) + suffix, placement);
    }
    for (const child of object.children) visit(child, isVisible && child.visible);
  };
  visit(root, root.visible);
  return placements;
}

/** An id is the path of names by which an object is first seen, so two pages agree on it. */
function giveIds(root: Object3D): void {
  const taken = new Set<string>();
  const nameless: Object3D[] = [];
  root.traverse((object) => {
    const id = ids.get(object);
    if (id === undefined || taken.has(id)) nameless.push(object);
    else taken.add(id);
  });
  const repeats = new Map<string, number>();
  for (const object of nameless) {
    const name = (object.name || object.type).replaceAll('[', '(');
    const whole = object === root ? ROOT_ID : `${ids.get(object.parent!)}/${name}`;
    const letters = [...whole];
    const path =
      letters.length > LONGEST_PATH
        ? `${ROOT_ID}/…${letters.slice(-LONGEST_PATH).join('')}`
        : whole;
    let id = path;
    while (taken.has(id)) {
      repeats.set(path, (repeats.get(path) ?? 1) + 1);
      id = `${path}#${repeats.get(path)}`;
    }
    taken.add(id);
    ids.set(object, id);
  }
}

function modeOf(object: Object3D): Mode | undefined {
  const { geometry } = object as { geometry?: BufferGeometry };
  if (!geometry?.attributes?.position) return undefined;
  if ('isLineSegments2' in object) return geometry.attributes.instanceStart && 'wide';
  // Only its shader knows where such a geometry is drawn.
  if ('isInstancedBufferGeometry' in geometry) return undefined;
  if ('isMesh' in object) return 'triangles';
  if ('isLineSegments' in object) return 'segments';
  if ('isLineLoop' in object) return 'loop';
  if ('isLine' in object) return 'strip';
  return 'isPoints' in object ? 'points' : undefined;
}

function* placementsOf(object: Drawable, mode: Mode, isVisible: boolean): Generator<Placement> {
  const { geometry, material, matrixWorld } = object;
  const isPosed = 'isSkinnedMesh' in object || Boolean(geometry.morphAttributes.position?.length);
  const whole: Placement = {
    object,
    mode,
    isVisible,
    matrix: matrixWorld,
    runs: runsOf(object, mode, geometry.drawRange),
    doubleSided: !Array.isArray(material) && material.side === DoubleSide,
    posed: isPosed ? object : undefined,
  };
  if (is<InstancedMesh>(object, 'isInstancedMesh')) {
    for (let instance = 0; instance < object.count; instance++) {
      const matrix = new Matrix4();
      object.getMatrixAt(instance, matrix);
      const posed = object.morphTexture ? new Mesh(geometry, material) : undefined;
      if (posed) object.getMorphAt(instance, posed);
      yield { ...whole, instance, matrix: matrix.premultiply(matrixWorld), posed };
    }
  } else if (is<BatchedMesh>(object, 'isBatchedMesh')) {
    for (const instance of instancesOf(object)) {
      const matrix = object.getMatrixAt(instance, new Matrix4()).premultiply(matrixWorld);
      const range = object.getGeometryRangeAt(object.getGeometryIdAt(instance))!;
      const runs = runsOf(object, mode, range);
      yield {
        ...whole,
        instance,
        matrix,
        runs,
        isVisible: isVisible && object.getVisibleAt(instance),
      };
    }
  } else {
    yield whole;
  }
}

function* instancesOf(batch: BatchedMesh): Generator<number> {
  for (let id = 0, left = batch.instanceCount; left > 0 && id < batch.maxInstanceCount; id++) {
    try {
      batch.getVisibleAt(id);
    } catch {
      continue; // It was deleted, which a BatchedMesh has no other way to tell.
    }
    left--;
    yield id;
  }
}

function runsOf(
  { geometry, material }: Drawable,
  mode: Mode,
  range: { start: number; count: number },
): Run[] {
  if (mode === 'wide') {
    const { instanceCount = Infinity } = geometry as { instanceCount?: number };
    const count = 2 * Math.min(instanceCount, geometry.attributes.instanceStart.count);
    return count > 0 && isDrawn([material].flat()[0]) ? [{ start: 0, count, side: FrontSide }] : [];
  }
  const end = Math.min(
    range.start + range.count,
    (geometry.index ?? geometry.attributes.position).count,
  );
  const groups = Array.isArray(material)
    ? geometry.groups.map((group) => ({ ...group, by: material[group.materialIndex ?? 0] }))
    : [{ start: 0, count: Infinity, by: material }];
  const fewest = { triangles: 3, strip: 2, loop: 2, segments: 2, points: 1 }[mode];
  return groups.flatMap(({ start: first, count: most, by }) => {
    const start = Math.max(first, range.start);
    const count = Math.min(first + most, end) - start;
    if (count < fewest || !isDrawn(by)) return [];
    const isPlain = mode !== 'triangles' || (by === material && by.side === DoubleSide);
    return [{ start, count, side: isPlain ? FrontSide : by.side }];
  });
}

function isDrawn(material: Material | undefined): boolean {
  if (!material?.visible || !material.colorWrite) return false;
  return !(material.transparent && material.opacity === 0);
}
