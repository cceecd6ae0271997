import assert from 'node:assert/strict';
import { test } from 'node:test';

import { launchBrowser } from './support/browser.js';
import { startServer } from './support/server.js';
import { ViewerPage } from './support/viewer_page.js';

const ball = (id, x, more) => ({ id, sphere: { center: { x }, radius: 1 }, ...more });
const THREE_BALLS = { putObjects: [ball('left', -3), ball('middle', 0), ball('right', 3)] };

/** A block of 3 x 4 x 12, whose diagonals are 5 and 13, with a corner at a point. */
const block = (corner) => ({
  putMeshes: [
    {
      id: 'block',
      positions: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => [3 * (i & 1), 2 * (i & 2), 3 * (i & 4)]),
      indices: [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
      ].flat(),
      faceSizes: [4, 4, 4, 4, 4, 4],
    },
  ],
  putObjects: [
    { id: 'block', meshId: 'block', transform: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...corner, 1] },
  ],
});

/** In pixels. The viewer rounds its eye and target to seven digits of the way between them. */
const SAME_PLACE = 0.01;
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const shifted = ({ x, y }, dx, dy) => ({ x: x + dx, y: y + dy });

test('the viewer', async (suite) => {
  const browser = await launchBrowser();
  suite.after(() => browser.close());
  const server = await startServer(suite, { flags: ['--demo'] });

  /** Opens the viewer on a scene, after an edit if one is given. */
  async function view(t, scene, edit, options) {
    if (edit) await server.edit(scene, edit);
    const url = `${server.url}/#${new URLSearchParams({ scene })}`;
    const viewer = await ViewerPage.open(t, browser, url, options);
    await viewer.sharp();
    return viewer;
  }

  await suite.test(
    'names what is hovered and clicked, and fetches nothing from elsewhere',
    async (t) => {
      const viewer = await view(t, 'demo');
      const at = await viewer.projector();
      await viewer.shows('#counts', '11 objects · 61,440 triangles');

      const [floor, knot] = [at([1.5, 0, 3.5]), at([1.45, 2.125, 0])];
      await viewer.page.mouse.move(floor.x, floor.y);
      await viewer.shows('#tooltip', 'floor');
      assert.ok(await viewer.covers('#highlights', floor));

      await viewer.click(knot);
      await viewer.shows('#answer h2', 'knot');
      assert.deepEqual(await viewer.rows('kind'), ['trefoil']);
      await viewer.page.mouse.move(0, 0);
      assert.ok(await viewer.covers('#highlights', knot));
      assert.ok(!(await viewer.covers('#highlights', floor)));

      await viewer.click(floor);
      await viewer.shows('#answer h2', 'floor');
      assert.deepEqual(await viewer.rows('Normal'), ['0, 1, 0']);

      const sky = at([4, 3.5, -4]);
      await viewer.click(sky);
      await viewer.shows('#answer h2', 'No hit');
      assert.ok(await viewer.covers('#picture', knot));
      assert.ok(!(await viewer.covers('#picture', sky)));

      assert.ok(viewer.requests.some((url) => url.endsWith('/Render')));
      assert.deepEqual(
        viewer.requests.filter((url) => !url.startsWith(`${server.url}/`)),
        [],
      );
      assert.deepEqual(viewer.violations, []);
    },
  );

  await suite.test(
    "shows a scene's text as text, and copies it into commands that run",
    async (t) => {
      const html = '<img src=x onerror="document.title=1"><b>bold</b>&amp;</h2><script>1</script>';
      const scene = `-it's "$(echo x)" \`echo y\` ! \\ é\n\u001b[1m\u202e${html}`;
      const viewer = await view(t, scene, {
        putObjects: [ball(html, 0, { metadata: { [html]: html } })],
      });
      const middle = await viewer.stage();
      await viewer.click(middle);
      for (const place of ['#answer h2', '#answer dt', '#answer dd', '#tooltip'])
        await viewer.shows(place, html);
      assert.equal(await viewer.page.inputValue('#scenes'), scene);

      for (const [form, flag] of [
        ['curl', ''],
        ['hitscan', ' --json'],
      ]) {
        const command = await viewer.copy(form);
        assert.doesNotMatch(command.replaceAll('\\\n', ''), /[\p{Cc}\p{Cf}]/u);
        const [hit] = JSON.parse(await server.shell(command + flag)).hits;
        assert.equal(hit.objectId, html);
        const shown = await viewer.page.getAttribute('#answer dd', 'title');
        assert.ok(Math.abs(hit.distance - Number(shown)) < 1e-12, `${hit.distance} and ${shown}`);
      }

      await viewer.page.click('#lasso');
      await viewer.drag([
        shifted(middle, -30, -30),
        shifted(middle, 30, -30),
        shifted(middle, 0, 30),
      ]);
      await viewer.shows('#answer li', html);
      assert.equal(await viewer.page.locator('body :is(img[onerror], b, script)').count(), 0);
    },
  );

  await suite.test('selects what a lasso surrounds', async (t) => {
    const viewer = await view(t, 'lasso', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.page.keyboard.press('l');
    const corners = [
      [-9, -1.6, 0],
      [0, -1.6, 0],
      [0, 1.6, 0],
      [-4.8, 1.6, 0],
    ];
    await viewer.drag(corners.map(at).reverse());
    await viewer.shows('#answer h2', '2 objects');
    assert.deepEqual(await viewer.page.locator('#answer li').allTextContents(), ['left', 'middle']);
    assert.equal(await server.shell(await viewer.copy('hitscan')), 'left\nmiddle\n');

    await viewer.page.check('#fully-inside');
    await viewer.shows('#answer h2', '1 object');
    assert.equal(await server.shell(await viewer.copy('hitscan')), 'left\n');
    assert.deepEqual(JSON.parse(await server.shell(await viewer.copy('curl'))).objectIds, ['left']);
  });

  for (const [place, corner] of [
    ['the origin', [0, 0, 0]],
    ['Earth-centred coordinates', [4517590.875, -832293.25, 4487348.5]],
  ]) {
    await suite.test(`measures between snapped corners at ${place}`, async (t) => {
      const viewer = await view(t, place, block(corner));
      const at = await viewer.projector();
      const from = (offset) => offset.map((n, i) => n + corner[i]);
      assert.ok(await viewer.covers('#picture', at(from([1.5, 2, 6]))));
      await viewer.page.click('#measure');
      await viewer.click(shifted(at(from([0, 0, 12])), 3, -2));
      await viewer.shows('#answer p', 'Click the second point.');
      await viewer.click(shifted(at(from([3, 4, 0])), 2, -3));
      await viewer.shows('#answer h2', '13');
      assert.deepEqual(await viewer.rows('Δx, Δy, Δz'), ['3, 4, -12']);
      assert.deepEqual(await viewer.rows('Snap'), ['vertex', 'vertex']);
      const ends = [from([0, 0, 12]).join(', '), from([3, 4, 0]).join(', ')];
      assert.deepEqual(await viewer.rows('Position'), ends);
      const printed = await server.shell(await viewer.copy('hitscan'));
      for (const end of ends) assert.ok(printed.includes(end), printed);
    });
  }

  await suite.test('orbits, pans, zooms, frames and turns z up', async (t) => {
    const viewer = await view(t, 'moves', THREE_BALLS);
    const { page } = viewer;
    const middle = await viewer.stage();
    const [center, right] = [
      [0, 0, 0],
      [3, 0, 0],
    ];
    const first = await viewer.projector();

    await viewer.drag([middle, shifted(middle, 90, 0)]);
    const orbited = await viewer.projector();
    assert.ok(gap(orbited(center), middle) < SAME_PLACE);
    assert.ok(gap(orbited(right), first(right)) > 20);
    assert.ok(await viewer.covers('#picture', orbited(right)));

    await page.keyboard.down('Shift');
    await viewer.drag([middle, shifted(middle, 40, 30)]);
    await page.keyboard.up('Shift');
    const panned = await viewer.projector();
    assert.ok(gap(panned(center), shifted(middle, 40, 30)) < SAME_PLACE);

    await page.mouse.move(middle.x + 40, middle.y + 30);
    await page.mouse.wheel(0, 300);
    const zoomed = await viewer.projector();
    assert.ok(gap(zoomed(center), panned(center)) < SAME_PLACE);
    assert.ok(gap(zoomed(right), zoomed(center)) < 0.8 * gap(panned(right), panned(center)));

    await page.click('#up');
    const upright = await viewer.projector();
    assert.ok(gap(upright(center), middle) < SAME_PLACE);
    const top = upright([0, 0, 1]);
    assert.ok(Math.abs(top.x - middle.x) < SAME_PLACE && top.y < middle.y - 20);

    await page.focus('#stage');
    await page.keyboard.press('ArrowLeft');
    assert.ok(gap((await viewer.projector())(right), upright(right)) > 5);
    await page.keyboard.press('Enter');
    await viewer.shows('#answer h2', 'middle');
    await page.keyboard.press('ArrowRight');
    await viewer.click((await viewer.projector())([-3, 0, 0]));
    await viewer.shows('#answer h2', 'left');
    const command = await viewer.copy('hitscan');
    assert.match(command, /--up 0,0,1.*--eye -/s);
    assert.match(await server.shell(command), /^left\n/);
  });

  await suite.test('picks by a tap and zooms by a pinch on a phone', async (t) => {
    const phone = { hasTouch: true, viewport: { width: 360, height: 640 } };
    const viewer = await view(t, 'touch', THREE_BALLS, phone);
    const before = await viewer.projector();
    const left = before([-3, 0, 0]);
    await viewer.page.touchscreen.tap(left.x, left.y);
    await viewer.shows('#answer h2', 'left');

    const middle = await viewer.stage();
    const session = await viewer.page.context().newCDPSession(viewer.page);
    for (const [type, spread] of [
      ['touchStart', [-30, 30]],
      ['touchMove', [-60, 60]],
      ['touchEnd', []],
    ]) {
      await session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: spread.map((dx) => shifted(middle, dx, 0)),
      });
    }
    const after = await viewer.projector();
    const size = (at) => gap(at([0, 0, 0]), at([0, 1, 0]));
    assert.ok(size(after) > 1.5 * size(before));
  });

  await suite.test('follows edits, and changes scene from its menu', async (t) => {
    const viewer = await view(t, 'edited', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.click(at([0, 0, 0]));
    await viewer.shows('#answer h2', 'middle');
    assert.ok(await viewer.covers('#picture', at([3, 0, 0])));

    await server.edit('edited', {
      deleteObjects: ['middle', 'right'],
      putObjects: [ball('new', 0)],
    });
    await viewer.shows('#counts', '2 objects');
    await viewer.shows('#answer h2', 'new');
    await viewer.sharp();
    assert.ok(!(await viewer.covers('#picture', at([3, 0, 0]))));
    assert.ok(await viewer.covers('#picture', at([-3, 0, 0])));

    await server.call('SceneService/DeleteScene', { scene: 'edited' });
    await viewer.shows('#empty h2', 'There is no scene “edited”');
    await viewer.page.selectOption('#scenes', 'demo');
    await viewer.shows('#counts', '11 objects · 61,440 triangles');
    assert.equal(new URL(viewer.page.url()).hash, '#scene=demo');
  });

  await suite.test('says that lines are not drawn, and picks them', async (t) => {
    const viewer = await view(t, 'lines', {
      putMeshes: [{ id: 'wire', positions: [-1, 0, 0, 1, 0, 0], topology: 'TOPOLOGY_LINES' }],
      putObjects: [{ id: 'wire', meshId: 'wire' }],
    });
    assert.match(await viewer.page.innerText('#note'), /not drawn/);
    await viewer.click(shifted(await viewer.stage(), 0, 2));
    await viewer.shows('#answer h2', 'wire');
    assert.deepEqual(await viewer.rows('Line'), ['0']);
    assert.match(await server.shell(await viewer.copy('hitscan')), /^wire\n/);
  });

  await suite.test(
    'asks for a key, keeps it for the tab, and leaves it out of commands',
    async (t) => {
      const locked = await startServer(t, { key: 'a-key-for-this-test' });
      await locked.edit('default', THREE_BALLS);
      const viewer = await ViewerPage.open(t, browser, locked.url);
      const { page } = viewer;
      await page.fill('#key', 'wrong');
      await page.keyboard.press('Enter');
      await viewer.shows('#key-refused', 'The server refused that key.');
      await page.fill('#key', locked.key);
      await page.keyboard.press('Enter');
      await viewer.sharp();

      await page.reload();
      await viewer.sharp();
      await viewer.click(await viewer.stage());
      await viewer.shows('#answer h2', 'middle');
      for (const form of ['curl', 'hitscan']) {
        const command = await viewer.copy(form);
        assert.ok(!command.includes(locked.key));
        assert.match(await locked.shell(command), /middle/);
      }
    },
  );

  await suite.test('explains an empty server, and outlasts a restart', async (t) => {
    const empty = await startServer(t);
    const viewer = await ViewerPage.open(t, browser, empty.url);
    await viewer.shows('#empty h2', 'This server has no scenes yet');
    assert.match(await viewer.page.innerText('#empty'), /hitscan load model\.glb/);
    await empty.shell(await viewer.page.textContent('#empty-put'));
    await viewer.sharp();
    await viewer.click(await viewer.stage());
    await viewer.shows('#answer h2', 'ball');

    await empty.stop();
    await viewer.shows('#problem', 'The server does not answer.');
    const restarted = await startServer(t, { http: new URL(empty.url).host });
    await restarted.edit('default', THREE_BALLS);
    await viewer.shows('#counts', '3 objects');
    assert.ok(await viewer.page.isHidden('#problem'));
  });
});
