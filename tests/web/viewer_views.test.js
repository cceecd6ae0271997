// Moving the view, and choosing what it shows.

import assert from 'node:assert/strict';

import { ball, gap, inEachBrowser, shifted, THREE_BALLS } from './support/viewer_page.js';

/** In pixels. The viewer rounds its eye and target to seven digits of the way between them. */
const SAME_PLACE = 0.01;
const [CENTER, RIGHT] = [
  [0, 0, 0],
  [3, 0, 0],
];

inEachBrowser('the viewer’s views', (it) => {
  it('orbit and zoom, with a quiet log', async ({ server, view }) => {
    const viewer = await view('moves', THREE_BALLS);
    const middle = await viewer.stage();
    const first = await viewer.projector();
    await viewer.drag([0, 20, 40, 60].map((dx) => shifted(middle, dx, 0)));
    const orbited = await viewer.projector();
    assert.ok(gap(orbited(CENTER), middle) < SAME_PLACE);
    assert.ok(gap(orbited(RIGHT), first(RIGHT)) > 20);
    assert.ok(await viewer.covers('#picture', orbited(RIGHT)));

    await viewer.zoomIn(middle);
    const size = (at) => gap(at(CENTER), at([0, 1, 0]));
    await viewer.eventually(async () => size(await viewer.projector()) > 1.4 * size(orbited));
    assert.doesNotMatch(server.log(), /warning/);
  });

  it.mouse('move by the keys from the start, and pan', async ({ server, view }) => {
    const viewer = await view('moves', THREE_BALLS);
    const { page } = viewer;
    const middle = await viewer.stage();
    const first = await viewer.projector();
    await page.keyboard.press('ArrowLeft');
    assert.ok(gap((await viewer.projector())(RIGHT), first(RIGHT)) > 5);
    const ring = () => getComputedStyle(document.querySelector('#stage'), '::after').borderTopStyle;
    assert.equal(await page.evaluate(ring), 'solid');
    await viewer.shows('#controls kbd', 'Arrows');
    await page.keyboard.press('Enter');
    await viewer.shows('#answer h2', 'middle');

    await page.keyboard.down('Shift');
    await viewer.drag([middle, shifted(middle, 40, 30)]);
    await page.keyboard.up('Shift');
    assert.ok(gap((await viewer.projector())(CENTER), shifted(middle, 40, 30)) < SAME_PLACE);

    await page.keyboard.press('u');
    await viewer.click((await viewer.projector())([-3, 0, 0]));
    await viewer.shows('#answer h2', 'left');
    const command = await viewer.copy('hitscan');
    assert.match(command, /--up 0,0,1/);
    assert.match(await server.shell(command), /^left\n/);
  });

  it('stand a scene upright, and keep the choice through a reload', async ({ view }) => {
    const viewer = await view('upright', { ...THREE_BALLS, options: { up: { z: 1 } } });
    const isUp = async (point) => {
      const [middle, top] = [await viewer.stage(), (await viewer.projector())(point)];
      return Math.abs(top.x - middle.x) < SAME_PLACE && top.y < middle.y - 20;
    };
    assert.ok(await isUp([0, 0, 1]));
    await viewer.press('#up');
    await viewer.page.reload();
    assert.ok(await isUp([0, 1, 0]));
    await viewer.shows('#up', 'Y up');
  });

  it('frame a second model, but not one that only moves', async ({ server, view }) => {
    const viewer = await view('growing', THREE_BALLS);
    await viewer.drag([await viewer.stage(), shifted(await viewer.stage(), 30, 0)]);
    await server.edit('growing', {
      putObjects: [{ id: 'dome', sphere: { center: { y: 90 }, radius: 200 } }],
    });
    await viewer.until(() => document.querySelector('#counts').textContent === '4 objects');
    const at = await viewer.projector();
    const stage = await viewer.stage();
    assert.ok(gap(at([0, 90, 0]), stage) < SAME_PLACE);
    assert.ok(!(await viewer.covers('#picture', { x: stage.left + 2, y: stage.top + 2 })));

    await viewer.drag([stage, shifted(stage, 30, 0)]);
    await viewer.click(stage);
    await viewer.shows('#answer h2', 'dome');
    await server.edit('growing', {
      putObjects: [{ id: 'dome', sphere: { center: { y: 900 }, radius: 200 } }],
    });
    await viewer.shows('#answer h2', 'No hit');
    assert.ok(gap((await viewer.projector())([0, 90, 0]), stage) < SAME_PLACE);
  });

  it('look from the top, the front and the side, without perspective', async ({ server, view }) => {
    const viewer = await view('flat', THREE_BALLS);
    for (const [name, along, nearest] of [
      ['top', [0, 1, 0], 'middle'],
      ['front', [0, 0, 1], 'middle'],
      ['side', [1, 0, 0], 'right'],
    ]) {
      await viewer.page.selectOption('#projection', name);
      const size = (at) => gap(at(CENTER), at([1, 1, 1]));
      const framed = size(await viewer.projector());
      await viewer.zoomIn(await viewer.stage());
      await viewer.eventually(async () => size(await viewer.projector()) > 1.4 * framed);
      const at = await viewer.projector();
      assert.ok(gap(at([0.3, 0.3, 0.3]), at(along.map((n) => 0.3 + 9 * n))) < SAME_PLACE);
      await viewer.click(at(CENTER));
      await viewer.until(
        () =>
          window.lastPick.x &&
          document
            .querySelector('#command')
            .textContent.includes(JSON.stringify(window.lastPick.camera)),
      );
      await viewer.shows('#answer h2', nearest);
      assert.match(
        await server.shell(await viewer.page.textContent('#command')),
        new RegExp(`^${nearest}\n`),
      );
    }
    await viewer.drag([await viewer.stage(), shifted(await viewer.stage(), 30, 0)]);
    assert.equal(await viewer.page.inputValue('#projection'), 'perspective');
  });

  it('cut by a plane that can be dragged, with caps', async ({ server, view }) => {
    const viewer = await view('cut', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.press('#section-tab');
    await viewer.press('#section-x');
    await viewer.sharp();
    assert.ok(!(await viewer.covers('#picture', at(RIGHT))));
    const handle = await viewer.stage('#section-handle');
    const [from, to] = [at(CENTER), at([-3, 0, 0])];
    await viewer.drag(
      [0, 0.5, 1].map((t) => shifted(handle, t * (to.x - from.x), t * (to.y - from.y))),
    );
    await viewer.sharp();
    const place = Number(await viewer.page.inputValue('#section-value'));
    assert.ok(Math.abs(place + 3) < 0.7, `${place}`);
    assert.ok(!(await viewer.covers('#picture', from)));

    await viewer.click(at([place, 0, 0]));
    await viewer.shows('#answer h2', 'left');
    assert.deepEqual(
      [await viewer.rows('Side'), await viewer.rows('Normal')],
      [['cut'], ['1, 0, 0']],
    );
    assert.match(await server.shell(await viewer.copy('hitscan')), /the cap of a clip plane/);
    await viewer.press('#section-tab');
    await viewer.press('#section-flip');
    await viewer.sharp();
    assert.ok(await viewer.covers('#picture', at(RIGHT)));
  });

  it('hide and isolate groups, for this viewer alone', async ({ server, view }) => {
    const putObjects = [
      ball('left', -3, { groups: ['site', 'site/west/wing'] }),
      ball('middle', 0, { groups: ['site'] }),
      ball('right', 3, { groups: ['site', 'site/east'] }),
    ];
    const viewer = await view('tree', { putObjects });
    const before = await server.call('SceneService/GetScene', { scene: 'tree' });
    const drawn = async () => {
      const at = await viewer.projector();
      return Promise.all([-3, 0, 3].map((x) => viewer.covers('#picture', at([x, 0, 0]))));
    };
    await viewer.press('#groups-tab');
    await viewer.press('[title="site/west"] input');
    assert.deepEqual(await drawn(), [false, true, true]);
    await viewer.press('[aria-label="Parts of west"]');
    assert.ok(!(await viewer.page.isChecked('[title="site/west/wing"] input')));

    await viewer.press('[aria-label="Only east"]');
    await viewer.eventually(
      async () => gap((await viewer.projector())(RIGHT), await viewer.stage()) < SAME_PLACE,
    );
    assert.deepEqual(await drawn(), [false, false, true]);
    await viewer.press('#show-all');
    assert.deepEqual(await drawn(), [true, true, true]);
    assert.deepEqual(await server.call('SceneService/GetScene', { scene: 'tree' }), before);
  });

  it.mouse(
    'frame what the groups leave, and follow edits to an isolated one',
    async ({ server, view }) => {
      const putObjects = [
        ball('near', 0, { groups: ['top', 'top/site/a'] }),
        ball('far', 1000, { groups: ['far'] }),
      ];
      const viewer = await view('tree', { putObjects });
      const isFramed = () =>
        viewer.eventually(
          async () => gap((await viewer.projector())(CENTER), await viewer.stage()) < SAME_PLACE,
        );
      const hasFilter = (filter) =>
        viewer.eventually(async () => {
          await viewer.projector();
          return (
            JSON.stringify(await viewer.page.evaluate(() => window.lastPick.filter)) ===
            JSON.stringify(filter)
          );
        });
      await viewer.press('#groups-tab');
      await viewer.press('[title="far"] input');
      await viewer.page.selectOption('#projection', 'top');
      await isFramed();
      await viewer.press('[title="far"] input');
      await viewer.press('[title="top"] input');
      await viewer.press('[aria-label="Parts of top"]');
      await viewer.press('[aria-label="Only site"]');
      await hasFilter({ only: { groups: ['top/site/a'] } });
      await server.edit('tree', { putObjects: [ball('new', 2, { groups: ['top/site/b'] })] });
      await hasFilter({ only: { groups: ['top/site/a', 'top/site/b'] } });
      await server.edit('tree', { deleteObjects: ['near', 'new'] });
      await hasFilter(undefined);
    },
  );

  it('list clashes, and fly to each', async ({ server, view }) => {
    const viewer = await view('clashes', {
      putObjects: [ball('a', -9), ball('b', -7), ball('c', 8), ball('d', 9.5)],
    });
    await viewer.press('#clashes-tab');
    await viewer.press('#clash-form button');
    await viewer.shows('#clash-note', '1 clash. Left out: 1 pair in mere contact.');
    await viewer.press('#clashes button');
    await viewer.shows('#clashes small', /^0\.(5|49\d) deep$/);
    await viewer.eventually(
      async () =>
        gap(await viewer.sharp().then(() => viewer.stage('#guides .clash')), await viewer.stage()) <
        1,
    );
    const at = await viewer.projector();
    assert.ok(gap(at([8, 0, 0]), at([9.5, 0, 0])) > 40);
    assert.ok(await viewer.covers('#highlights', at([8.75, 0, 0])));
    assert.deepEqual(await viewer.page.evaluate(() => window.lastPick.filter), {
      only: { ids: ['c', 'd'] },
    });
    await server.edit('clashes', { deleteObjects: ['d'] });
    await viewer.shows('#clash-note', /The scene has changed/);
  });

  it.touch('fit phones, with hints and large buttons', async ({ view }) => {
    const viewer = await view('demo');
    await viewer.shows('#touch-controls kbd', 'Pinch');
    for (const width of [320, 390]) {
      await viewer.page.setViewportSize({ width, height: 640 });
      await viewer.until(
        (wanted) =>
          document.querySelector('#picture').width >= wanted &&
          innerWidth === wanted &&
          document.querySelector('#picture').width % wanted === 0,
        width,
      );
      const [at, stage, tools] = [
        await viewer.projector(),
        await viewer.stage(),
        await viewer.stage('main:visible nav'),
      ];
      assert.ok(stage.top >= tools.top + tools.height);
      for (let i = 0; i < 8; i++) {
        const { x, y } = at([i & 1 ? 4 : -4, i & 2 ? 3.7 : -0.25, i & 4 ? 4 : -4]);
        assert.ok(
          Math.abs(x - stage.x) < stage.width / 2 && Math.abs(y - stage.y) < stage.height / 2,
        );
      }
      const misfits = () =>
        [...document.querySelectorAll('button, select')]
          .filter((each) => {
            const { width: wide, height, right } = each.getBoundingClientRect();
            return (
              each.checkVisibility() &&
              (wide < 44 || height < 44 || right > innerWidth || each.scrollWidth > wide + 1)
            );
          })
          .map(({ id }) => id);
      assert.deepEqual(await viewer.page.evaluate(misfits), []);
    }
  });
});
