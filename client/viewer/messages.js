// The messages that the viewer reads and writes, in protobuf's JSON form. It may leave out zeros
// and empty lists, and writes 64-bit numbers as strings.

/** @typedef {{x?: number, y?: number, z?: number}} Vec3 */
/** @typedef {{x: number, y: number}} Vec2 */
/** @typedef {{min?: Vec3, max?: Vec3}} Box */
/** @typedef {{ids?: string[], groups?: string[]}} ObjectSet */

/**
 * @typedef {object} Filter
 * @property {ObjectSet} [only]
 * @property {ObjectSet} [skip]
 * @property {{normal: Vec3, offset: number}[]} [clipPlanes]
 * @property {boolean} [capClipPlanes]
 */

/**
 * @typedef {object} Camera
 * @property {number[]} view
 * @property {number[]} projection
 * @property {{width: number, height: number}} viewport
 * @property {'CLIP_SPACE_OPENGL'} clipSpace
 */

/**
 * @typedef {object} SceneInfo
 * @property {string} name
 * @property {string} revision
 * @property {string} [objectCount]
 * @property {string} [placedTriangleCount]
 * @property {string} [lineCount]
 * @property {string} [pointCount]
 * @property {Box} [bounds]
 * @property {{up?: Vec3}} [options]
 */

/**
 * @typedef {object} Hit
 * @property {string} objectId
 * @property {number} [distance]
 * @property {Vec3} [position]
 * @property {Vec3} [normal]
 * @property {boolean} [frontFace]
 * @property {boolean} [onCap]
 * @property {number} [face]
 * @property {number[]} [vertices]
 * @property {number} [u]
 * @property {number} [v]
 * @property {Partial<Vec2>} [textureUv]
 * @property {Record<string, string>} [metadata]
 * @property {'SNAP_UNSPECIFIED' | 'SNAP_VERTEX' | 'SNAP_EDGE'} [snappedTo]
 */

/**
 * @typedef {object} PickRayRequest
 * @property {string} scene
 * @property {Camera} camera
 * @property {Filter} [filter]
 * @property {number} x
 * @property {number} y
 * @property {number} [radius]
 * @property {{kinds: string[], radius: number, creaseAngle: number}} [snapping]
 */

/**
 * @typedef {object} PickAreaRequest
 * @property {string} scene
 * @property {Camera} camera
 * @property {Filter} [filter]
 * @property {Vec2[]} outline
 * @property {boolean} visibleOnly
 * @property {boolean} fullyInside
 */

/**
 * @typedef {object} Clash
 * @property {string} a
 * @property {string} b
 * @property {string} kind
 * @property {Vec3} [pointA]
 * @property {number} [depth]
 */

export {};
