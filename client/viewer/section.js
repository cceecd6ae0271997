// The section plane: its panel, its outline and its handle.

import { byId, press } from './dom.js';
import { watchHandle } from './gestures.js';
import { planeMark } from './marks.js';
import { clamped, rounded } from './numbers.js';
import { along, sphereAround, vectorOf } from './vector.js';
import { pixelSize, poseOf, project } from './view.js';

/** @import { Filter } from './messages.js' */
/** @import { Vector } from './vector.js' */
/** @import { View } from './view.js' */

const AXES = /** @type {const} */ (['x', 'y', 'z']);
const BUTTONS = [...AXES, 'off'].map((name) => `section-${name}`);
const OFF = 3;
/** How near the edge of the picture the handle may come, in CSS pixels. */
const MARGIN = 22;

export class Section {
  #axis = OFF;
  #place = 0;
  /** 1 keeps what is above the place, and -1 what is below. */
  #side = 1;
  /** The corner of the outline that has the handle. */
  #corner = 0;
  #view;
  #onChange;

  /**
   * @param {() => View} view
   * @param {() => void} onChange
   */
  constructor(view, onChange) {
    this.#view = view;
    this.#onChange = onChange;
    BUTTONS.forEach((id, axis) => (byId(id).onclick = () => this.#choose(axis)));
    byId('section-flip').onclick = () => {
      this.#side *= -1;
      onChange();
    };
    const [slider, field] = ['section-slider', 'section-value'].map((id) =>
      byId(id, HTMLInputElement),
    );
    slider.oninput = () => this.#slideTo(slider.valueAsNumber);
    field.onchange = () => this.#moveTo(field.value ? field.valueAsNumber : this.#place);
    watchHandle(byId('section-handle'), () => this.#beginDrag());
    this.reset();
  }

  /** @returns {Filter} */
  get filter() {
    if (this.#axis === OFF) return {};
    const plane = { normal: { [AXES[this.#axis]]: this.#side }, offset: -this.#side * this.#place };
    return { clipPlanes: [plane], capClipPlanes: true };
  }

  reset() {
    this.#axis = OFF;
    this.#showControls();
  }

  /**
   * Places the handle, and gives the outline.
   * @param {View | undefined} view What the picture shows.
   */
  marksIn(view) {
    const handle = byId('section-handle');
    handle.hidden = !view || this.#axis === OFF;
    if (!view || handle.hidden) return [];
    const corners = this.#corners();
    const at = project(view, corners[this.#corner]) ?? { x: 0, y: view.height };
    const [x, y] = [
      clamped(at.x, MARGIN, view.width - MARGIN),
      clamped(at.y, MARGIN, view.height - MARGIN),
    ];
    handle.style.translate = `${x}px ${y}px`;
    return planeMark(view, corners);
  }

  /** Through the middle, with the half toward the eye cut away. @param {number} axis */
  #choose(axis) {
    if (axis === this.#axis) return;
    const view = this.#view();
    this.#axis = axis;
    if (axis === OFF) return this.#moveTo(0);
    this.#side = poseOf(view).back[axis] < -1e-6 ? 1 : -1;
    this.#slideTo(sphereAround(view.bounds).center[axis]);
    const across = this.#corners().map((corner) => project(view, corner)?.x ?? -Infinity);
    this.#corner = across.indexOf(Math.max(...across));
  }

  #range() {
    const { min, max } = this.#view().bounds;
    return [vectorOf(min)[this.#axis], vectorOf(max)[this.#axis]];
  }

  /** Within the scene, and to no more digits than a drag can mean. @param {number} place */
  #slideTo(place) {
    const [least, most] = this.#range();
    this.#moveTo(Number(rounded(clamped(place, least, most), 100 * (most - least))));
  }

  /** @param {number} place */
  #moveTo(place) {
    this.#place = place;
    this.#showControls();
    this.#onChange();
  }

  #showControls() {
    press(BUTTONS, BUTTONS[this.#axis]);
    byId('section-place').hidden = byId('section-flip').hidden = this.#axis === OFF;
    if (this.#axis === OFF) return;
    const [min, max] = this.#range();
    Object.assign(byId('section-slider'), { min, max, value: this.#place });
    Object.assign(byId('section-value'), { value: this.#place });
  }

  #corners() {
    const { min, max } = this.#view().bounds;
    const ends = [vectorOf(min), vectorOf(max)];
    return [0b00, 0b01, 0b11, 0b10].map((bits) => {
      /** @type {Vector} */
      const corner = [this.#place, this.#place, this.#place];
      for (const step of [1, 2]) {
        const axis = (this.#axis + step) % 3;
        corner[axis] = ends[bits & step ? 1 : 0][axis];
      }
      return corner;
    });
  }

  /** The handle follows the pointer along the axis as drawn. Seen end on, up is toward the eye. */
  #beginDrag() {
    const [view, start] = [this.#view(), this.#place];
    const step = pixelSize(view, view.distance);
    /** @type {Vector} */
    const axis = [0, 0, 0];
    axis[this.#axis] = 1;
    const corner = this.#corners()[this.#corner];
    const [from, to] = [project(view, corner), project(view, along(corner, axis, step))];
    const drawn = from && to ? [to.x - from.x, to.y - from.y] : [0, 0];
    const [x, y] = Math.hypot(...drawn) > 0.15 ? drawn : [0, this.#side];
    return (/** @type {number} */ dx, /** @type {number} */ dy) =>
      this.#slideTo(start + (step * (dx * x + dy * y)) / (x * x + y * y));
  }
}
