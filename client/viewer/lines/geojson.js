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
 * @property {Record<string, unknown>} properties
 */

/**
 * A part of StreamPieces's answer, or all of them joined.
 * @typedef {object} Pieces
 * @property {number[]} coords
 * @property {number[]} polylineSizes
 * @property {number[]} sourceCounts
 * @property {number[]} sources
 * @property {(number | string)[]} heights
 * @property {number[]} nodes
 */

/** How deep in a geometry's coordinates its lines are. @type {Map<string, number>} */
const NESTING = new Map(
  Object.entries({ LineString: 0, MultiLineString: 1, Polygon: 1, MultiPolygon: 2 }),
);

/**
 * Keeps the digits of a whole number that a double cannot hold, such as an id.
 * @type {(key: string, value: unknown, context?: {source?: string}) => unknown}
 */
function keepDigits(_key, value, context) {
  const isLong =
    typeof value === 'number' &&
    !Number.isSafeInteger(value) &&
    /^-?\d+$/.test(context?.source ?? '');
  return isLong ? /** @type {any} */ (JSON).rawJSON(context?.source) : value;
}

/**
 * One document, or a sequence with one on each line or after each record separator.
 * @type {(text: string) => any[]}
 */
function documentsIn(text) {
  const reviver = /[:[,]\s*-?\d{16}/.test(text) ? keepDigits : undefined;
  const records = text.includes('\x1e') ? text.split('\x1e') : text.split(/(?<=\})\s*[\r\n](?=\{)/);
  try {
    return records.filter((record) => record.trim()).map((record) => JSON.parse(record, reviver));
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

  /** @type {(points: unknown, nesting: number, number: number, properties: Line['properties']) => void} */
  function addLines(points, nesting, number, properties) {
    const fault = () =>
      new Error(`feature ${number} has coordinates that are not numbers in lists`);
    if (!Array.isArray(points)) throw fault();
    if (nesting > 0)
      return points.forEach((part) => addLines(part, nesting - 1, number, properties));
    if (points.length < 2) return void found.leftOut++;
    found.lines.push({
      start: found.heights.length,
      size: points.length,
      firstSegment: found.segmentCount,
      number,
      properties,
    });
    found.segmentCount += points.length - 1;
    for (const point of points) {
      if (!Number.isFinite(point?.[0]) || !Number.isFinite(point[1])) throw fault();
      found.coords.push(point[0], point[1]);
      found.heights.push(Number.isFinite(point[2]) ? point[2] : NaN);
    }
  }

  /** @type {(geometry: any, number: number, properties: Line['properties']) => void} */
  function addGeometry(geometry, number, properties) {
    const nesting = NESTING.get(geometry?.type);
    if (nesting !== undefined) addLines(geometry.coordinates, nesting, number, properties);
    else if (Array.isArray(geometry?.geometries))
      for (const part of geometry.geometries) addGeometry(part, number, properties);
    else found.leftOut++;
  }

  documents
    .flatMap((each) => each?.features ?? [each])
    .forEach((feature, number) =>
      addGeometry(
        feature?.type === 'Feature' ? feature.geometry : feature,
        number,
        feature?.properties ?? {},
      ),
    );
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
    const from = sources.slice(source, (source += sourceCounts[id])).map((line) => lines[line]);
    const coordinates = Array.from({ length: size }, () => {
      const height = heights[point];
      return [
        coords[2 * point],
        coords[2 * point++ + 1],
        ...(typeof height === 'number' ? [height] : []),
      ];
    });
    const properties = {
      ...from[0].properties,
      hitscan_features: [...new Set(from.map(({ number }) => number))].join('; '),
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
