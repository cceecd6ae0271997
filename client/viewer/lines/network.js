// The lines of a file, with their contacts and loose ends.

import { causeOf } from '../calls.js';
import { button, byId, checkbox, element, say, styled, table } from '../dom.js';
import { checkLink } from '../link.js';
import { counted, rounded } from '../numbers.js';
import { findFaults, findLooseEnds, KINDS, MOST_CONTACTS, split } from './contacts.js';
import { lineOf, textOf, writePieces } from './geojson.js';
import { circle, stroke } from './map.js';

/** @import { Vec2 } from '../messages.js' */
/** @import { Contact, Kind } from './contacts.js' */
/** @import { Line, Lines } from './geojson.js' */
/** @import { PlaneMap } from './map.js' */

/** In CSS pixels. Of the marks of one kind in a cell, only one is drawn. */
const [MARK_RADIUS, CELL] = [3, 3];
const LINE_COLORS = ['#ffb84d', '#ffffff'];

/** @param {number[]} coords */
function extentOf(coords) {
  const extent = [Infinity, Infinity, -Infinity, -Infinity];
  coords.forEach((value, i) => {
    extent[i % 2] = Math.min(extent[i % 2], value);
    extent[2 + (i % 2)] = Math.max(extent[2 + (i % 2)], value);
  });
  return extent;
}

/** @type {(title: string, line: Line) => HTMLElement[]} */
function describeLine(title, { number, id, properties }) {
  const entries = [...(id === undefined ? [] : [['Id', id]]), ...Object.entries(properties)];
  return [
    element('h3', `${title}: feature ${number}`),
    table(entries.map((entry) => entry.map(textOf))),
  ];
}

export class Network {
  extent;
  /** @type {Contact[]} */
  #found = [];
  /** Those within the gap, by kind. @type {Map<Kind, Contact[]>} */
  #kinds = new Map();
  /** @type {Set<Kind>} */
  #hidden = new Set();
  /** @type {Contact | undefined} */
  #chosen;
  #closing = new AbortController();
  #gap = byId('loose-gap', HTMLInputElement);
  #map;
  #name;
  #source;

  /**
   * @param {PlaneMap} map
   * @param {string} name
   * @param {Lines} source
   */
  constructor(map, name, source) {
    this.#map = map;
    this.#name = name;
    this.#source = source;
    this.extent = extentOf(source.coords);
    this.#gap.value = '';
    byId('close-gaps', HTMLInputElement).checked = false;
    this.#gap.oninput = () => this.#sort();
    byId('download').onclick = () => this.#download();
    byId('network').hidden = false;
    byId('kinds').replaceChildren();
    byId('file-counts').textContent = `${name} · ${this.#counts()}`;
    this.choose(undefined);
    this.refresh();
  }

  close() {
    this.#closing.abort();
    byId('network').hidden = true;
    byId('file-counts').textContent = '';
  }

  /** @param {CanvasRenderingContext2D} pen */
  paint(pen) {
    const map = this.#map;
    const { coords, lines } = this.#source;
    // One long path takes far longer to rasterize than many short ones.
    for (const { start, size } of lines)
      stroke(pen, '#7c889e', 1, () => map.trace(pen, coords, start, size));
    this.#chosenLines().forEach(({ start, size }, i) =>
      stroke(pen, LINE_COLORS[i], 2.5, () => map.trace(pen, coords, start, size)),
    );
    for (const [kind, contacts] of this.#shown().reverse()) {
      const cells = new Set();
      pen.fillStyle = KINDS[kind].color;
      for (const contact of contacts) {
        const at = map.toCanvas(contact);
        const cell = Math.floor(at.x / CELL) * map.height + Math.floor(at.y / CELL);
        if (at.x < 0 || at.y < 0 || at.x > map.width || at.y > map.height || cells.has(cell))
          continue;
        cells.add(cell);
        pen.beginPath();
        circle(pen, at, MARK_RADIUS);
        pen.fill();
      }
    }
    const chosen = this.#chosen;
    if (chosen)
      stroke(pen, KINDS[chosen.kind].color, 2.5, () => circle(pen, map.toCanvas(chosen), 10));
  }

  /** @type {(at: Vec2, reach: number) => void} */
  click = (at, reach) => {
    let nearest;
    for (const contact of this.#shown().flatMap(([, contacts]) => contacts)) {
      const { x, y } = this.#map.toCanvas(contact);
      const distance = Math.hypot(x - at.x, y - at.y);
      if (distance < reach) [nearest, reach] = [contact, distance];
    }
    this.choose(nearest);
  };

  /** @param {Contact | undefined} contact */
  choose(contact) {
    this.#chosen = contact;
    this.#map.redraw();
    byId('lines-panel').scrollTop = 0;
    if (!contact) {
      const hint = `${this.#counts()}. Choose a mark to see its lines.`;
      return byId('contact').replaceChildren(
        element('h3', 'File'),
        element('h2', this.#name),
        element('p', hint),
      );
    }
    const { kind, x, y, gap } = contact;
    const [a, b] = this.#chosenLines();
    byId('contact').replaceChildren(
      element('h3', 'Contact'),
      styled(
        'row',
        element(
          'div',
          element('h2', KINDS[kind].name),
          button('Next', () => this.#visitNext(kind), { className: 'action', id: 'next' }),
        ),
      ),
      table([['Point', `${x}, ${y}`], ...(gap ? [['Gap', rounded(gap), String(gap)]] : [])]),
      ...describeLine('Amber line', a),
      ...describeLine(gap ? 'Nearest, white line' : 'White line', b),
    );
  }

  #counts() {
    return `${counted(this.#source.lines.length, 'line')}, ${counted(this.#source.segmentCount, 'segment')}`;
  }

  #chosenLines() {
    return this.#chosen
      ? [this.#chosen.a, this.#chosen.b].map((segment) => lineOf(this.#source.lines, segment))
      : [];
  }

  #shown() {
    return [...this.#kinds].filter(([kind]) => !this.#hidden.has(kind));
  }

  /** @type {(doing: string, work: (signal: AbortSignal) => Promise<string>) => Promise<void>} */
  #report = async (doing, work) => {
    const { signal } = this.#closing;
    say('map-problem', '');
    say('network-note', doing);
    try {
      say('network-note', await work(signal));
    } catch (error) {
      if (signal.aborted) return;
      say('network-note', '');
      say('map-problem', causeOf(error));
      checkLink();
    }
  };

  refresh() {
    return this.#report('Checking…', async (signal) => {
      const lists = await Promise.all([
        findFaults(this.#source, signal),
        findLooseEnds(this.#source, signal),
      ]);
      this.#found = lists.flat();
      this.#sort();
      const { leftOut } = this.#source;
      return [
        lists.some(({ length }) => length === MOST_CONTACTS)
          ? `Only the first ${counted(MOST_CONTACTS, 'mark')} are shown; hitscan segments lists all.`
          : '',
        leftOut > 0 ? `Left out ${counted(leftOut, 'shape')} without a line.` : '',
      ]
        .join(' ')
        .trim();
    });
  }

  #sort() {
    const widest = this.#gap.valueAsNumber > 0 ? this.#gap.valueAsNumber : Infinity;
    byId('close-gaps', HTMLInputElement).disabled = widest === Infinity;
    const kinds = /** @type {Kind[]} */ (Object.keys(KINDS));
    this.#kinds = new Map(
      kinds.map((kind) => [
        kind,
        this.#found.filter((each) => each.kind === kind && (each.gap ?? 0) <= widest),
      ]),
    );
    byId('kinds').replaceChildren(
      ...Array.from(this.#kinds, ([kind, contacts]) => this.#rowOf(kind, contacts)),
    );
    this.#map.redraw();
  }

  /** @type {(kind: Kind, contacts: Contact[]) => HTMLElement} */
  #rowOf = (kind, contacts) => {
    const { name, color } = KINDS[kind];
    const shown = checkbox(!this.#hidden.has(kind), (isShown) => {
      this.#hidden[isShown ? 'delete' : 'add'](kind);
      this.#map.redraw();
    });
    const swatch = element('i');
    swatch.style.background = color;
    const next = button('Next', () => this.#visitNext(kind), {
      className: 'action',
      ariaLabel: `Next: ${name}`,
      disabled: contacts.length === 0,
    });
    return styled(
      'row',
      element(
        'li',
        element('label', shown, swatch, name),
        element('small', contacts.length.toLocaleString('en')),
        next,
      ),
    );
  };

  /** @param {Kind} kind */
  #visitNext(kind) {
    const contacts = this.#kinds.get(kind) ?? [];
    const contact =
      contacts[(contacts.findIndex((each) => each === this.#chosen) + 1) % contacts.length];
    if (!contact) return;
    this.choose(contact);
    this.#map.moveTo(contact, this.#scaleFor(contact));
    byId('next').focus({ preventScroll: true });
  }

  /**
   * Close enough to see a gap, or else the segment.
   * @param {Contact} contact
   */
  #scaleFor({ a, gap }) {
    const { coords, lines } = this.#source;
    const line = lineOf(lines, a);
    const i = 2 * (line.start + a - line.firstSegment);
    const length = Math.hypot(coords[i + 2] - coords[i], coords[i + 3] - coords[i + 1]);
    const size = gap ? Math.max(2 * gap, length / 1000) : length;
    return size > 0
      ? Math.min(this.#map.width, this.#map.height) / (4 * size)
      : this.#map.place.scale;
  }

  #download() {
    const closing = byId('close-gaps', HTMLInputElement);
    return this.#report('Splitting…', async (signal) => {
      const pieces = await split(
        this.#source,
        closing.checked && !closing.disabled ? this.#gap.valueAsNumber : 0,
        signal,
      );
      const href = URL.createObjectURL(writePieces(this.#source, pieces));
      const download = `${this.#name.replace(/\.[^.]*$/, '')}-split.geojson`;
      Object.assign(element('a'), { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      const lost = pieces.collapsed.length;
      const notice = lost > 0 ? ` Left out ${counted(lost, 'line')} without length.` : '';
      return `Split into ${counted(pieces.polylineSizes.length, 'piece')}.${notice}`;
    });
  }
}
