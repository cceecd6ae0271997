// Two segments whose ends can be dragged, with their contact.

import { call, causeOf, oneAtATime } from '../calls.js';
import { byId, element, say, styled, table } from '../dom.js';
import { watchHandle } from '../gestures.js';
import { checkLink } from '../link.js';
import { KINDS } from './contacts.js';
import { circle, stroke } from './map.js';

/** @import { PlaneMap } from './map.js' */

const COLORS = ['#4f97f5', '#e884b4'];
/** An end that is dragged to within so many pixels of a whole point snaps to it. */
const SNAP = 9;
/** @type {Record<string, string[]>} */
const MEANINGS = {
  CONTACT_DISJOINT: ['Disjoint', 'They share nothing.'],
  CONTACT_CROSS: ['Cross', 'They share one point, inside both.'],
  CONTACT_TOUCH: ['Touch', 'An end of one lies inside the other.'],
  CONTACT_JOIN: ['Join', 'They share an end.'],
  CONTACT_OVERLAP: ['Overlap', 'They share a stretch.'],
};

export class Pair {
  extent = [-0.5, -0.5, 6.5, 5.5];
  #coords = [1, 1, 5, 4, 1, 4, 5, 0];
  /** The server's Intersection. @type {any} */
  #met;
  #handles;
  #map;

  /** @param {PlaneMap} map */
  constructor(map) {
    this.#map = map;
    this.#handles = [0, 1, 2, 3].map((end) => {
      const handle = styled('handle', element('button'));
      handle.ariaLabel = `${end % 2 ? 'End' : 'Start'} of ${'AB'[end >> 1]}`;
      handle.style.setProperty('--tint', COLORS[end >> 1]);
      watchHandle(handle, () => this.#beginDrag(end));
      return handle;
    });
    byId('ends').replaceChildren(...this.#handles);
    this.refresh();
  }

  close() {
    this.#handles = [];
    byId('ends').replaceChildren();
  }

  /** @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    const map = this.#map;
    const [low, high] = [map.toPlane({ x: 0, y: map.height }), map.toPlane({ x: map.width, y: 0 })];
    stroke(pen, '#232a37', 1, () => {
      if (map.place.scale < 2 * SNAP) return;
      for (let x = Math.ceil(low.x); x < high.x; x++) map.trace(pen, [x, low.y, x, high.y], 0, 2);
      for (let y = Math.ceil(low.y); y < high.y; y++) map.trace(pen, [low.x, y, high.x, y], 0, 2);
    });
    COLORS.forEach((color, i) =>
      stroke(pen, color, 3, () => map.trace(pen, this.#coords, 2 * i, 2)),
    );
    this.#handles.forEach((handle, end) => {
      const { x, y } = this.#drawnAt(end);
      handle.style.translate = `${x}px ${y}px`;
    });
    const { contact = 'CONTACT_DISJOINT', x = 0, y = 0, endX = 0, endY = 0 } = this.#met ?? {};
    if (contact === 'CONTACT_OVERLAP')
      stroke(pen, KINDS.CONTACT_OVERLAP.color, 7, () => map.trace(pen, [x, y, endX, endY], 0, 2));
    else if (contact !== 'CONTACT_DISJOINT')
      stroke(pen, '#ffb84d', 2.5, () => circle(pen, map.toCanvas({ x, y }), 13));
  }

  /** @param {number} end */
  #drawnAt(end) {
    return this.#map.toCanvas({ x: this.#coords[2 * end], y: this.#coords[2 * end + 1] });
  }

  /** @param {number} end */
  #beginDrag(end) {
    const start = this.#drawnAt(end);
    return (/** @type {number} */ dx, /** @type {number} */ dy) => {
      const { scale } = this.#map.place;
      const { x, y } = this.#map.toPlane({ x: start.x + dx, y: start.y + dy });
      const snaps = Math.hypot(x - Math.round(x), y - Math.round(y)) * scale < SNAP;
      const steps = snaps ? 1 : 10 ** Math.ceil(Math.log10(scale));
      this.#coords.splice(
        2 * end,
        2,
        Math.round(x * steps) / steps + 0,
        Math.round(y * steps) / steps + 0,
      );
      this.#map.redraw();
      this.refresh();
    };
  }

  refresh = oneAtATime(async () => {
    const [a, b] = [this.#coords.slice(0, 4), this.#coords.slice(4)];
    let problem;
    try {
      const request = { a: { coords: a }, b: { coords: b }, pairwise: true };
      [this.#met] = (await call('QueryService/IntersectSegments', request)).intersections;
    } catch (error) {
      [this.#met, problem] = [undefined, causeOf(error)];
      checkLink();
    }
    if (this.#handles.length === 0) return;
    say('map-problem', problem);
    this.#map.redraw();
    this.#describe(a, b);
  });

  /** @type {(a: number[], b: number[]) => void} */
  #describe = (a, b) => {
    const { contact, x = 0, y = 0, endX = 0, endY = 0, tA = 0, tB = 0 } = this.#met ?? {};
    const [name, meaning] = MEANINGS[contact] ?? ['No answer', ''];
    const spanOf = (/** @type {number[]} */ ends) =>
      `${ends[0]}, ${ends[1]} to ${ends[2]}, ${ends[3]}`;
    const rows = [
      ['A', spanOf(a)],
      ['B', spanOf(b)],
    ];
    if (name === 'Overlap') rows.unshift(['Stretch', spanOf([x, y, endX, endY])]);
    else if (contact && name !== 'Disjoint')
      rows.unshift(['Point', `${x}, ${y}`], ['Along A, B', `${tA}, ${tB}`]);
    byId('contact').replaceChildren(
      element('h3', 'Two segments'),
      element('h2', name),
      element('p', meaning),
      table(rows),
      element('h3', 'Try'),
      element(
        'p',
        'Drag the ends, which snap to the grid. Or drop in a GeoJSON file, to check its lines.',
      ),
    );
  };
}
