// What the server says of lines: where they meet, their loose ends, and their pieces.

import { messagesOf } from '../calls.js';

/** @import { Lines, Pieces } from './geojson.js' */

/** @typedef {{kind: Kind, a: number, b: number, x: number, y: number, gap?: number}} Contact */
/** @typedef {keyof typeof KINDS} Kind */

/** A JOIN is listed only at an inner vertex, and a NEAR only for a loose end. */
export const KINDS = {
  CONTACT_CROSS: { name: 'Cross', color: '#ff7a70' },
  CONTACT_TOUCH: { name: 'Touch', color: '#ffd666' },
  CONTACT_OVERLAP: { name: 'Overlap', color: '#c792ff' },
  CONTACT_JOIN: { name: 'Join at an inner vertex', color: '#5fd39a' },
  CONTACT_NEAR: { name: 'Loose end', color: '#56c2e0' },
};

/** More marks than this would tell nothing, and fill the tab's memory. */
export const MOST_CONTACTS = 300_000;
const NUMBERS_IN_PART = 200_000;

/**
 * An array in parts that each fit in a message.
 * @type {<Part>(numbers: unknown[], partOf: (slice: unknown[]) => Part) => Part[]}
 */
const inParts = (numbers, partOf) =>
  Array.from({ length: Math.ceil(numbers.length / NUMBERS_IN_PART) }, (_, i) =>
    partOf(numbers.slice(i * NUMBERS_IN_PART, (i + 1) * NUMBERS_IN_PART)),
  );

/** @type {(source: Lines, field: string) => object[]} */
const partsOf = ({ coords, lines }, field) => [
  ...inParts(coords, (slice) => ({ [field]: { coords: slice } })),
  ...inParts(
    lines.map(({ size }) => size),
    (slice) => ({ [field]: { polylineSizes: slice } }),
  ),
];

/** @type {(method: string, options: object, parts: object[], signal: AbortSignal) => AsyncGenerator<any>} */
const streamOf = (method, options, [first, ...rest], signal) =>
  messagesOf(
    `QueryService/${method}`,
    [{ ...options, ...first }, ...rest].map((part) => ({ part })),
    signal,
  );

/** @type {(source: Lines, options: object, signal: AbortSignal) => Promise<Contact[]>} */
async function intersect(source, options, signal) {
  const columns = ['CONTACTS', 'POINTS', 'GAPS'].map((name) => `INTERSECTION_COLUMN_${name}`);
  /** @type {Contact[]} */
  const found = [];
  for await (const answer of streamOf(
    'StreamIntersections',
    { ...options, columns },
    partsOf(source, 'a'),
    signal,
  )) {
    const { a = [], b, contacts, points, gaps = [] } = answer;
    for (let i = 0; i < a.length; i++) {
      if (found.length === MOST_CONTACTS) return found;
      found.push({
        kind: contacts[i],
        a: a[i],
        b: b[i],
        x: points[2 * i],
        y: points[2 * i + 1],
        gap: gaps[i],
      });
    }
  }
  return found;
}

/**
 * Those that `hitscan segments --check` fails on.
 * @type {(source: Lines, signal: AbortSignal) => Promise<Contact[]>}
 */
export const findFaults = (source, signal) =>
  intersect(
    source,
    { contacts: ['CONTACT_CROSS', 'CONTACT_TOUCH', 'CONTACT_OVERLAP'], interiorJoins: true },
    signal,
  );

/** @type {(source: Lines, signal: AbortSignal) => Promise<Contact[]>} */
export const findLooseEnds = (source, signal) => intersect(source, { looseEnds: true }, signal);

/** @type {(source: Lines, maxGap: number, signal: AbortSignal) => Promise<Pieces>} */
export async function split(source, maxGap, signal) {
  const heights = source.heights.some(Number.isFinite)
    ? source.heights.map((z) => (Number.isNaN(z) ? 'NaN' : z))
    : [];
  const parts = [...partsOf(source, 'lines'), ...inParts(heights, (slice) => ({ heights: slice }))];
  /** @type {any[]} */
  const answers = [];
  for await (const { part } of streamOf('StreamPieces', { maxGap }, parts, signal))
    answers.push({ ...part, ...part?.pieces });
  const column = (/** @type {string} */ name) => answers.flatMap((answer) => answer[name] ?? []);
  return {
    coords: column('coords'),
    polylineSizes: column('polylineSizes'),
    sourceCounts: column('sourceCounts'),
    sources: column('sources'),
    heights: column('heights'),
    nodes: column('nodes'),
    collapsed: column('collapsed'),
  };
}
