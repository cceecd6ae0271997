// Keeps a copy of a three.js scene in Hitscan, and picks in it with a three.js camera.

import * as THREE from 'three';

import { call, uploadScene } from './hitscan.js';

/** @import { Server } from './hitscan.js' */

/** @typedef {{object: THREE.Mesh, instanceId?: number, matrix: THREE.Matrix4}} Placement */

/**
 * Mirrors each visible Mesh and InstancedMesh, with its whole geometry. Skins, morph targets and
 * draw ranges are not applied.
 */
export class Mirror {
  #server;
  #scene;
  /** What the server holds: each mesh's version, and each object with its message as JSON. */
  #held = {
    /** @type {Map<string, string>} */
    meshes: new Map(),
    /** @type {Map<string, Placement & {json: string}>} */
    objects: new Map(),
  };
  /** Whether `#held` can be trusted: not at first, and not after an edit that may have failed. */
  #inStep = false;
  #lastSync = Promise.resolve();

  /**
   * @param {Server} server
   * @param {string} scene The name of a scene in Hitscan, which the first `sync` empties.
   */
  constructor(server, scene) {
    this.#server = server;
    this.#scene = scene;
  }

  /**
   * Sends what has changed since the last time, as one edit. A geometry is sent once, however many
   * objects share it, and again when an attribute's `needsUpdate` has been set.
   * @param {THREE.Object3D} root
   */
  sync(root) {
    const send = () => this.#send(root);
    this.#lastSync = this.#lastSync.then(send, send);
    return this.#lastSync;
  }

  /** @param {THREE.Object3D} root */
  async #send(root) {
    const clear = !this.#inStep;
    const held = clear ? { meshes: new Map(), objects: new Map() } : this.#held;
    const meshes = new Map();
    const objects = new Map();
    const putMeshes = [];
    const putObjects = [];
    for (const [id, placement] of placementsIn(root)) {
      const { geometry, name } = placement.object;
      if (!meshes.has(geometry.uuid)) {
        const version = versionOf(geometry);
        meshes.set(geometry.uuid, version);
        if (held.meshes.get(geometry.uuid) !== version) putMeshes.push(meshOf(geometry));
      }
      const message = {
        id,
        meshId: geometry.uuid,
        transform: placement.matrix.toArray(),
        metadata: { name },
      };
      const json = JSON.stringify(message);
      objects.set(id, { ...placement, json });
      if (held.objects.get(id)?.json !== json) putObjects.push(message);
    }
    const deleteObjects = [...held.objects.keys()].filter((id) => !objects.has(id));
    const deleteMeshes = [...held.meshes.keys()].filter((id) => !meshes.has(id));
    const changes = { deleteObjects, deleteMeshes, putMeshes, putObjects };
    if (!clear && Object.values(changes).every((list) => list.length === 0)) return;

    this.#inStep = false;
    await uploadScene(this.#server, this.#scene, { clear, ...changes });
    this.#held = { meshes, objects };
    this.#inStep = true;
  }

  /**
   * What a camera shows at a point, in the form of a Raycaster's first intersection.
   * @param {THREE.Camera} camera
   * @param {{x: number, y: number, width: number, height: number}} rect The canvas's, in the page.
   * @param {number} x An event's `clientX`.
   * @param {number} y Its `clientY`.
   */
  async pick(camera, rect, x, y) {
    camera.updateWorldMatrix(true, false);
    const zeroToOne =
      camera.reversedDepth || camera.coordinateSystem === THREE.WebGPUCoordinateSystem;
    const { hits } = await call(this.#server, 'QueryService/PickRay', {
      scene: this.#scene,
      camera: {
        view: camera.matrixWorldInverse.toArray(),
        projection: camera.projectionMatrix.toArray(),
        viewport: { x: rect.x, y: rect.y, width: rect.width, height: rect.height },
        clipSpace: zeroToOne ? 'CLIP_SPACE_DIRECT3D' : 'CLIP_SPACE_OPENGL',
        reversedZ: camera.reversedDepth,
      },
      x,
      y,
      // As three.js draws a material whose side is FrontSide, the default.
      filter: { cullBackFaces: true },
    });
    const hit = hits?.[0];
    const placement = this.#held.objects.get(hit?.objectId);
    if (!placement) return undefined;
    // Protobuf's JSON leaves out zeros, and a Vector3 takes what is missing as zero.
    return {
      object: placement.object,
      instanceId: placement.instanceId,
      faceIndex: Number(hit.face),
      distance: Number(hit.distance ?? 0),
      point: new THREE.Vector3(hit.position.x, hit.position.y, hit.position.z),
    };
  }
}

/**
 * Each visible mesh or instance, by its id in Hitscan.
 * @param {THREE.Object3D} root
 */
function placementsIn(root) {
  /** @type {Map<string, Placement>} */
  const placements = new Map();
  root.updateWorldMatrix(true, true);
  root.traverseVisible((object) => {
    if (!(object instanceof THREE.Mesh) || !object.geometry.attributes.position?.count) return;
    if (!(object instanceof THREE.InstancedMesh)) {
      placements.set(object.uuid, { object, matrix: object.matrixWorld });
      return;
    }
    for (let instanceId = 0; instanceId < object.count; instanceId++) {
      const matrix = new THREE.Matrix4();
      object.getMatrixAt(instanceId, matrix);
      matrix.premultiply(object.matrixWorld);
      placements.set(`${object.uuid}#${instanceId}`, { object, instanceId, matrix });
    }
  });
  return placements;
}

/**
 * A number for each buffer, to tell one that was replaced.
 * @type {WeakMap<object, number>}
 */
const serials = new WeakMap();
let nextSerial = 0;

/** @param {THREE.BufferGeometry} geometry */
function versionOf({ attributes: { position }, index }) {
  const buffers = [position instanceof THREE.InterleavedBufferAttribute ? position.data : position];
  if (index) buffers.push(index);
  const versions = buffers.map((buffer) => {
    if (!serials.has(buffer)) serials.set(buffer, nextSerial++);
    return `${serials.get(buffer)}.${buffer.version}`;
  });
  return versions.join();
}

/** @param {THREE.BufferGeometry} geometry */
function meshOf({ uuid, attributes: { position }, index }) {
  // One by one, since an attribute may be interleaved or normalised.
  const positions = new Float64Array(3 * position.count);
  for (let i = 0; i < position.count; i++) {
    positions.set([position.getX(i), position.getY(i), position.getZ(i)], 3 * i);
  }
  return { id: uuid, positions, indices: index?.array ?? [] };
}
