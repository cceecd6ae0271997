// Requests as shell commands. They never hold the key, but read it from HITSCAN_API_KEY.

import { grpcAddress } from './calls.js';
import { urlOf } from './connect.js';
import { vectorOf } from './vector.js';
import { FOV_DEGREES, lineOfSight, upOf } from './view.js';

/** @import { Filter } from './messages.js' */
/** @import { Query } from './queries.js' */

/** Characters that a terminal acts on or does not show. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const NEXT_LINE = ' \\\n  ';

/** The flags with which `hitscan` reaches this server. */
let connection = '';

export async function learnAddress() {
  const address = (await grpcAddress()).replace(/^(0\.0\.0\.0|\[::\])(?=:)/, location.hostname);
  connection = `--server ${quoted(address)}${location.protocol === 'https:' ? ' --tls' : ''}`;
}

/** @type {(value: number, digits: number) => string} */
const hex = (value, digits) => value.toString(16).padStart(digits, '0');

/**
 * One word of a shell. Unseen characters are spelled as `$'\xNN'`, which Bash and Zsh read.
 * @param {string} text
 */
function quoted(text) {
  if (/^[\w./:-]+$/.test(text)) return text;
  const spelled = text.replaceAll("'", "'\\''").replace(UNSEEN, (character) => {
    const bytes = [...new TextEncoder().encode(character)].map((byte) => `\\x${hex(byte, 2)}`);
    return `'$'${bytes.join('')}''`;
  });
  return `'${spelled}'`;
}

/**
 * @param {string} method
 * @param {object} request
 * @param {boolean} needsKey
 */
export function curlCommand(method, request, needsKey) {
  const json = JSON.stringify(request).replace(UNSEEN, (character) =>
    character.replace(/./gs, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
  );
  return [
    `curl ${quoted(urlOf(method))}`,
    "-H 'content-type: application/json'",
    ...(needsKey ? ['-H "authorization: Bearer $HITSCAN_API_KEY"'] : []),
    `-d ${quoted(json)}`,
  ].join(NEXT_LINE);
}

/** @type {(name: string, value: string) => string} */
const flag = (name, value) => `--${name}${value.startsWith('-') ? '=' : ' '}${quoted(value)}`;

/**
 * The `hitscan` program, set to this server and a scene.
 * @type {(scene: string | undefined, lines: string[]) => string}
 */
export function hitscanWith(scene, lines) {
  const command = [
    `hitscan ${connection}`,
    ...(scene ? [flag('scene', scene)] : []),
    ...lines,
  ].join(NEXT_LINE);
  // A shell would drop the rest of a name after a zero byte, and so name something else.
  return command.includes("'$'\\x00")
    ? '# No command line can hold these names. Use curl.'
    : command;
}

/** @param {Filter} filter */
const filterFlags = ({ only, skip, clipPlanes = [] }) => [
  ...(only?.ids ?? []).map((id) => flag('only', id)),
  ...(only?.groups ?? []).map((group) => flag('only-group', group)),
  ...(skip?.groups ?? []).map((group) => flag('skip-group', group)),
  ...clipPlanes.map(({ normal, offset }) => `--clip-plane=${vectorOf(normal)},${offset} --cap`),
];

/** @param {Query} query */
export function hitscanCommand({ method, request, view }) {
  const { eye, target } = lineOfSight(view);
  const lines = [];
  if (method === 'PickRay') {
    const { x, y, radius, snapping } = request;
    lines.push(`pick ${x} ${y}`);
    if (radius) lines.push(`--radius ${radius}`);
    if (snapping) {
      const kinds = snapping.kinds.map((kind) => kind.replace('SNAP_', '').toLowerCase());
      lines.push(
        `--snap ${kinds} --snap-radius ${snapping.radius} --crease-angle ${snapping.creaseAngle}`,
      );
    }
  } else {
    lines.push(`select ${request.outline.map(({ x, y }) => `${x},${y}`).join(' ')}`);
    if (request.visibleOnly) lines.push('--visible-only');
    if (request.fullyInside) lines.push('--fully-inside');
  }
  const camera = view.orthographic
    ? [`--camera <(echo ${quoted(JSON.stringify(request.camera))})`]
    : [
        `--size ${view.width}x${view.height} --fov ${FOV_DEGREES} --up ${upOf(view)}`,
        `--eye ${eye}`,
        `--target ${target}`,
      ];
  return hitscanWith(request.scene, [...lines, ...filterFlags(view.filter), ...camera]);
}
