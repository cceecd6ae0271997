// What the mirror keeps of each object, and reading it back from the server.

import type { MessageInitShape } from '@bufbuild/protobuf';
import { Matrix4 } from 'three';

import type { Client } from '../client.js';
import type { ObjectSchema } from '../generated/hitscan/v1/scene_pb.js';

/** A mirror changes only the objects of these groups, and picks among no others. */
export const SURFACES = 'three.js/surfaces';
export const MARKS = 'three.js/lines and points';

export interface State {
  meshId: string;
  group: string;
  name: string;
  layers: number;
  doubleSided: boolean;
  hidden: boolean;
  transform: number[];
}

export function hasSamePlace(a: State, b: State): boolean {
  return a.transform.every((number, i) => number === b.transform[i]);
}

export function isSameButForPlace(a: State, b: State): boolean {
  const fields = ['meshId', 'group', 'name', 'layers', 'doubleSided', 'hidden'] as const;
  return fields.every((field) => a[field] === b[field]);
}

export function isSame(a: State | undefined, b: State | undefined): boolean {
  return a && b ? hasSamePlace(a, b) && isSameButForPlace(a, b) : a === b;
}

export function messageOf(id: string, state: State): MessageInitShape<typeof ObjectSchema> {
  const { meshId, group, name, layers, ...rest } = state;
  const shape = { case: 'meshId', value: meshId } as const;
  return { id, shape, groups: [group], metadata: { name }, layers: BigInt(layers), ...rest };
}

/**
 * The mirrored objects, or those of them with these ids. Long lists may span revisions, and the
 * first is given.
 */
export async function readStates(
  client: Client,
  scene: string,
  minRevision: bigint,
  ids?: string[],
): Promise<{ states: Map<string, State>; revision: bigint }> {
  const states = new Map<string, State>();
  const request = {
    scene,
    minRevision,
    objects: ids ? { ids } : { groups: [SURFACES, MARKS] },
    pageSize: 10_000,
  };
  let revision: bigint | undefined;
  let pageToken = '';
  do {
    const page = await client.scenes.listObjects({ ...request, pageToken });
    revision ??= page.revision;
    pageToken = page.nextPageToken;
    for (const {
      id,
      shape,
      groups,
      metadata,
      layers = 1n,
      doubleSided,
      hidden,
      transform,
    } of page.objects) {
      const group = groups.find((name) => name === SURFACES || name === MARKS);
      if (!group || shape.case !== 'meshId') continue;
      states.set(id, {
        meshId: shape.value,
        group,
        name: metadata.name ?? '',
        layers: Number(layers),
        doubleSided,
        hidden,
        transform: transform.length > 0 ? transform : new Matrix4().toArray(),
      });
    }
  } while (pageToken);
  return { states, revision };
}
