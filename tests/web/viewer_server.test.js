// The viewer beside a server that changes, pauses, stops or wants a key.

import assert from 'node:assert/strict';

import { startServer } from './support/server.js';
import { ball, inEachBrowser, THREE_BALLS } from './support/viewer_page.js';

inEachBrowser('the viewer’s link', (it) => {
  it.mouse(
    'follows edits without polling, and changes scene from its menu',
    async ({ server, view }) => {
      const viewer = await view('edited', THREE_BALLS);
      const at = await viewer.projector();
      await viewer.click(at([0, 0, 0]));
      await viewer.shows('#answer h2', 'middle');
      assert.ok(await viewer.covers('#picture', at([3, 0, 0])));
      assert.match(await (await fetch(`${server.url}/metrics`)).text(), /^hitscan_watchers 1$/m);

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
      assert.equal(await viewer.page.evaluate(() => location.hash), '#scene=demo');
    },
  );

  it('says that it waits for a paused server, gives up, and comes back', async ({
    server,
    view,
  }) => {
    const viewer = await view('paused', THREE_BALLS);
    const at = await viewer.projector();
    await viewer.click(at([0, 0, 0]));
    await viewer.shows('#answer h2', 'middle');
    server.signal('SIGSTOP');
    await viewer.click(at([3, 0, 0]));
    await viewer.shows('#answer p', 'Waiting for the server…');
    assert.equal(await viewer.page.locator('#answer h2').count(), 0);
    await viewer.shows('#link', 'Waiting');
    await viewer.shows('#link', 'Not connected');
    await viewer.shows('#problem', 'The server does not answer.');
    server.signal('SIGCONT');
    await viewer.shows('#link', 'Live');
    assert.ok(await viewer.page.isHidden('#problem'));
    await viewer.click(at([3, 0, 0]));
    await viewer.shows('#answer h2', 'right');
  });

  it.mouse(
    'asks for a key, keeps it for the tab, and leaves it out of commands',
    async ({ t, open }) => {
      const locked = await startServer(t, { key: 'a-key-for-this-test' });
      await locked.edit('default', THREE_BALLS);
      assert.equal((await fetch(`${locked.url}/viewer/grpc-address`)).status, 401);
      const viewer = await open(locked.url);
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

  it('explains an empty server, and outlasts a restart with a click in it', async ({ t, open }) => {
    const empty = await startServer(t);
    const viewer = await open(empty.url);
    await viewer.shows('#empty h2', 'This server has no scenes yet');
    assert.match(
      await viewer.page.innerText('#empty'),
      /hitscan --server [\d.:]+ \\\s+load model\.glb/,
    );
    await empty.shell(await viewer.page.textContent('#empty-put'));
    await viewer.sharp();
    await viewer.click(await viewer.stage());
    await viewer.shows('#answer h2', 'ball');

    await empty.stop();
    await viewer.shows('#problem', 'The server does not answer.');
    await viewer.click(await viewer.stage());
    await viewer.shows('#answer p', /^Choose an object/);
    const restarted = await empty.restart();
    await restarted.edit('default', THREE_BALLS);
    await viewer.until(() => document.querySelector('#counts').textContent === '3 objects');
    assert.ok(await viewer.page.isHidden('#problem'));
  });
});
