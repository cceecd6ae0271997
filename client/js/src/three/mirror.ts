import { Code, ConnectError } from '@connectrpc/connect';
import type { Camera, Object3D } from 'three';

import { Client, type Server } from '../client.js';
import type { WatchSceneResponse } from '../generated/hitscan/v1/scene_pb.js';
import { addInstances, addObjects, moveTo, remove, setShown } from './following.js';
import { type Drawn, Ledger } from './ledger.js';
import { MeshCache } from './meshes.js';
import { intersect, type Intersection, type Rect, type Target } from './picking.js';
import { placementsIn } from './placements.js';
import { isSame, MARKS, readStates, type State, SURFACES } from './states.js';

export type { Intersection, Rect };

/** What a call gets from a scene that is not as the mirror thought. */
const OUT_OF_STEP = new Set([Code.Aborted, Code.FailedPrecondition, Code.NotFound]);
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
  #ledger = new Ledger();
  /** The ledger has every change up to this revision. 0 while the scene is missing or unread. */
  #revision = 0n;
  #mustCatchUp = true;
  /** The server may differ from what the page drew at the last `sync`. */
  #mustSend = false;
  #targets = new Map<string, Target>();
  #hasMarks = false;
  /** Set while others' edits are followed, rather than overwritten. */
  #following?: { onChange?: () => void };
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
    return this.#inTurn((tries) => this.#send(tries));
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
    const cursor = { camera, rect, x, y, slack };
    return this.#inTurn(async (tries) => {
      if (this.#mustSend) await this.#send(tries);
      const { found, revision } = await intersect(
        this.#client,
        this.#scene,
        this.#revision,
        this.#targets,
        this.#hasMarks,
        cursor,
      );
      if (revision !== this.#revision) await this.#catchUp();
      if (this.#mustSend)
        throw new ConnectError('others keep editing the mirrored objects', Code.Aborted);
      return found;
    });
  }

  /**
   * Shares the scene with other pages until the signal aborts; call it in place of the first
   * `sync`. What they move, hide, add or remove is done under `root` too, and `onChange` is called.
   * Objects are matched by their path of names, and of two edits to one object the later stands.
   */
  async follow(
    root: Object3D,
    { onChange, signal }: { onChange?: () => void; signal?: AbortSignal } = {},
  ): Promise<void> {
    const own = (this.#following = { onChange });
    try {
      await this.sync(root);
      let heard = this.#revision;
      for await (const changes of this.#client.watch(
        { scene: this.#scene, afterRevision: heard },
        { signal, waitForServer: true },
      )) {
        const hear = async (tries: number) => {
          if (changes.reset || changes.sceneDeleted || this.#revision < heard)
            await this.#catchUp();
          else if (this.#revision < changes.revision) await this.#hear(changes);
          if (this.#revision === 0n) await this.#send(tries);
        };
        await this.#inTurn(hear).catch((error) => {
          // The watch goes on when the server is back.
          if (ConnectError.from(error).code !== Code.Unavailable) throw error;
        });
        heard = changes.revision;
      }
    } finally {
      if (this.#following === own) this.#following = undefined;
    }
  }

  /** Runs `work` after all earlier work, and again whenever it finds the mirror out of step. */
  #inTurn<Result>(work: (tries: number) => Promise<Result>): Promise<Result> {
    const turn = async () => {
      if (!this.#root) throw new Error('the mirror has no scene yet: call sync first');
      for (let tries = 1; ; tries++) {
        try {
          if (this.#mustCatchUp) await this.#catchUp();
          return await work(tries);
        } catch (error) {
          this.#mustCatchUp = true;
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
      const theirs = this.#ledger.theirs(id);
      const isPlaced = matrix.elements.every(Number.isFinite);
      const isWanted = isPlaced && runs.length > 0 && (isVisible || (this.#following && !theirs));
      const mesh = isWanted ? this.#meshes.meshOf(id, placement) : undefined;
      const meshId = mesh?.id ?? theirs?.meshId;
      if (meshId === undefined) continue;
      const state = {
        meshId,
        group: mode === 'triangles' ? SURFACES : MARKS,
        name: object.name,
        layers: object.layers.mask >>> 0,
        doubleSided,
        hidden: !isVisible || !mesh,
        transform: isPlaced ? matrix.toArray() : theirs!.transform,
      };
      drawn.set(id, { placement, state, mesh });
    }
    return drawn;
  }

  async #send(tries: number): Promise<void> {
    const drawn = this.#read();
    const { edit, next } = this.#ledger.editFor(drawn);
    if (edit || this.#revision === 0n) {
      // Beside a tool that edits every frame, the scene is never long at a revision. It has just
      // been read, and what comes between is read later.
      const isGuarded = tries < 3 || this.#revision === 0n;
      const expectedRevision = isGuarded ? this.#revision : undefined;
      const { revision } = await this.#client.upload({
        scene: this.#scene,
        expectedRevision,
        edit: edit ?? {},
      });
      if (isGuarded || revision === this.#revision + 1n) this.#revision = revision;
    }
    this.#ledger = next;
    this.#mustSend = false;
    this.#targets = new Map();
    this.#hasMarks = false;
    for (const [id, { placement, mesh }] of drawn) {
      if (!mesh) continue;
      this.#targets.set(id, { ...placement, numbers: mesh.primitives.numbers });
      this.#hasMarks ||= placement.mode !== 'triangles';
    }
  }

  /** Reads what has changed since the ledger's revision. */
  async #catchUp(): Promise<void> {
    let changes;
    if (this.#revision !== 0n) {
      for await (changes of this.#client.watch({
        scene: this.#scene,
        afterRevision: this.#revision,
      }))
        break;
    }
    if (changes && !changes.reset && !changes.sceneDeleted) await this.#hear(changes);
    else await this.#readAll();
    this.#mustCatchUp = false;
  }

  async #hear({
    revision,
    changedObjects,
    deletedObjects,
    changedMeshes,
  }: WatchSceneResponse): Promise<void> {
    const ids = [...changedObjects, ...deletedObjects];
    const { states } = await readStates(this.#client, this.#scene, revision, ids);
    if (this.#ledger.forgetPoses(changedMeshes)) this.#mustSend = true;
    await this.#takeIn(states, ids, revision);
  }

  async #readAll(): Promise<void> {
    this.#mustSend = true;
    this.#ledger.forgetPoses();
    const found = await readStates(this.#client, this.#scene, 0n).catch((error) => {
      if (ConnectError.from(error).code !== Code.NotFound) throw error;
    });
    if (found)
      return this.#takeIn(
        found.states,
        [...this.#ledger.ids(), ...found.states.keys()],
        found.revision,
      );
    this.#ledger.loseScene();
    this.#revision = 0n;
  }

  /** Notes what the server has for these ids. The next `#send` overwrites what is not followed. */
  async #takeIn(states: Map<string, State>, ids: string[], revision: bigint): Promise<void> {
    const changed = new Set(ids.filter((id) => !isSame(states.get(id), this.#ledger.theirs(id))));
    const followed =
      this.#following && changed.size > 0 ? await this.#apply(states, changed, revision) : [];
    for (const id of changed) this.#ledger.set(id, states.get(id));
    this.#revision = revision;
    this.#mustSend ||= changed.size > 0;
    if (followed.length === 0) return;

    // A matrix that has been through a parent's inverse is not quite the server's, but no new edit.
    const placements = placementsIn(this.#root!);
    for (const id of followed) {
      const [theirs, now] = [this.#ledger.theirs(id), placements.get(id)];
      if (theirs && now)
        this.#ledger.set(id, theirs, { ...theirs, transform: now.matrix.toArray() });
    }
    this.#following?.onChange?.();
  }

  /** Makes others' edits in the page, but for what the page has edited too. Gives the ids. */
  async #apply(
    states: Map<string, State>,
    changed: Set<string>,
    revision: bigint,
  ): Promise<string[]> {
    const [root, ledger] = [this.#root!, this.#ledger];
    const drawn = this.#read();
    const fresh = [...states.keys()].filter((id) => !ledger.has(id));
    addInstances(fresh, placementsIn(root));
    const placements = [...placementsIn(root)];
    const isFollowed = (id: string) => !ledger.isEdited(id, drawn.get(id)?.state);
    const isRemoved = (id: string) => changed.has(id) && !states.has(id) && isFollowed(id);
    const stays = new Set(placements.flatMap(([id, { object }]) => (isRemoved(id) ? [] : object)));

    // Below an object that has moved, what is where it should be must be put back there.
    const moved = new Set<Object3D>();
    const followed: string[] = [];
    for (const [id, placement] of placements) {
      const { object } = placement;
      let isCarried = false;
      object.traverseAncestors((ancestor) => (isCarried ||= moved.has(ancestor)));
      if (!(changed.has(id) || isCarried) || !isFollowed(id)) continue;
      followed.push(id);
      if (isRemoved(id)) {
        remove(placement, stays);
        continue;
      }
      const state = states.get(id) ?? ledger.theirs(id);
      if (!state) continue;
      if (state.hidden !== (drawn.get(id)?.state.hidden ?? false))
        setShown(placement, !state.hidden);
      object.layers.mask = state.layers;
      moveTo(placement, state.transform);
      moved.add(object);
    }
    const present = new Map(placements);
    const added = new Map(
      fresh.filter((id) => !present.has(id)).map((id) => [id, states.get(id)!]),
    );
    await addObjects(this.#client, this.#scene, revision, added, root);
    return [...followed, ...added.keys()];
  }
}
