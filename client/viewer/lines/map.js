// A canvas on the plane, with y up. While it moves, a slow drawing is only shifted and scaled.

import { byId } from '../dom.js';
import { clamped } from '../numbers.js';

/** @import { Vec2 } from '../messages.js' */

/** A drawing that takes longer than a frame waits until the map has rested. */
const [FRAME_MS, REST_MS] = [8, 90];
/** How much of the canvas a framed extent spans. */
const FILL = 0.9;

export class PlaneMap {
  /** In CSS pixels. */
  width = 1;
  height = 1;
  /** The point at the middle, and CSS pixels to a unit. */
  place = { x: 0, y: 0, scale: 1 };

  #canvas = byId('map-picture', HTMLCanvasElement);
  #drawn = this.place;
  #isSlow = false;
  #timer = 0;
  #frame = 0;
  /** What stays framed until the user moves. @type {number[] | undefined} */
  #extent;
  #paint;

  /** @param {(pen: CanvasRenderingContext2D) => void} paint Draws in CSS pixels. */
  constructor(paint) {
    this.#paint = paint;
    const stage = byId('map');
    new ResizeObserver(() => {
      if (stage.clientWidth === 0 || stage.clientHeight === 0) return;
      [this.width, this.height] = [stage.clientWidth, stage.clientHeight];
      if (this.#extent) this.frame(this.#extent);
      else this.redraw();
    }).observe(stage);
  }

  /** @type {(point: Vec2) => Vec2} */
  toCanvas = ({ x, y }) => ({
    x: this.width / 2 + (x - this.place.x) * this.place.scale,
    y: this.height / 2 - (y - this.place.y) * this.place.scale,
  });

  /** @type {(at: Vec2) => Vec2} */
  toPlane = ({ x, y }) => ({
    x: this.place.x + (x - this.width / 2) / this.place.scale,
    y: this.place.y - (y - this.height / 2) / this.place.scale,
  });

  /** @param {number[]} extent The least x and y, and the greatest. */
  frame(extent) {
    const [left, bottom, right, top] = (this.#extent = extent);
    const scale = FILL / Math.max((right - left) / this.width, (top - bottom) / this.height);
    this.place = {
      x: (left + right) / 2,
      y: (bottom + top) / 2,
      scale: scale < Infinity ? scale : 1,
    };
    this.redraw();
  }

  /** @type {(dx: number, dy: number) => void} */
  pan = (dx, dy) =>
    this.moveTo(
      this.toPlane({ x: this.width / 2 - dx, y: this.height / 2 - dy }),
      this.place.scale,
    );

  /** @type {(at: Vec2, factor: number) => void} */
  zoom = (at, factor) => {
    const [fixed, { x, y, scale }] = [this.toPlane(at), this.place];
    // Past this, neighbouring doubles would be pixels apart.
    const next = clamped(scale / factor, 1e-100, 2 ** 50 / (Math.hypot(x, y) + 1e-50));
    const share = scale / next;
    this.moveTo({ x: fixed.x + (x - fixed.x) * share, y: fixed.y + (y - fixed.y) * share }, next);
  };

  /** @type {(middle: Vec2, scale: number) => void} */
  moveTo = ({ x, y }, scale) => {
    this.#extent = undefined;
    this.place = { x, y, scale };
    if (!this.#isSlow) return this.redraw();
    const growth = scale / this.#drawn.scale;
    const middle = this.toCanvas(this.#drawn);
    const [left, top] = [
      middle.x - (growth * this.width) / 2,
      middle.y - (growth * this.height) / 2,
    ];
    this.#canvas.style.transform = `translate(${left}px, ${top}px) scale(${growth})`;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.redraw(), REST_MS);
  };

  redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const start = performance.now();
      this.#canvas.width = Math.round(this.width * devicePixelRatio);
      this.#canvas.height = Math.round(this.height * devicePixelRatio);
      this.#canvas.style.transform = '';
      this.#drawn = this.place;
      const pen = /** @type {CanvasRenderingContext2D} */ (
        this.#canvas.getContext('2d', { willReadFrequently: true })
      );
      pen.scale(devicePixelRatio, devicePixelRatio);
      this.#paint(pen);
      // A browser puts off rasterizing until the pixels are needed.
      pen.getImageData(0, 0, 1, 1);
      this.#isSlow = performance.now() - start > FRAME_MS;
    });
  }

  /**
   * Adds points of a polyline to the path, but for what is off the canvas or within a pixel.
   * @type {(pen: CanvasRenderingContext2D, coords: number[], start: number, size: number) => void}
   */
  trace = (pen, coords, start, size) => {
    const { width, height } = this;
    let from = this.toCanvas({ x: coords[2 * start], y: coords[2 * start + 1] });
    let isDown = false;
    for (let i = start + 1; i < start + size; i++) {
      const to = this.toCanvas({ x: coords[2 * i], y: coords[2 * i + 1] });
      if (i + 1 < start + size && Math.abs(to.x - from.x) + Math.abs(to.y - from.y) < 1) continue;
      // A canvas keeps floats, so a segment is cut to it first (Liang and Barsky).
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const [left, right] = [(-9 - from.x) / dx, (width + 9 - from.x) / dx];
      const [top, bottom] = [(-9 - from.y) / dy, (height + 9 - from.y) / dy];
      const enter = Math.max(0, Math.min(left, right), Math.min(top, bottom));
      const leave = Math.min(1, Math.max(left, right), Math.max(top, bottom));
      if (enter <= leave) {
        if (!isDown) pen.moveTo(from.x + enter * dx, from.y + enter * dy);
        pen.lineTo(from.x + leave * dx, from.y + leave * dy);
      }
      isDown = enter <= leave && leave === 1;
      from = to;
    }
  };
}

/** @type {(pen: CanvasRenderingContext2D, color: string, width: number, build: () => void) => void} */
export function stroke(pen, color, width, build) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineJoin: 'bevel' });
  pen.beginPath();
  build();
  pen.stroke();
}

/** @type {(pen: CanvasRenderingContext2D, at: Vec2, radius: number) => void} */
export function circle(pen, { x, y }, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}
