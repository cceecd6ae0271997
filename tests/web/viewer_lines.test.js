// The page for line work.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { readLines, writePieces } from '../../client/viewer/lines/geojson.js';
import { inEachBrowser, shifted } from './support/viewer_page.js';

const feature = (name, ...coordinates) => ({
  type: 'Feature',
  properties: { name },
  geometry: { type: 'LineString', coordinates },
});
const collection = (features, more) =>
  JSON.stringify({ type: 'FeatureCollection', features, ...more });
const ROADS = [
  feature('<b>Main</b>', [0, 0, 10], [4, 0, 30]),
  feature('Mill', [2, -1], [2, 1]),
  feature('Park', [4, 0], [4, 1]),
  feature('Lane', [1, 0.25], [1, 1]),
];

const drop = (viewer, text, name = 'roads.geojson') =>
  viewer.page.evaluate(
    ([contents, fileName]) => {
      const event = new Event('drop', { bubbles: true, cancelable: true });
      document.body.dispatchEvent(
        Object.assign(event, { dataTransfer: { files: [new File([contents], fileName)] } }),
      );
    },
    [text, name],
  );

const countsIn = (viewer) => viewer.page.locator('#kinds small').allTextContents();

test('GeoJSON is read as users save it', () => {
  const plain = readLines(collection(ROADS));
  const records = ROADS.map((each) => JSON.stringify(each));
  const pretty = JSON.stringify(JSON.parse(collection(ROADS)), null, 2);
  for (const text of [
    pretty.replaceAll('\n', '\r\n'),
    pretty.replace(/^ +/gm, ''),
    `{"type":"FeatureCollection","features":[\n${records.join(',\n')}\n]}\n`,
    `${records.join('\r\n')}\r\n`,
    records.map((record) => `\x1e${record}\n`).join(''),
  ]) {
    assert.deepEqual(readLines(text), plain);
  }
  const ring = [
    [0, 0],
    [1, 0],
    [0, 1],
    [0, 0],
  ];
  const geometries = [
    { type: 'MultiPolygon', coordinates: [[ring, ring]] },
    { type: 'Point', coordinates: [0, 0] },
  ];
  const mixed = readLines(JSON.stringify({ type: 'GeometryCollection', geometries }));
  assert.deepEqual([mixed.segmentCount, mixed.leftOut], [6, 1]);
  assert.throws(() => readLines('LINESTRING (0 0, 1 1)'), /not JSON/);
  assert.throws(() => readLines('{"type": "Topology"}'), /no GeoJSON lines/);
  assert.throws(
    () => readLines(collection([ROADS[0], feature('', [0, 0], ['1', 1])])),
    /feature 1 has coordinates/,
  );
});

test('pieces keep their reference system', async () => {
  const crs = { type: 'name', properties: { name: 'EPSG:27700' } };
  const pieces = {
    coords: [0, 0, 4, 0],
    polylineSizes: [2],
    sourceCounts: [1],
    sources: [0],
    heights: [],
    nodes: [0, 1],
  };
  assert.deepEqual(
    JSON.parse(await writePieces(readLines(collection(ROADS, { crs })), pieces).text()).crs,
    crs,
  );
});

inEachBrowser('the viewer’s line work', (it) => {
  it('shows the contact of two segments while an end is dragged', async ({ server, open }) => {
    const viewer = await open(server.url);
    await viewer.press('#show-lines');
    await viewer.shows('#contact h2', 'Cross');
    assert.deepEqual(await viewer.rows('Point'), [`${19 / 7}, ${16 / 7}`]);
    const end = (name) => viewer.stage(`[aria-label="${name}"]`);
    const [start, other] = [await end('Start of A'), await end('End of A')];
    const unit = (other.x - start.x) / 4;
    for (const [name, x, y, contact] of [
      ['End of A', 3, 2, 'Touch'],
      ['End of A', 2, 1, 'Disjoint'],
      ['End of B', 1, 1, 'Join'],
      ['End of A', 1, 3, 'Overlap'],
    ]) {
      const [from, to] = [await end(name), shifted(start, (x - 1) * unit + 2, (1 - y) * unit)];
      await viewer.drag([from, { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, to]);
      await viewer.shows('#contact dd', new RegExp(`to ${x}, ${y}$`));
      await viewer.shows('#contact h2', contact);
    }
    assert.deepEqual(await viewer.rows('Stretch'), ['1, 1 to 1, 3']);
  });

  it('checks a dropped file, names the lines of a mark, and splits it', async ({
    server,
    view,
  }) => {
    const viewer = await view('demo');
    await drop(viewer, 'x', 'notes.txt');
    await viewer.shows('#file-problem', /^Cannot open notes\.txt: it is not JSON/);
    await drop(
      viewer,
      `\ufeff${collection(ROADS).replace('"Mill"}', '"Mill","id":12345678901234567890,"width":2.0},"id":"way/7"')}`,
    );
    await viewer.shows('#kinds small', '6');
    assert.deepEqual(await countsIn(viewer), ['1', '0', '0', '0', '6']);

    const middle = await viewer.stage();
    await viewer.click(shifted(middle, 3, 3));
    await viewer.shows('#contact h2', 'Cross');
    assert.deepEqual(
      [await viewer.rows('Point'), await viewer.rows('name')],
      [['2, 0'], ['<b>Main</b>', 'Mill']],
    );
    await viewer.drag([middle, shifted(middle, 20, 0), shifted(middle, 40, 30)]);
    await viewer.zoomIn(shifted(middle, 40, 30));
    await viewer.click(middle);
    await viewer.shows('#contact h2', 'roads.geojson');
    await viewer.click(shifted(middle, 40, 30));
    await viewer.shows('#contact h2', 'Cross');

    await viewer.page.fill('#loose-gap', '0.5');
    assert.equal((await countsIn(viewer))[4], '1');
    await viewer.press('[aria-label="Next: Loose end"]');
    await viewer.shows('#contact h2', 'Loose end');
    assert.deepEqual(
      [await viewer.rows('Gap'), await viewer.rows('name')],
      [['0.25'], ['Lane', '<b>Main</b>']],
    );

    await viewer.press('#close-gaps');
    await viewer.press('#download');
    await viewer.shows('#network-note', 'Split into 7 pieces.');
    const text = await viewer.page.evaluate(() => window.downloaded.text());
    assert.match(text, /"id":12345678901234567890,"width":2\.0,[^}]*"hitscan_ids":"way\/7"/);
    const command = 'hitscan split - --close-gaps 0.5 --format geojson <<<"$ROADS"';
    const summary = (json) =>
      JSON.parse(json).features.map(({ geometry, properties: each }) => [
        geometry,
        each.name,
        each.hitscan_features,
        each.hitscan_from_node,
        each.hitscan_to_node,
      ]);
    assert.deepEqual(
      summary(text),
      summary(await server.shell(command, { ROADS: collection(ROADS) })),
    );
  });

  it.mouse(
    'refuses Latin-1, and checks a file once the server is back',
    async ({ server, open }) => {
      const viewer = await open(`${server.url}/#page=lines`);
      await viewer.shows('#contact h2', 'Cross');
      await viewer.page.evaluate(
        async (bytes) => {
          (await import('/viewer/lines/main.js')).openFile(
            new File([new Uint8Array(bytes)], 'old.geojson'),
          );
        },
        [...Buffer.from(collection([feature('Straße', [0, 0], [1, 1])]), 'latin1')],
      );
      await viewer.shows('#file-problem', /not UTF-8/);
      await server.stop();
      await drop(viewer, collection([...ROADS, feature('dot', [5, 5], [5, 5])]));
      await viewer.shows('#map-problem', 'The server does not answer.');
      await viewer.shows('#link', 'Not connected');
      await server.restart();
      await viewer.shows('#kinds small', '1');
      assert.ok(await viewer.page.isHidden('#map-problem'));
      await viewer.press('#download');
      await viewer.shows('#network-note', 'Split into 6 pieces. Left out 1 line without length.');
    },
  );

  it.mouse('takes more segments than one message holds', async ({ server, open }) => {
    const viewer = await open(`${server.url}/#page=lines`);
    await viewer.shows('#contact h2', 'Cross');
    const row = (y) =>
      feature(`row ${y}`, ...Array.from({ length: 1001 }, (_, x) => [x, 5 * y + (x % 2)]));
    await drop(
      viewer,
      collection([
        ...Array.from({ length: 130 }, (_, y) => row(y)),
        feature('across', [500.5, -9], [500.5, 700]),
      ]),
    );
    await viewer.shows('#kinds small', '130');
    await viewer.shows('#file-counts', 'roads.geojson · 131 lines, 130,001 segments');
    await viewer.press('[aria-label="Next: Cross"]');
    await viewer.press('#next');
    assert.deepEqual(await viewer.rows('name'), ['row 1', 'across']);
  });
});
