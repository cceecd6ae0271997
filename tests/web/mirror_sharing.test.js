// A mirror beside restarts, other tools and other mirrors.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Mirror } from '../../client/js/dist/three/mirror.js';
import { makeCameras, makeScene } from '../../client/js/example/scene.js';
import { namesSeen, pixelOf, RECT, THREE } from './support/raycaster.js';
import { startServer } from './support/server.js';

const { perspective } = makeCameras(RECT.width / RECT.height);

async function eventually(holds) {
  for (const start = Date.now(); !holds(); await sleep(5)) assert.ok(Date.now() - start < 60_000);
}

function pageOn(server) {
  const [scene, mirror] = [makeScene(), new Mirror(server)];
  return {
    scene,
    mirror,
    get: (name) => scene.getObjectByName(name),
    sync: () => mirror.sync(scene),
    nameAt: async (...point) =>
      (await mirror.pick(perspective, RECT, ...pixelOf(perspective, ...point)))?.object.name,
  };
}

test('a pick is right after a restart, and leaves what is not the mirror’s alone', async (t) => {
  let server = await startServer(t);
  const page = pageOn(server);
  await page.sync();
  await server.stop();
  await assert.rejects(page.nameAt(0, 0.9, 3), /is hitscan-server at http/);
  server = await server.restart();
  assert.equal(await page.nameAt(0, 0.9, 3), 'gem');

  await server.edit('', {
    clear: true,
    putObjects: [{ id: 'dome', sphere: { center: { z: 3 }, radius: 4 } }],
  });
  assert.equal(await page.nameAt(0, 0.9, 3), 'gem');
  assert.equal((await server.call('SceneService/GetScene', {})).scene.objectCount, '22');
});

test('two mirrors of one scene each pick what they show', async (t) => {
  const server = await startServer(t);
  const [one, other] = [pageOn(server), pageOn(server)];
  const revision = async () => (await server.call('SceneService/GetScene', {})).scene.revision;
  await one.sync();
  const first = await revision();
  await other.sync();
  assert.equal(await revision(), first);

  other.get('gem').position.x = 2;
  await other.sync();
  for (let turn = 0; turn < 3; turn++) {
    assert.deepEqual(await Promise.all([one.nameAt(0, 0.9, 3), other.nameAt(2, 0.9, 3)]), [
      'gem',
      'gem',
    ]);
  }
});

test('mirrors that follow end with the same scene, and then fall quiet', async (t) => {
  let server = await startServer(t);
  const stop = new AbortController();
  const following = [];
  t.after(() => stop.abort());
  const join = async () => {
    const page = pageOn(server);
    following.push(page.mirror.follow(page.scene, { signal: stop.signal }));
    await page.sync();
    return page;
  };
  const [one, other] = [await join(), await join()];

  one.get('ring').parent.rotateY(0.4);
  one.get('knot').visible = false;
  one.get('post').setMatrixAt(3, new THREE.Matrix4().setPosition(2, 2, 4));
  other.get('gem').removeFromParent();
  other.scene.add(
    Object.assign(new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2)), { name: 'crate' }).translateZ(3),
  );
  await Promise.all([one.sync(), other.sync()]);
  await eventually(() => one.get('crate') && !one.get('gem') && !other.get('knot').visible);

  const late = await join();
  assert.equal(late.get('knot').visible, false);
  const { scene: before } = await server.call('SceneService/GetScene', {});
  const placeOf = (page) => page.get('ring').matrixWorld.toArray();
  for (const page of [one, other]) await page.sync();
  assert.ok(placeOf(one).every((number, i) => Math.abs(number - placeOf(other)[i]) < 1e-12));
  assert.deepEqual((await server.call('SceneService/GetScene', {})).scene, before);
  assert.equal(await other.nameAt(2, 2.51, 4), 'post');

  server = await server.restart();
  one.get('crate').position.x = -2;
  await one.sync();
  await eventually(
    () => other.get('crate').position.x === -2 && late.get('crate').position.x === -2,
  );
  other.get('knot').removeFromParent();
  assert.ok((await namesSeen(other.mirror, other.scene, perspective)).includes('crate'));
  stop.abort();
  await Promise.all(following);
});
