// Picking, the lasso and measuring.

import assert from 'node:assert/strict';

import { ball, gap, inEachBrowser, shifted, THREE_BALLS } from './support/viewer_page.js';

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

inEachBrowser('the viewer’s tools', (it) => {
  it.mouse('name what is hovered, and fetch nothing from elsewhere', async ({ server, view }) => {
    const viewer = await view('demo');
    const floor = (await viewer.projector())([1.5, 0, 3.5]);
    await viewer.shows('#counts', '11 objects · 61,440 triangles');
    await viewer.page.mouse.move(Math.round(floor.x), Math.round(floor.y));
    await viewer.shows('#tooltip', 'floor');
    assert.ok(await viewer.covers('#highlights', floor));
    const fetched = await viewer.page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    assert.ok(fetched.some((url) => url.endsWith('/main.js')));
    assert.deepEqual(
      fetched.filter((url) => !url.startsWith(`${server.url}/`) || url.includes('/lines/')),
      [],
    );
    assert.deepEqual(await viewer.page.evaluate(() => window.violations), []);
  });

  it('name what is picked, and mark only that', async ({ view }) => {
    const viewer = await view('demo');
    const at = await viewer.projector();
    const [floor, knot, sky] = [
      [1.5, 0, 3.5],
      [1.45, 2.125, 0],
      [4, 3.5, -4],
    ].map(at);
    await viewer.click(knot);
    await viewer.shows('#answer h2', 'knot');
    assert.deepEqual(await viewer.rows('kind'), ['trefoil']);
    assert.ok(await viewer.covers('#highlights', knot));
    assert.ok(!(await viewer.covers('#highlights', floor)));

    await viewer.click(floor);
    await viewer.shows('#answer h2', 'floor');
    assert.deepEqual(await viewer.rows('Normal'), ['0, 1, 0']);
    const isOutlined = async (point, reach) =>
      (await viewer.pixels('#highlights', at(point), reach)).some(([, , , alpha]) => alpha === 255);
    const [center, rim] = [
      [2.65, 0.5, 2.65],
      [2.65, 1, 2.65],
    ];
    assert.ok(await isOutlined([0, -0.25, 4], 4));
    assert.ok(!(await isOutlined(center, 1.3 * gap(at(center), at(rim)))));

    await viewer.click(sky);
    await viewer.shows('#answer h2', 'No hit');
    assert.ok(await viewer.covers('#picture', knot));
    assert.ok(!(await viewer.covers('#picture', sky)));
  });

  it.mouse(
    'show a scene’s text as text, and copy it into commands that run',
    async ({ server, view }) => {
      const html = '<img src=x onerror="document.title=1"><b>bold</b>&amp;</h2><script>1</script>';
      const scene = `-it's "$(echo x)" \`echo y\` ! \\ é\n\u001b[1m\u202e${html}`;
      const putObjects = [
        ball(html, 0, { metadata: { [html]: html } }),
        ball(`${html}!`, 0, { groups: [scene] }),
      ];
      const viewer = await view(scene, { putObjects });
      await viewer.press('#clashes-tab');
      await viewer.press('#clash-form button');
      await viewer.shows('#clashes small', `passes into ${html}!`);
      await viewer.press('#groups-tab');
      await viewer.press('#groups > li > .row input');
      await viewer.sharp();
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
        assert.match(command, /skip/);
        // The command itself must name the server.
        const [hit] = JSON.parse(
          await server.shell(command + flag, { HITSCAN_SERVER: 'unix:/nowhere' }),
        ).hits;
        assert.equal(hit.objectId, html);
        const shown = await viewer.page.getAttribute('#answer dd', 'title');
        assert.ok(Math.abs(hit.distance - Number(shown)) < 1e-12, `${hit.distance} and ${shown}`);
      }

      await viewer.press('#lasso');
      await viewer.drag([
        shifted(middle, -30, -30),
        shifted(middle, 30, -30),
        shifted(middle, 0, 30),
      ]);
      await viewer.shows('#answer li', html);
      assert.equal(await viewer.page.locator('body :is(img[onerror], b, script)').count(), 0);
    },
  );

  it('select what a lasso surrounds, even twice, and keep that', async ({ server, view }) => {
    const viewer = await view('lasso', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.press('#lasso');
    const corners = [
      [-4.6, 1.6, 0],
      [0, 1.6, 0],
      [0, -1.6, 0],
      [-4.6, -1.6, 0],
    ].map(at);
    await viewer.drag([...corners, ...corners.map((corner) => shifted(corner, 1, 2))]);
    await viewer.shows('#answer h2', '2 objects');
    assert.deepEqual(await viewer.page.locator('#answer li').allTextContents(), ['left', 'middle']);
    assert.ok((await viewer.stage('#marks .lasso')).width > gap(corners[0], corners[1]) / 2);
    assert.equal(await server.shell(await viewer.copy('hitscan')), 'left\nmiddle\n');

    await viewer.press('#fully-inside');
    await viewer.shows('#answer h2', '1 object');
    assert.equal(await server.shell(await viewer.copy('hitscan')), 'left\n');
    assert.deepEqual(JSON.parse(await server.shell(await viewer.copy('curl'))).objectIds, ['left']);

    await viewer.click(at([3, 0, 0]), 2);
    assert.ok(gap((await viewer.projector())([3, 0, 0]), await viewer.stage()) < 15);
    await viewer.shows('#answer h2', '1 object');
  });

  it.mouse('drop a lasso at Esc', async ({ view }) => {
    const viewer = await view('lasso', THREE_BALLS);
    const { mouse, keyboard } = viewer.page;
    const { x, y } = await viewer.stage();
    const outline = () => viewer.page.getAttribute('#marks .lasso', 'points');
    await keyboard.press('l');
    await mouse.move(x - 30, y - 30);
    await mouse.down();
    await mouse.move(x + 30, y - 30);
    await mouse.move(x, y + 30);
    assert.notEqual(await outline(), '');
    await keyboard.press('Escape');
    await mouse.move(x - 30, y + 30);
    await mouse.up();
    await viewer.projector();
    assert.equal(await outline(), '');
    await viewer.shows('#answer p', 'Draw around the objects to select.');
  });

  it('measure the demo’s floor as exactly 8, and keep or mark that', async ({ server, view }) => {
    const viewer = await view('demo');
    const at = await viewer.projector();
    await viewer.press('#measure');
    await viewer.click(shifted(at([-4, 0, 4]), -5, -3));
    await viewer.shows('#answer p', 'Choose the second point.');
    await viewer.click(shifted(at([-4, 0, 4]), 0, -40));
    await viewer.shows('#answer .notice', /nothing there/);
    await viewer.click(shifted(at([4, 0, 4]), 0, -2));
    await viewer.shows('#answer h2', '8');
    assert.equal(await viewer.page.getAttribute('#answer h2', 'title'), '8');

    const floor = [1.5, 0, 3.5];
    await viewer.click(at(floor), 2);
    assert.ok(gap((await viewer.projector())(floor), await viewer.stage()) < 3);
    await viewer.shows('#answer h2', '8');

    await server.edit('demo', { deleteObjects: ['knot'] });
    await viewer.until(() => document.querySelector('#counts').textContent.startsWith('10 '));
    await viewer.projector();
    assert.equal(await viewer.page.locator('#answer .notice').count(), 0);
    const moveBy = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.1, 0, 0.1, 1];
    await server.edit('demo', { changeObjects: [{ objects: { ids: ['floor'] }, moveBy }] });
    await viewer.shows('#answer .notice', /The scene has changed/);
    await viewer.shows('#answer h2.stale', '8');
  });

  for (const [place, corner] of [
    ['the origin', [0, 0, 0]],
    ['Earth-centred coordinates', [4517590.875, -832293.25, 4487348.5]],
  ]) {
    it.mouse(`measure between snapped corners at ${place}`, async ({ server, view }) => {
      const viewer = await view(place, block(corner));
      const at = await viewer.projector();
      const from = (offset) => offset.map((n, i) => n + corner[i]);
      assert.ok(await viewer.covers('#picture', at(from([1.5, 2, 6]))));
      await viewer.press('#measure');
      await viewer.click(shifted(at(from([0, 0, 12])), 3, -2));
      await viewer.shows('#answer p', 'Choose the second point.');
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

  it('draw lines and points, and pick them', async ({ server, view }) => {
    const viewer = await view('lines', {
      putMeshes: [
        { id: 'wire', positions: [-1, 0, 0, 1, 0, 0], topology: 'TOPOLOGY_LINES' },
        { id: 'dots', positions: [0, 0.5, 0, 0, -0.5, 0], topology: 'TOPOLOGY_POINTS' },
      ],
      putObjects: ['wire', 'dots'].map((id) => ({ id, meshId: id })),
    });
    const at = await viewer.projector();
    const drawn = (y) => viewer.covers('#picture', at([0, y, 0]), 1);
    assert.deepEqual([await drawn(0), await drawn(0.25), await drawn(0.5)], [true, false, true]);
    await viewer.click(shifted(at([0, 0, 0]), 0, 2));
    await viewer.shows('#answer h2', 'wire');
    assert.deepEqual(await viewer.rows('Line'), ['0']);
    assert.match(await server.shell(await viewer.copy('hitscan')), /^wire\n/);
  });

  it.touch('pick by a tap that drifts, and bring the name into sight', async ({ view }) => {
    const viewer = await view('touch', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.click(at([3, 0, 0]));
    await viewer.shows('#answer h2', 'right');
    await viewer.page.locator('#touch-controls').scrollIntoViewIfNeeded();
    await viewer.drag([at([-3, 0, 0]), shifted(at([-3, 0, 0]), 4, 3)]);
    await viewer.shows('#answer h2', 'left');
    assert.ok((await viewer.stage('#answer h2')).top > (await viewer.stage('#answer-panel')).top);
    assert.deepEqual((await viewer.projector())([3, 0, 0]), at([3, 0, 0]));
  });
});
