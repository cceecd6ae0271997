import { Code, ConnectError } from '@connectrpc/connect';
import type { Camera, Object3D } from 'three';

import { Client, type Server } from '../client.js';
import type { WatchSceneResponse } from '../generated/hitscan/v1/scene_pb.js';
import type { Edit } from '../parts.js';
import { addObjects, applyState } from './following.js';
import { MeshCache, type MirroredMesh } from './meshes.js';
import { intersect, type Intersection, type Rect, type Target } from './picking.js';
import { type Placement, placementsIn } from './placements.js';
import {
  hasSamePlace,
  isSame,
  isSameButForPlace,
  MARKS,
  messageOf,
  readStates,
  type State,
  SURFACES,
} from './states.js';

export type { Intersection, Rect };

/** An object as the server has it, and as the page had it when the two were last in step. */
interface Held {
  theirs: State;
  ours: State;
}

interface Drawn {
  placement: Placement;
  state: State;
  /** None while it is hidden, and the server has it. */
  mesh?: MirroredMesh;
}

/** What a call gets from a scene that is not at the mirror's revision. */
const OUT_OF_STEP = new Set([Code.Aborted, Code.NotFound, Code.OutOfRange]);
const MOST_TRIES = 10;

/**
 * Keeps a copy in Hitscan of what three.js draws, and picks in it. When it finds that the server
 * has restarted, or that another has edited the scene, it gets back in step by itself.
 */
export class Mirror {
  readonly #client: Client;
  readonly #scene: string;
  readonly #meshes = new MeshCache();
  #root?: Object3D;
  /** The scene's revision when it was as `#held` says. 0 if it is missing; undefined if unknown. */
  #revision?: bigint;
  #held = new Map<string, Held>();
  /** The version of each deforming mesh that the server is known to have. */
  #poses = new Map<string, string>();
  #targets = new Map<string, Target>();
  #hasMarks = false;
  /** Set once others' edits are followed, rather than overwritten. */
  #onChange?: () => void;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(server: Client | Partial<Server>, scene = 'default') {
    this.#client = server instanceof Client ? server : new Client(server);
    this.#scene = scene;
  }

  /**
   * Sends what has changed since the last time, as one edit. A geometry is sent once, however many
   * objects share it. A new pose, or new positions with `needsUpdate`, sends only the vertices.
   */
  sync(root: Object3D): Promise<void> {
    this.#root = root;
    return this.#inTurn(() => this.#send());
  }

  /**
   * What a camera shows at a point of the page, as of the last `sync`. A line or a point is hit
   * where it is drawn, or within `slack` pixels of that.
   */
  pick(
    camera: Camera,
    rect: Rect,
    x: number,
    y: number,
    { slack = 0 } = {},
  ): Promise<Intersection | undefined> {
    return this.#inTurn(async (hasCaughtUp) => {
      if (hasCaughtUp) await this.#send();
      const cursor = { camera, rect, x, y, slack };
      return intersect(
        this.#client,
        this.#scene,
        this.#revision!,
        this.#targets,
        this.#hasMarks,
        cursor,
      );
    });
  }

  /**
   * Shares the scene with other pages until the signal aborts; call it in place of the first
   * `sync`. What they move, hide, add or remove is done under `root` too, and `onChange` is called.
   * Objects are matched by their path of names, and of two edits to one object the later stands.
   */
  async follow(
    root: Object3D,
    { onChange = () => {}, signal }: { onChange?: () => void; signal?: AbortSignal } = {},
  ): Promise<void> {
    this.#onChange = onChange;
    await this.sync(root);
    let heard = this.#revision ?? 0n;
    for await (const changes of this.#client.watch(
      { scene: this.#scene, afterRevision: heard },
      { signal },
    )) {
      try {
        await this.#inTurn(() => this.#hear(changes, heard));
      } catch (error) {
        // The watch goes on when the server is back, and then all is read again.
        if (ConnectError.from(error).code !== Code.Unavailable) throw error;
      }
      heard = changes.revision;
    }
  }

  /** Runs `work` after all earlier work, and again whenever it finds the mirror out of step. */
  #inTurn<Result>(work: (hasCaughtUp: boolean) => Promise<Result>): Promise<Result> {
    const turn = async () => {
      if (!this.#root) throw new Error('the mirror has no scene yet: call sync first');
      for (let tries = 1; ; tries++) {
        try {
          const isOutOfStep = this.#revision === undefined;
          if (isOutOfStep) await this.#catchUp();
          return await work(isOutOfStep);
        } catch (error) {
          this.#revision = undefined;
          if (!OUT_OF_STEP.has(ConnectError.from(error).code) || tries === MOST_TRIES) throw error;
          // So that two pages do not keep overtaking each other.
          await new Promise((resolve) => setTimeout(resolve, Math.random() * 2 ** tries));
        }
      }
    };
    const result = this.#lastTurn.then(turn, turn);
    this.#lastTurn = result;
    return result;
  }

  /** What the page has now. What was never drawn is left out, unless other pages may show it. */
  #read(): Map<string, Drawn> {
    const drawn = new Map<string, Drawn>();
    this.#meshes.nextFrame();
    for (const [id, placement] of placementsIn(this.#root!)) {
      const { object, isVisible, runs, mode, matrix, doubleSided } = placement;
      const isWanted = isVisible || (this.#onChange && !this.#held.has(id));
      const mesh = isWanted && runs.length > 0 ? this.#meshes.meshOf(id, placement) : undefined;
      const meshId = mesh?.id ?? this.#held.get(id)?.theirs.meshId;
      if (meshId === undefined) continue;
      const state = {
        meshId,
        group: mode === 'triangles' ? SURFACES : MARKS,
        name: object.name,
        layers: object.layers.mask >>> 0,
        doubleSided,
        hidden: !isVisible || !mesh,
        transform: matrix.toArray(),
      };
      drawn.set(id, { placement, state, mesh });
    }
    return drawn;
  }

  #aimAt(drawn: Map<string, Drawn>): void {
    this.#targets = new Map();
    this.#hasMarks = false;
    for (const [id, { placement, mesh }] of drawn) {
      if (!mesh) continue;
      this.#targets.set(id, { ...placement, numbers: mesh.primitives.numbers });
      this.#hasMarks ||= placement.mode !== 'triangles';
    }
  }

  async #send(): Promise<void> {
    const drawn = this.#read();
    const held = new Map<string, Held>();
    const poses = new Map<string, string>();
    const stored = new Set(Array.from(this.#held.values(), ({ theirs }) => theirs.meshId));
    const edit = {
      deleteObjects: [...this.#held.keys()].filter((id) => !drawn.has(id)),
      putMeshes: [] as NonNullable<Edit['putMeshes']>,
      setPositions: [] as NonNullable<Edit['setPositions']>,
      putObjects: [] as NonNullable<Edit['putObjects']>,
    };
    const setTransforms = { ids: [] as string[], transforms: [] as number[] };
    for (const [id, { state, mesh }] of drawn) {
      const before = this.#held.get(id);
      const isPut = !before || !isSameButForPlace(before.ours, state);
      let theirs = isPut ? state : before.theirs;
      if (isPut) {
        edit.putObjects.push(messageOf(id, state));
      } else if (!hasSamePlace(before.ours, state)) {
        setTransforms.ids.push(id);
        setTransforms.transforms.push(...state.transform);
        theirs = { ...theirs, transform: state.transform };
      }
      held.set(id, { theirs, ours: state });

      if (mesh?.id !== theirs.meshId || poses.has(mesh.id)) continue;
      const {
        positions,
        primitives: { topology, indices, doubleSidedFaces },
      } = mesh;
      poses.set(mesh.id, mesh.version);
      if (!stored.has(mesh.id)) {
        edit.putMeshes.push({ id: mesh.id, topology, positions, indices, doubleSidedFaces });
      } else if (mesh.deforms && this.#poses.get(mesh.id) !== mesh.version) {
        edit.setPositions.push({ meshId: mesh.id, positions });
      }
    }

    const isEmpty = [...Object.values(edit), setTransforms.ids].every((list) => list.length === 0);
    if (!isEmpty || this.#revision === 0n) {
      const whole = { ...edit, setTransforms, deleteOrphanedMeshes: true };
      const request = { scene: this.#scene, expectedRevision: this.#revision, edit: whole };
      this.#revision = (await this.#client.upload(request)).revision;
    }
    this.#held = held;
    this.#poses = poses;
    this.#aimAt(drawn);
  }

  async #hear(changes: WatchSceneResponse, heard: bigint): Promise<void> {
    const revision = this.#revision!;
    if (changes.reset || changes.sceneDeleted || revision < heard) {
      await this.#catchUp();
      if (this.#revision === 0n) await this.#send();
    } else if (revision < changes.revision) {
      const ids = [...changes.changedObjects, ...changes.deletedObjects];
      const { states } = await readStates(this.#client, this.#scene, changes.revision, ids);
      await this.#takeIn(states, ids, changes.revision);
    }
  }

  async #catchUp(): Promise<void> {
    let found;
    try {
      found = await readStates(this.#client, this.#scene, 0n);
    } catch (error) {
      if (ConnectError.from(error).code !== Code.NotFound) throw error;
      this.#held.clear();
      this.#revision = 0n;
      return;
    }
    await this.#takeIn(
      found.states,
      [...this.#held.keys(), ...found.states.keys()],
      found.revision,
    );
  }

  /** Notes what the server has for these ids. The next `#send` overwrites what is not followed. */
  async #takeIn(states: Map<string, State>, ids: string[], revision: bigint): Promise<void> {
    const changed = new Set(
      ids.filter((id) => !isSame(states.get(id), this.#held.get(id)?.theirs)),
    );
    const followed =
      this.#onChange && changed.size > 0 ? await this.#apply(states, changed, revision) : [];
    for (const id of changed) {
      const theirs = states.get(id);
      if (theirs) this.#held.set(id, { theirs, ours: theirs });
      else this.#held.delete(id);
    }
    this.#poses.clear();
    this.#revision = revision;
    if (followed.length === 0) return;

    // A matrix that has been through a parent's inverse is not quite the server's, but no new edit.
    const drawn = this.#read();
    for (const id of followed) {
      const [held, now] = [this.#held.get(id), drawn.get(id)];
      if (held && now) held.ours = { ...held.theirs, transform: now.state.transform };
    }
    this.#aimAt(drawn);
    this.#onChange?.();
  }

  /** Makes others' edits in the page, but to what the page has edited too. Gives the ids. */
  async #apply(
    states: Map<string, State>,
    changed: Set<string>,
    revision: bigint,
  ): Promise<string[]> {
    const drawn = this.#read();
    const placements = placementsIn(this.#root!);
    const followed: string[] = [];
    for (const [id, placement] of placements) {
      const held = this.#held.get(id);
      if (!changed.has(id) || (held && !isSame(held.ours, drawn.get(id)?.state))) continue;
      applyState(placement, states.get(id));
      followed.push(id);
    }
    const added = new Map([...states].filter(([id]) => !placements.has(id) && !this.#held.has(id)));
    await addObjects(this.#client, this.#scene, revision, added, this.#root!);
    return [...followed, ...added.keys()];
  }
}
