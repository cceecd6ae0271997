// Cutting an edit into the parts of an upload.

import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';

import {
  type MeshSchema,
  type SceneEditSchema,
  UploadSceneRequestSchema,
} from './generated/hitscan/v1/scene_pb.js';

type Part = MessageInitShape<typeof SceneEditSchema>;
type Fields<Init> = Omit<Extract<Init, { $typeName?: undefined }>, '$typeName' | '$unknown'>;

const MESH_ARRAYS = ['positions', 'indices', 'faceSizes', 'uvs', 'doubleSidedFaces'] as const;
type MeshArray = (typeof MESH_ARRAYS)[number];

/** The fields of a `Mesh`, whose arrays may be typed arrays. */
export type MeshArrays = Omit<Fields<MessageInitShape<typeof MeshSchema>>, MeshArray> &
  Partial<Record<MeshArray, ArrayLike<number>>>;

/** The fields of a `SceneEdit`, whose arrays of numbers may be typed arrays. */
export type Edit = Omit<Fields<Part>, 'putMeshes' | 'setPositions' | 'setTransforms'> & {
  putMeshes?: MeshArrays[];
  setPositions?: { meshId: string; positions: ArrayLike<number> }[];
  setTransforms?: { ids: string[]; transforms: ArrayLike<number> };
};

export interface Upload {
  scene?: string;
  edit: Edit;
  expectedRevision?: bigint;
}

// Each keeps a part under the 16 MiB of an envelope. Numbers come in whole vertices and pairs.
const NUMBERS_IN_PART = 6 * 16_384;
const OBJECTS_IN_PART = 128;
const TRANSFORMS_IN_PART = 2048;

/** The envelopes of an UploadScene stream, end to end. */
export function bodyOf({ scene, edit, expectedRevision }: Upload): Blob {
  const { putMeshes, setPositions, putObjects, setTransforms, changeObjects, ...first } = edit;
  const envelopes = [envelopeOf({ scene, expectedRevision, edit: first })];
  for (const part of partsOf({
    putMeshes,
    setPositions,
    putObjects,
    setTransforms,
    changeObjects,
  })) {
    envelopes.push(envelopeOf({ edit: part }));
  }
  return new Blob(envelopes.flat());
}

function* partsOf(edit: Edit): Generator<Part> {
  const { putMeshes = [], setPositions = [], putObjects = [], changeObjects = [] } = edit;
  const { ids = [], transforms = [] } = edit.setTransforms ?? {};
  // In different parts, the server would join two meshes and keep the later of two objects.
  requireDistinct(
    'putMeshes',
    putMeshes.map(({ id }) => id),
  );
  requireDistinct(
    'setPositions',
    setPositions.map(({ meshId }) => meshId),
  );
  requireDistinct(
    'putObjects',
    putObjects.map(({ id }) => id),
  );
  if (transforms.length !== 16 * ids.length) {
    throw new RangeError(
      `setTransforms has ${transforms.length} numbers, but ${ids.length} ids need 16 each`,
    );
  }

  for (const mesh of putMeshes) {
    const { id, topology, reversedWinding } = mesh;
    yield { putMeshes: [{ id, topology, reversedWinding }] };
    for (const field of MESH_ARRAYS) {
      for (const numbers of slices(mesh[field] ?? [], NUMBERS_IN_PART)) {
        yield { putMeshes: [{ id, [field]: numbers }] };
      }
    }
  }
  for (const { meshId, positions } of setPositions) {
    yield { setPositions: [{ meshId }] };
    for (const numbers of slices(positions, NUMBERS_IN_PART)) {
      yield { setPositions: [{ meshId, positions: numbers }] };
    }
  }
  for (const objects of slices(putObjects, OBJECTS_IN_PART)) yield { putObjects: objects };
  for (let first = 0; first < ids.length; first += TRANSFORMS_IN_PART) {
    const last = first + TRANSFORMS_IN_PART;
    yield {
      setTransforms: {
        ids: ids.slice(first, last),
        transforms: slice(transforms, 16 * first, 16 * last),
      },
    };
  }
  for (const change of changeObjects) yield { changeObjects: [change] };
}

function requireDistinct(field: string, ids: (string | undefined)[]): void {
  const seen = new Set<string | undefined>();
  for (const id of ids) {
    if (seen.has(id))
      throw new RangeError(`${field} has the id ${JSON.stringify(id)} more than once`);
    seen.add(id);
  }
}

function slice<Item>(items: ArrayLike<Item>, start: number, end: number): Item[] {
  return Array.prototype.slice.call(items, start, end);
}

function* slices<Item>(items: ArrayLike<Item>, size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield slice(items, start, start + size);
}

/** A byte of flags, the length in four big-endian bytes, and the message. */
function envelopeOf(request: MessageInitShape<typeof UploadSceneRequestSchema>): BlobPart[] {
  const message = toBinary(UploadSceneRequestSchema, create(UploadSceneRequestSchema, request));
  const header = new DataView(new ArrayBuffer(5));
  header.setUint32(1, message.length);
  return [header, message];
}
