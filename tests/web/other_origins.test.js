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

  await suite.test('takes a new key, with a plus, from the address', async (t) => {
    const server = await startServer(t, { flags, key: 'a+key+for+this+test' });
    const page = await newPage(t, browser, { viewport: { width: 300, height: 200 } });
    await page.goto(`${allowed}/#server=${server.url}&key=wrong`);
    await page.getByText('unauthenticated').waitFor();
    await page.goto(`${allowed}/#server=${server.url}&key=${server.key}`);
    await page.getByText('Click an object.').waitFor();
  });

  await suite.test('fits a phone, and does not move at the first tap', async (t) => {
    const server = await startServer(t, { flags });
    const viewport = { width: 240, height: 400 };
    const page = await newPage(t, browser, {
      viewport,
      deviceScaleFactor: 3,
      isMobile: true,
      hasTouch: true,
    });
    await page.goto(`${allowed}/#server=${server.url}`);
    await page.getByText('Click an object.').waitFor();
    assert.deepEqual(await page.locator('canvas').boundingBox(), { x: 0, y: 0, ...viewport });
    const picture = () => page.screenshot({ clip: { x: 0, y: 150, width: 240, height: 150 } });
    const before = await picture();
    await page.touchscreen.tap(230, 10);
    await page.getByText('No hit').waitFor();
    assert.ok(before.equals(await picture()));
  });

  await suite.test('shares its edits between two tabs, through a restart', async (t) => {
    const server = await startServer(t, { flags });
    const tabs = [];
    for (let i = 0; i < 2; i++) {
      tabs.push(await newPage(t, browser, { viewport: { width: 500, height: 320 } }));
      await tabs[i].goto(`${allowed}/#server=${server.url}`);
      await tabs[i].getByText('Click an object.').waitFor();
    }
    const answerAt = async (tab, x, y) => {
      await tab.locator('output').evaluate((output) => (output.value = ''));
      await tab.mouse.click(x, y);
      return tab.getByText(/, face \d+$|No hit/).textContent();
    };
    const [one, other] = tabs;
    assert.match(await answerAt(one, 300, 250), /^floor/);
    await one.click('#add');
    await other.getByText('Another tab has edited the scene.').waitFor();
    const box = await answerAt(other, 300, 250);
    assert.match(box, /^box /);

    const knot = await answerAt(one, 262, 112);
    await other.click('#turn');
    await one.getByText('Another tab has edited the scene.').waitFor();
    const turned = await answerAt(one, 262, 112);
    assert.notEqual(turned, knot);
    await server.restart();
    for (const tab of tabs) {
      assert.deepEqual(
        [await answerAt(tab, 300, 250), await answerAt(tab, 262, 112)],
        [box, turned],
      );
    }
  });

  await suite.test('uploads a mesh of 50 MiB in one body, whole or not at all', async (t) => {
    const server = await startServer(t, { flags });
    const page = await newPage(t, browser);
    await page.goto(`${allowed}/blank`);
    const { bytes, revision, refusal } = await page.evaluate(async (url) => {
      const { Client } = await import('/hitscan.js');
      const client = new Client({ url });
      const sizes = [];
      const send = window.fetch;
      window.fetch = (address, options) => {
        sizes.push(options.body.size);
        return send(address, options);
      };

      // A row of triangles, of which number i has a corner at x = i + 1/3.
      const count = 660_000;
      const corners = (i) => [i, 0, 0, i + 1, 0, 0, i, 1, 0].map((n) => n + 1 / 3);
      const positions = new Float64Array(9 * count);
      for (let i = 0; i < count; i++) positions.set(corners(i), 9 * i);
      const indices = new Uint32Array(3 * count).map((_, i) => i);
      const edit = {
        putMeshes: [{ id: 'row', positions, indices }],
        putObjects: [{ id: 'row', shape: { case: 'meshId', value: 'row' } }],
      };
      const answer = await client.upload({ scene: 'large', edit });

      const bad = {
        clear: true,
        putMeshes: [{ id: 'bad', positions: corners(0), indices: [0, 1, 9] }],
      };
      const error = await client
        .upload({ scene: 'large', edit: bad })
        .catch(({ message }) => message);
      return { bytes: sizes[0], revision: `${answer.revision}`, refusal: error };
    }, server.url);

    t.diagnostic(`${bytes} bytes in one request`);
    assert.ok(bytes > 50 * 2 ** 20);
    assert.match(refusal, /^\[invalid_argument\] .*indices\[2\] is 9/);
    const { scene } = await server.call('SceneService/GetScene', { scene: 'large' });
    assert.deepEqual([scene.revision, scene.triangleCount], [revision, '660000']);
    const ray = { origin: { x: 659_999.5, y: 0.5, z: 1 }, direction: { z: -1 } };
    const { hits } = await server.call('QueryService/CastRay', { scene: 'large', ray });
    assert.deepEqual([hits[0].face, hits[0].position.z], [659_999, 1 / 3]);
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
