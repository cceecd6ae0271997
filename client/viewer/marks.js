// What is drawn over the picture: hits, the lasso, a measurement, and the name by the cursor.

import { snapName } from './answer_panel.js';
import { byId, say } from './dom.js';
import { rounded } from './numbers.js';
import { along, length, minus, vectorOf } from './vector.js';
import { pixelSize, project } from './view.js';

/** @import { Hit, Vec2, Vec3 } from './messages.js' */
/** @import { Vector } from './vector.js' */
/** @import { View } from './view.js' */

/** In CSS pixels. */
const [NORMAL_LENGTH, TOOLTIP_GAP] = [44, 14];

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
function shape(tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/** @type {(from: Vec2, to: Vec2, kind: string) => Element} */
const line = (from, to, kind) =>
  shape('line', { class: kind, x1: from.x, y1: from.y, x2: to.x, y2: to.y });

const RADII = { point: 4, snap: 7, clash: 12 };

/** @type {(view: View, position: Vec3 | undefined, kind: keyof typeof RADII) => Element[]} */
export function pointMark(view, position, kind) {
  const at = project(view, vectorOf(position));
  return at ? [shape('circle', { class: kind, cx: at.x, cy: at.y, r: RADII[kind] })] : [];
}

/** @type {(view: View, corners: Vector[]) => Element[]} */
export const planeMark = (view, corners) =>
  corners.flatMap((corner, i) => {
    const [from, to] = [project(view, corner), project(view, corners[(i + 1) % corners.length])];
    return from && to ? line(from, to, 'plane') : [];
  });

/** @type {(view: View, hit: Hit) => Element[]} */
export function normalMark(view, hit) {
  const position = vectorOf(hit.position);
  const foot = project(view, position);
  if (!foot || !hit.normal) return [];
  const size = NORMAL_LENGTH * pixelSize(view, foot.depth);
  const tip = project(view, along(position, vectorOf(hit.normal), size));
  return tip ? [line(foot, tip, 'normal')] : [];
}

/** @type {(view: View, first: Hit, second: Hit, isStale: boolean) => Element[]} */
export function spanMark(view, first, second, isStale) {
  const [start, end] = [vectorOf(first.position), vectorOf(second.position)];
  const [from, to] = [project(view, start), project(view, end)];
  if (!from || !to) return [];
  if (isStale) return [line(from, to, 'stale')];
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 - 10 };
  return [line(from, to, 'span'), shape('text', middle, rounded(length(minus(end, start))))];
}

/** @type {(path: Vec2[]) => Element[]} */
export const lassoMark = (path) => [
  shape('polygon', { class: 'lasso', points: path.map(({ x, y }) => `${x},${y}`).join(' ') }),
];

/** @type {(hit: Hit | undefined, at: Vec2 | undefined) => void} */
export function showTooltip(hit, at) {
  const snap = snapName(hit) ? ` · ${snapName(hit)}` : '';
  say('tooltip', hit && at && hit.objectId + snap);
  if (!hit || !at) return;
  const [tooltip, stage] = [byId('tooltip'), byId('stage')];
  const x = Math.min(at.x + TOOLTIP_GAP, stage.clientWidth - tooltip.offsetWidth);
  const y = Math.min(at.y + TOOLTIP_GAP, stage.clientHeight - tooltip.offsetHeight);
  tooltip.style.translate = `${x}px ${y}px`;
}
