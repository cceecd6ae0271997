// The list of clashes, and flying to each.

import { causeOf, messagesOf } from './calls.js';
import { appendSome, button, byId, element, say } from './dom.js';
import { pointMark } from './marks.js';
import { counted, rounded } from './numbers.js';
import { boundsOf } from './queries.js';
import { joined, sphereAround, vectorOf } from './vector.js';

/** @import { Box, Clash, Filter, SceneInfo } from './messages.js' */
/** @import { View } from './view.js' */

/** @type {Record<string, string | undefined>} */
const VERBS = {
  CLASH_KIND_CLASH: 'passes into',
  CLASH_KIND_INSIDE: 'lies inside',
  CLASH_KIND_CONTAINS: 'holds',
};

/**
 * A cube about a clash's point, with room for the overlap of the two boxes and some of the smaller.
 * @type {(clash: Clash, boxes: Box[]) => Box}
 */
function surroundingsOf({ pointA }, [a, b]) {
  const [first, second, shared] = [a, b, joined(a, b, true)].map((box) => sphereAround(box).radius);
  const reach = Math.max(1.5 * shared, Math.min(first, second) / 2);
  const [x, y, z] = vectorOf(pointA);
  return {
    min: { x: x - reach, y: y - reach, z: z - reach },
    max: { x: x + reach, y: y + reach, z: z + reach },
  };
}

export class Clashes {
  /** @type {Clash | undefined} */
  #chosen;
  /** @type {SceneInfo | undefined} */
  #scene;
  /** What the list came from. @type {{scene: string, tolerance: number, revision: string} | undefined} */
  #search;
  #running = new AbortController();
  #onChange;
  #flyTo;

  /**
   * @param {() => Filter} among What is searched.
   * @param {() => void} onChange
   * @param {(box: Box) => void} flyTo
   */
  constructor(among, onChange, flyTo) {
    this.#onChange = onChange;
    this.#flyTo = flyTo;
    byId('pair-alone').onchange = onChange;
    byId('clash-form').onsubmit = (event) => {
      event.preventDefault();
      this.#find(among());
    };
  }

  get pair() {
    return this.#chosen ? [this.#chosen.a, this.#chosen.b] : [];
  }

  /** @returns {Filter} */
  get filter() {
    return this.#chosen && byId('pair-alone', HTMLInputElement).checked
      ? { only: { ids: this.pair } }
      : {};
  }

  /** @param {View | undefined} view */
  marksIn(view) {
    return view && this.#chosen ? pointMark(view, this.#chosen.pointA, 'clash') : [];
  }

  /** @param {SceneInfo | undefined} scene */
  setScene(scene) {
    if (scene?.name !== this.#scene?.name)
      this.#clear('Lists the objects that pass into each other.');
    this.#scene = scene;
    if (this.#search && scene && BigInt(scene.revision) > BigInt(this.#search.revision)) {
      say('clash-note', 'The scene has changed since this list was made.');
    }
  }

  /** Shows the whole scene again. */
  release() {
    if (this.#chosen) this.#choose(undefined);
  }

  /** @param {string} note */
  #clear(note) {
    this.#running.abort();
    this.#running = new AbortController();
    this.#chosen = this.#search = undefined;
    byId('clashes').replaceChildren();
    byId('clash-options').hidden = true;
    say('clash-note', note);
  }

  /** @param {Filter} filter */
  async #find(filter) {
    if (!this.#scene) return;
    this.release();
    this.#clear('Searching…');
    const { signal } = this.#running;
    const request = {
      scene: this.#scene.name,
      tolerance: byId('clash-tolerance', HTMLInputElement).valueAsNumber,
    };
    /** @type {Clash[][]} */
    const parts = [];
    try {
      // A depth takes long to find, so only a chosen pair gets one.
      const asked = { ...request, filter, detail: 'CLASH_DETAIL_POINTS' };
      for await (const { clashes = [], revision } of messagesOf(
        'QueryService/FindClashes',
        [asked],
        signal,
      )) {
        parts.push(clashes);
        this.#search = { ...request, revision };
      }
    } catch (error) {
      if (!signal.aborted) this.#clear(causeOf(error));
      return;
    }
    const pairs = parts.flat();
    const clashes = pairs.filter(({ kind }) => VERBS[kind]);
    const count =
      clashes.length === 1 ? '1 clash' : `${clashes.length.toLocaleString('en')} clashes`;
    say(
      'clash-note',
      `${count}. Left out: ${counted(pairs.length - clashes.length, 'pair')} in mere contact.`,
    );
    byId('clash-options').hidden = clashes.length === 0;
    appendSome(byId('clashes'), clashes, (clash) => {
      const row = button(clash.a, () =>
        this.#choose(clash === this.#chosen ? undefined : clash, row),
      );
      row.append(element('small', `${VERBS[clash.kind]} ${clash.b}`));
      return element('li', row);
    });
  }

  /** @type {(clash: Clash | undefined, row?: HTMLElement) => Promise<void>} */
  #choose = async (clash, row) => {
    this.#chosen = clash;
    byId('clashes').querySelector('[aria-pressed]')?.removeAttribute('aria-pressed');
    this.#onChange();
    if (!clash || !row || !this.#search) return;
    row.ariaPressed = 'true';
    const { scene, tolerance } = this.#search;
    const { signal } = this.#running;
    try {
      const boxes = await boundsOf(scene, { only: { ids: this.pair } });
      if (clash === this.#chosen && boxes.length === 2) this.#flyTo(surroundingsOf(clash, boxes));
      if (row.childElementCount > 1) return;
      const request = { scene, tolerance, a: { ids: [clash.a] }, b: { ids: [clash.b] } };
      for await (const { clashes } of messagesOf('QueryService/FindClashes', [request], signal)) {
        const depth = clashes?.[0]?.depth;
        if (depth && row.childElementCount === 1)
          row.append(element('small', `${rounded(depth, 1000 * depth)} deep`));
      }
    } catch (error) {
      if (!signal.aborted) say('clash-note', causeOf(error));
    }
  };
}
