// Reading the lines of a GeoJSON file, and writing their pieces.

/**
 * @typedef {object} Lines
 * @property {number[]} coords x, y of each point.
 * @property {number[]} heights Of each point; NaN where it has none.
 * @property {Line[]} lines
 * @property {number} segmentCount
 * @property {number} leftOut Geometries that are no line.
 * @property {unknown} crs
 */

/**
 * @typedef {object} Line
 * @property {number} start Its first point.
 * @property {number} size Its points.
 * @property {number} firstSegment
 * @property {number} number Of its feature, from 0.
 * @property {unknown} id Its feature's.
 * @property {Record<string, unknown>} properties
 */

/** @typedef {Pick<Line, 'number' | 'id' | 'properties'>} Feature */

/**
 * A part of StreamPieces's answer, or all of them joined.
 * @typedef {object} Pieces
 * @property {number[]} coords
 * @property {number[]} polylineSizes
 * @property {number[]} sourceCounts
 * @property {number[]} sources
 * @property {(number | string)[]} heights
 * @property {number[]} nodes
 * @property {number[]} collapsed
 */

/** How deep in a geometry's coordinates its lines are. @type {Map<string, number>} */
const NESTING = new Map(
  Object.entries({ LineString: 0, MultiLineString: 1, Polygon: 1, MultiPolygon: 2 }),
);

/**
 * Keeps the spelling of a property such as 2.0, or an id that a double cannot hold.
 * @type {(this: unknown, key: string, value: unknown, context?: {source?: string}) => unknown}
 */
function keepSpelling(_key, value, context) {
  if (typeof value !== 'number' || Array.isArray(this) || !context?.source) return value;
  return context.source === String(value)
    ? value
    : /** @type {any} */ (JSON).rawJSON(context.source);
}

/** @param {unknown} value */
export const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/**
 * One document, or a sequence with one on each line or after each record separator.
 * @type {(text: string) => any[]}
 */
function documentsIn(text) {
  const records = text.includes('\x1e') ? text.split('\x1e') : text.split(/(?<=\})\s*[\r\n](?=\{)/);
  try {
    return records
      .filter((record) => record.trim())
      .map((record) => JSON.parse(record, keepSpelling));
  } catch (error) {
    throw new Error(`it is not JSON: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/** @type {(text: string) => Lines} */
export function readLines(text) {
  const documents = documentsIn(text);
  /** @type {Lines} */
  const found = {
    coords: [],
    heights: [],
    lines: [],
    segmentCount: 0,
    leftOut: 0,
    crs: documents[0]?.crs,
  };

  /** @type {(points: unknown, nesting: number, feature: Feature) => void} */
  function addLines(points, nesting, feature) {
    const fault = () =>
      new Error(`feature ${feature.number} has coordinates that are not numbers in lists`);
    if (!Array.isArray(points)) throw fault();
    if (nesting > 0) return points.forEach((part) => addLines(part, nesting - 1, feature));
    if (points.length < 2) return void found.leftOut++;
    found.lines.push({
      start: found.heights.length,
      size: points.length,
      firstSegment: found.segmentCount,
      ...feature,
    });
    found.segmentCount += points.length - 1;
    for (const point of points) {
      if (!Number.isFinite(point?.[0]) || !Number.isFinite(point[1])) throw fault();
      found.coords.push(point[0], point[1]);
      found.heights.push(Number.isFinite(point[2]) ? point[2] : NaN);
    }
  }

  /** @type {(geometry: any, feature: Feature) => void} */
  function addGeometry(geometry, feature) {
    const nesting = NESTING.get(geometry?.type);
    if (nesting !== undefined) addLines(geometry.coordinates, nesting, feature);
    else if (Array.isArray(geometry?.geometries))
      for (const part of geometry.geometries) addGeometry(part, feature);
    else found.leftOut++;
  }

  for (const [number, each] of documents.flatMap((one) => one?.features ?? [one]).entries()) {
    const feature = { number, id: each?.id, properties: each?.properties ?? {} };
    addGeometry(each?.type === 'Feature' ? each.geometry : each, feature);
  }
  if (found.lines.length === 0) throw new Error('it has no GeoJSON lines or polygons');
  return found;
}

/**
 * The line that has a segment.
 * @type {(lines: Line[], segment: number) => Line}
 */
export function lineOf(lines, segment) {
  let [low, high] = [0, lines.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (lines[middle].firstSegment <= segment) low = middle;
    else high = middle - 1;
  }
  return lines[low];
}

/**
 * A feature for each piece, with the properties of its first source.
 * @type {(source: Lines, pieces: Pieces) => Blob}
 */
export function writePieces(
  { lines, crs },
  { coords, polylineSizes, sourceCounts, sources, heights, nodes },
) {
  let [point, source] = [0, 0];
  const features = polylineSizes.map((size, id) => {
    const from = sources.slice(source, source + sourceCounts[id]).map((line) => lines[line]);
    const coordinates = Array.from({ length: size }, (_, i) => {
      const [place, height] = [2 * (point + i), heights[point + i]];
      return [coords[place], coords[place + 1], ...(typeof height === 'number' ? [height] : [])];
    });
    point += size;
    source += sourceCounts[id];
    const ids = new Set(from.flatMap((line) => (line.id === undefined ? [] : textOf(line.id))));
    const properties = {
      ...from[0].properties,
      hitscan_features: [...new Set(from.map(({ number }) => number))].join('; '),
      hitscan_ids: ids.size > 0 ? [...ids].join('; ') : null,
      hitscan_from_node: nodes[2 * id],
      hitscan_to_node: nodes[2 * id + 1],
    };
    return JSON.stringify({
      type: 'Feature',
      id,
      properties,
      geometry: { type: 'LineString', coordinates },
    });
  });
  const head = JSON.stringify({ type: 'FeatureCollection', crs }).slice(0, -1);
  return new Blob([head, ',"features":[\n', features.join(',\n'), '\n]}\n'], {
    type: 'application/geo+json',
  });
}
