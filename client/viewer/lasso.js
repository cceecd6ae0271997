// The outline of all that a path surrounds. PickArea goes by the even-odd rule, and so would leave out
// what the path circles twice.

import { call } from './calls.js';

/** @import { Vec2 } from './messages.js' */

/** Far below the server's limit, so that the request still makes a command line. */
const MOST_CORNERS = 200;

/** @typedef {Vec2 & {neighbours: Node[]}} Node */

/** @param {Vec2[]} path */
export async function outlineAround(path) {
  const stride = Math.ceil(path.length / MOST_CORNERS);
  const corners = path.filter((_, i) => i % stride === 0);
  const coords = [...corners, corners[0]].flatMap(({ x, y }) => [x, y]);
  const request = { lines: { coords, polylineSizes: [coords.length / 2] }, gridSize: 0.125 };
  const { pieces } = await call('QueryService/SplitSegments', request);
  const outline = outerFace(graphOf(pieces?.coords ?? [], pieces?.polylineSizes ?? []));
  return outline.length >= 3 ? outline : corners;
}

/** @type {(coords: number[], sizes: number[]) => Node[]} */
function graphOf(coords, sizes) {
  /** @type {Map<string, Node>} */
  const nodes = new Map();
  let next = 0;
  for (const size of sizes) {
    /** @type {Node | undefined} */
    let previous;
    for (const end = next + 2 * size; next < end; next += 2) {
      const [x, y] = [coords[next], coords[next + 1]];
      const node = nodes.get(`${x},${y}`) ?? { x, y, neighbours: [] };
      nodes.set(`${x},${y}`, node);
      if (previous) {
        previous.neighbours.push(node);
        node.neighbours.push(previous);
      }
      previous = node;
    }
  }
  return [...nodes.values()];
}

/**
 * Walks round a connected plane graph from its leftmost node, always by the outermost edge.
 * @param {Node[]} nodes
 */
function outerFace(nodes) {
  if (nodes.length === 0) return [];
  /** @type {(at: Node, from: Vec2) => Node} */
  const nextOf = (at, from) => {
    const angleOf = (/** @type {Vec2} */ to) => Math.atan2(to.y - at.y, to.x - at.x);
    const turnTo = (/** @type {Vec2} */ to) => {
      const turn = angleOf(to) - angleOf(from);
      return turn > 0 ? turn : turn + 2 * Math.PI;
    };
    return at.neighbours.reduce((best, other) => (turnTo(other) < turnTo(best) ? other : best));
  };
  const first = nodes.reduce((a, b) => (b.x < a.x ? b : a));
  const second = nextOf(first, { x: first.x - 1, y: first.y });
  const outline = [];
  let [from, at] = [first, second];
  do {
    outline.push({ x: from.x, y: from.y });
    [from, at] = [at, nextOf(at, from)];
  } while (from !== first || at !== second);
  return outline;
}
