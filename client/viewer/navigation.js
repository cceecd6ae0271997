// The view that is wanted: moving it, framing the scene, and keeping that upright.

import { addressWith, setting } from './address.js';
import { byId, say } from './dom.js';
import { length, minus, sphereAround, unit, vectorOf } from './vector.js';
import { between, FIRST_VIEW, framed, PROJECTIONS } from './view.js';

/** @import { Box, SceneInfo } from './messages.js' */
/** @import { Vector } from './vector.js' */
/** @import { View } from './view.js' */

const FLIGHT_MS = 450;
/** @type {Record<string, Vector | undefined>} */
const AXES = { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] };

/**
 * The user's choice, or else the scene's own.
 * @type {(scene: SceneInfo) => Vector}
 */
function upIn({ options }) {
  const chosen = Object.entries(AXES).find(([name]) => name === setting('up'))?.[1];
  return chosen ?? (options?.up ? unit(vectorOf(options.up)) : FIRST_VIEW.up);
}

/** @param {Vector} up */
const nameOf = (up) => Object.keys(AXES).find((name) => `${AXES[name]}` === `${up}`);

/**
 * Whether a view that framed one box is no use for another.
 * @type {(before: Box, now: Box) => boolean}
 */
function isFarFrom(before, now) {
  const [old, fresh] = [sphereAround(before), sphereAround(now)];
  const reach = length(minus(fresh.center, old.center)) + fresh.radius;
  return reach > 1.25 * old.radius || fresh.radius < old.radius / 4;
}

/** @param {SceneInfo} scene */
const sizeOf = (scene) =>
  [scene.objectCount, scene.placedTriangleCount, scene.lineCount, scene.pointCount].join();

export class Navigation {
  view = FIRST_VIEW;

  /** @type {SceneInfo | undefined} */
  #scene;
  /** The scene's bounds when it was last framed. @type {Box} */
  #framed = {};
  #hasMoved = false;
  #flight = 0;
  #onChange;

  /**
   * @param {() => void} onChange
   * @param {() => void} onTurn Called when the user has chosen another side or up.
   */
  constructor(onChange, onTurn) {
    this.#onChange = onChange;
    const projection = byId('projection', HTMLSelectElement);
    projection.onchange = () => {
      this.frame(PROJECTIONS[projection.value]);
      onTurn();
      byId('stage').focus();
    };
    byId('up').onclick = () => {
      const up = nameOf(this.view.up) === 'y' ? 'z' : 'y';
      history.replaceState(null, '', addressWith({ up }));
      this.frame({ up: AXES[up] });
      onTurn();
    };
    addEventListener(
      'hashchange',
      () => this.#scene?.name === setting('scene') && this.setScene(this.#scene),
    );
    const stage = byId('stage');
    new ResizeObserver(() => {
      const size = { width: stage.clientWidth, height: stage.clientHeight };
      if (size.width === 0 || size.height === 0) return;
      if (this.#hasMoved) this.change(size);
      else this.frame(size);
    }).observe(stage);
  }

  /**
   * Frames a new scene, and an edited one that has left the frame, as when a model is loaded. The
   * user's own view is kept while objects only move.
   * @param {SceneInfo | undefined} scene
   */
  setScene(scene) {
    const before = this.#scene;
    this.#scene = scene;
    if (!scene?.bounds) return this.change({});
    const changes = { bounds: scene.bounds, up: upIn(scene) };
    if (scene.name !== before?.name)
      return this.frame({ ...changes, ...PROJECTIONS.perspective, filter: {} });
    const mayReframe = !this.#hasMoved || sizeOf(scene) !== sizeOf(before);
    const isTurned = `${changes.up}` !== `${this.view.up}`;
    if (isTurned || (mayReframe && isFarFrom(this.#framed, scene.bounds)))
      return this.frame(changes);
    // The same view, so that the picture needs no draft.
    this.view.bounds = scene.bounds;
    this.#onChange();
  }

  /**
   * A move by the user.
   * @param {View} view
   */
  move(view) {
    cancelAnimationFrame(this.#flight);
    this.#hasMoved = true;
    this.change(view);
  }

  /** @param {Partial<View>} changes */
  change(changes) {
    this.view = { ...this.view, ...changes };
    const axis = nameOf(this.view.up);
    say('up', axis ? `${axis.toUpperCase()} up` : 'Up');
    if (!this.view.orthographic) byId('projection', HTMLSelectElement).value = 'perspective';
    this.#onChange();
  }

  /** @param {Partial<View>} changes */
  frame(changes = {}) {
    const view = { ...this.view, ...changes };
    cancelAnimationFrame(this.#flight);
    this.#hasMoved = false;
    this.#framed = view.bounds;
    this.change(framed(view, view.bounds));
  }

  /** @param {Box} box */
  flyTo(box) {
    const [from, to] = [this.view, framed(this.view, box)];
    const start = performance.now();
    const duration = matchMedia('(prefers-reduced-motion)').matches ? 0 : FLIGHT_MS;
    const step = () => {
      const time = (performance.now() - start) / duration;
      const { target, distance } = time < 1 ? between(from, to, time * time * (3 - 2 * time)) : to;
      this.move({ ...this.view, target, distance });
      if (time < 1) this.#flight = requestAnimationFrame(step);
    };
    step();
  }
}
