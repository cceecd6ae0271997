// The side panel's account of a pick, a lasso or a measurement.

import { byId, element, styled, table } from './dom.js';
import { counted, numbersRow, rounded } from './numbers.js';
import { length, minus, vectorOf } from './vector.js';

/** @import { Hit } from './messages.js' */
/** @import { Answer } from './queries.js' */
/** @import { Tool } from './tools.js' */

const MOST_LISTED = 1000;
const SNAP_NAMES = { SNAP_UNSPECIFIED: '', SNAP_VERTEX: 'vertex', SNAP_EDGE: 'edge' };
const HINTS = {
  pick: 'Choose an object to see the hit and its metadata.',
  lasso: 'Draw around the objects to select.',
  measure: 'Choose two points. Each snaps to a corner or a sharp edge nearby.',
};
const NOTICES = {
  waiting: 'Waiting for the server…',
  missed: 'There is nothing there to measure to. Aim at an object, or nearer its edge.',
  stale: 'The scene has changed at an end since this was measured. Measure again.',
};
/** @typedef {keyof typeof NOTICES} Notice */

/**
 * What a hit has snapped to. Empty if nothing.
 * @param {Hit | undefined} hit
 */
export const snapName = (hit) => SNAP_NAMES[hit?.snappedTo ?? 'SNAP_UNSPECIFIED'];

/** @param {Hit} hit */
const positionRow = (hit) => numbersRow('Position', vectorOf(hit.position), hit.distance);

/** @param {Hit | undefined} hit */
function describeHit(hit) {
  if (!hit) return [element('h3', 'Pick'), element('h2', 'No hit')];
  const rows = [numbersRow('Distance', [hit.distance ?? 0]), positionRow(hit)];
  if (hit.normal) {
    rows.push(numbersRow('Normal', vectorOf(hit.normal), 1), [
      'Side',
      hit.onCap ? 'cut' : hit.frontFace ? 'front' : 'back',
    ]);
  }
  if (hit.face !== undefined) {
    const vertices = hit.vertices ?? [];
    rows.push(
      [['Point', 'Line'][vertices.length - 1] ?? 'Face', String(hit.face)],
      ['Vertices', vertices.join(', ')],
    );
    rows.push(numbersRow('u, v', [hit.u ?? 0, hit.v ?? 0], 1));
  }
  if (hit.textureUv)
    rows.push(numbersRow('Texture', [hit.textureUv.x ?? 0, hit.textureUv.y ?? 0], 1));
  const metadata = Object.entries(hit.metadata ?? {}).sort(([a], [b]) => a.localeCompare(b));
  return [
    element('h3', 'Pick'),
    element('h2', hit.objectId),
    table(rows),
    ...(metadata.length > 0 ? [element('h3', 'Metadata'), table(metadata)] : []),
  ];
}

/** @param {string[]} ids */
function describeArea(ids) {
  const more = ids.length - MOST_LISTED;
  return [
    element('h3', 'Lasso'),
    element('h2', counted(ids.length, 'object')),
    element('ul', ...ids.slice(0, MOST_LISTED).map((id) => element('li', id))),
    ...(more > 0 ? [element('p', `The command below lists the other ${more}.`)] : []),
  ];
}

/** @type {(ends: Hit[], isStale: boolean) => HTMLElement[]} */
function describeMeasurement(ends, isStale) {
  const parts = [element('h3', 'Measure')];
  if (ends.length === 2) {
    const span = minus(vectorOf(ends[1].position), vectorOf(ends[0].position));
    const heading = styled(isStale ? 'stale' : '', element('h2', rounded(length(span))));
    heading.title = String(length(span));
    parts.push(heading, table([numbersRow('Δx, Δy, Δz', span, length(span))]));
  } else {
    parts.push(element('p', 'Choose the second point.'));
  }
  ends.forEach((hit, i) => {
    parts.push(
      element('h3', ['From', 'To'][i]),
      table([['Object', hit.objectId], ['Snap', snapName(hit) || 'none'], positionRow(hit)]),
    );
  });
  return parts;
}

/** @type {(tool: Tool, answers: Answer[], notice?: Notice) => HTMLElement[]} */
function describe(tool, answers, notice) {
  if (answers.length === 0) return [element('h3', tool), element('p', HINTS[tool])];
  if (tool === 'pick') return describeHit(answers[0].hit);
  if (tool === 'lasso') return describeArea(answers[0].ids);
  return describeMeasurement(
    answers.flatMap(({ hit }) => hit ?? []),
    notice === 'stale',
  );
}

/** @type {(tool: Tool, answers: Answer[], notice?: Notice) => void} */
export function showAnswers(tool, answers, notice) {
  const [heading, ...rest] = describe(tool, answers, notice);
  const warning = notice ? [styled('notice', element('p', NOTICES[notice]))] : [];
  byId('answer').replaceChildren(heading, ...warning, ...(notice === 'waiting' ? [] : rest));
}
