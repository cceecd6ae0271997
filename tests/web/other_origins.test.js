// Pages that the server did not serve: the three.js example, and one that it has not allowed.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { launchBrowser, newPage, serveExample } from './support/browser.js';
import { startServer } from './support/server.js';

test('a page on another origin', async (suite) => {
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  const allowed = await serveExample(suite);
  const flags = ['--allow-origin', allowed];

  await suite.test('runs the three.js example, with a key', async (t) => {
    const server = await startServer(t, { flags, key: 'a-key-for-this-test' });
    const page = await newPage(t, browser, { viewport: { width: 500, height: 320 } });
    await page.goto(`${allowed}/#server=${server.url}&key=${server.key}`);
    await page.getByText('Click an object.').waitFor();
    await page.mouse.click(300, 250);
    await page.getByText(/^floor, face \d$/).waitFor();
    // This corner shows the floor only in perspective.
    await page.check('#orthographic');
    await page.mouse.click(400, 310);
    await page.getByText('No hit').waitFor();
  });

  await suite.test('uploads a mesh larger than one body, whole or not at all', async (t) => {
    const server = await startServer(t, { flags });
    const page = await newPage(t, browser);
    await page.goto(`${allowed}/blank`);
    const { bytes, revision, refusal } = await page.evaluate(async (url) => {
      const { uploadScene } = await import('/hitscan.js');
      const sizes = [];
      const send = window.fetch;
      window.fetch = (address, options) => {
        sizes.push(options.body.size);
        return send(address, options);
      };

      // A row of triangles, of which number i has a corner at x = i + 1/3.
      const count = 120_000;
      const corners = (i) => [i, 0, 0, i + 1, 0, 0, i, 1, 0].map((n) => n + 1 / 3);
      const positions = new Float64Array(
        Array.from({ length: count }, (_, i) => corners(i)).flat(),
      );
      const indices = new Uint32Array(3 * count).map((_, i) => i);
      const edit = {
        putMeshes: [{ id: 'row', positions, indices }],
        putObjects: [{ id: 'row', meshId: 'row' }],
      };
      const answer = await uploadScene({ url }, 'large', edit);

      const bad = {
        clear: true,
        putMeshes: [{ id: 'bad', positions: corners(0), indices: [0, 1, 9] }],
      };
      const error = await uploadScene({ url }, 'large', bad).catch(
        ({ code, message }) => `${code}: ${message}`,
      );
      return { bytes: sizes[0], revision: answer.revision, refusal: error };
    }, server.url);

    t.diagnostic(`${bytes} bytes in one request`);
    assert.ok(bytes > 16 * 2 ** 20);
    assert.match(refusal, /^invalid_argument: .*indices\[2\] is 9/);
    const { scene } = await server.call('SceneService/GetScene', { scene: 'large' });
    assert.deepEqual([scene.revision, scene.triangleCount], [revision, '120000']);
    const ray = { origin: { x: 119_999.5, y: 0.5, z: 1 }, direction: { z: -1 } };
    const { hits } = await server.call('QueryService/CastRay', { scene: 'large', ray });
    assert.deepEqual([hits[0].face, hits[0].position.z], [119_999, 1 / 3]);
  });

  await suite.test('can neither read nor edit unless --allow-origin names it', async (t) => {
    const other = await serveExample(t);
    const page = await newPage(t, browser);

    /** Tries each way that a page has to send an edit, then a read. Gives what it could read. */
    async function attempt(origin, server) {
      await page.goto(`${origin}/blank`);
      return page.evaluate(async (url) => {
        const edit = (scene) => JSON.stringify({ scene, edit: { clear: true } });
        const update = `${url}/hitscan.v1.SceneService/UpdateScene`;
        const json = { method: 'POST', headers: { 'content-type': 'application/json' } };
        const unasked = { method: 'POST', mode: 'no-cors' };
        await Promise.allSettled([
          fetch(update, { ...json, body: edit('json') }),
          // A browser sends these two without asking the server first.
          fetch(update, { ...unasked, body: edit('text') }),
          fetch(update, { ...unasked, body: new Blob([edit('untyped')]) }),
        ]);
        const list = `${url}/hitscan.v1.SceneService/ListScenes`;
        return fetch(list, { ...json, body: '{}' }).then(
          (response) => response.status,
          () => 'blocked',
        );
      }, server.url);
    }
    const scenesOf = async (server) =>
      ((await server.call('SceneService/ListScenes', {})).scenes ?? []).map(({ name }) => name);

    const closed = await startServer(t);
    assert.equal(await attempt(allowed, closed), 'blocked');
    assert.deepEqual(await scenesOf(closed), []);

    const open = await startServer(t, { flags });
    assert.equal(await attempt(other, open), 'blocked');
    assert.deepEqual(await scenesOf(open), []);
    assert.equal(await attempt(allowed, open), 200);
    assert.deepEqual(await scenesOf(open), ['json']);
  });
});
