// What the server is known to hold, and the edit that would give it what the page draws.

import type { Edit } from '../parts.js';
import type { MirroredMesh } from './meshes.js';
import type { Placement } from './placements.js';
import { hasSamePlace, isSame, isSameButForPlace, messageOf, type State } from './states.js';

export interface Drawn {
  placement: Placement;
  state: State;
  /** None while it is hidden, and the server has it. */
  mesh?: MirroredMesh;
}

interface Entry {
  /** None if the server has lost it. */
  theirs?: State;
  /** What the page had when the two were last in step. */
  ours: State;
}

export class Ledger {
  #entries = new Map<string, Entry>();
  /** The version of each mesh that the server is known to have. */
  #poses = new Map<string, string>();

  ids(): string[] {
    return [...this.#entries.keys()];
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  theirs(id: string): State | undefined {
    return this.#entries.get(id)?.theirs;
  }

  /** Whether the page has changed an object since the two were in step. */
  isEdited(id: string, now: State | undefined): boolean {
    return this.has(id) && !isSame(this.#entries.get(id)?.ours, now);
  }

  /** Notes the server's state. The next edit overwrites it, unless the page is then at `ours`. */
  set(id: string, theirs: State | undefined, ours = theirs): void {
    if (theirs && ours) this.#entries.set(id, { theirs, ours });
    else this.#entries.delete(id);
  }

  loseScene(): void {
    for (const entry of this.#entries.values()) entry.theirs = undefined;
  }

  /** Of these meshes, or of all. Returns whether any was known. */
  forgetPoses(meshIds = [...this.#poses.keys()]): boolean {
    return meshIds.filter((id) => this.#poses.delete(id)).length > 0;
  }

  /** The edit, if one is needed, and the ledger as it will be after that. */
  editFor(drawn: Map<string, Drawn>): { edit?: Edit; next: Ledger } {
    const next = new Ledger();
    const stored = new Set(Array.from(this.#entries.values(), ({ theirs }) => theirs?.meshId));
    const lists = {
      deleteObjects: this.ids().filter((id) => this.theirs(id) && !drawn.has(id)),
      putMeshes: [] as NonNullable<Edit['putMeshes']>,
      setPositions: [] as NonNullable<Edit['setPositions']>,
      putObjects: [] as NonNullable<Edit['putObjects']>,
    };
    const setTransforms = { ids: [] as string[], transforms: [] as number[] };
    for (const [id, { state, mesh }] of drawn) {
      const before = this.#entries.get(id);
      let theirs = before?.theirs;
      if (!before || !theirs || !isSameButForPlace(before.ours, state)) {
        lists.putObjects.push(messageOf(id, state));
        theirs = state;
      } else if (!hasSamePlace(before.ours, state)) {
        setTransforms.ids.push(id);
        setTransforms.transforms.push(...state.transform);
        theirs = { ...theirs, transform: state.transform };
      }
      next.set(id, theirs, state);

      if (mesh?.id !== theirs.meshId || next.#poses.has(mesh.id)) continue;
      const {
        positions,
        primitives: { topology, indices, doubleSidedFaces },
      } = mesh;
      next.#poses.set(mesh.id, mesh.version);
      if (!stored.has(mesh.id)) {
        lists.putMeshes.push({ id: mesh.id, topology, positions, indices, doubleSidedFaces });
      } else if (mesh.deforms && this.#poses.get(mesh.id) !== mesh.version) {
        lists.setPositions.push({ meshId: mesh.id, positions });
      }
    }
    const isEmpty = [...Object.values(lists), setTransforms.ids].every(
      ({ length }) => length === 0,
    );
    return {
      edit: isEmpty ? undefined : { ...lists, setTransforms, deleteOrphanedMeshes: true },
      next,
    };
  }
}
