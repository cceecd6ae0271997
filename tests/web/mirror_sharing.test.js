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

function pageOn(server, scene = makeScene()) {
  const mirror = new Mirror(server);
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

/** Two pages that follow equal scenes. `settle` syncs one, and waits until the other has heard. */
async function twoPages(t, build) {
  const server = await startServer(t);
  const stop = new AbortController();
  t.after(() => stop.abort());
  const pages = [];
  for (let i = 0; i < 2; i++) {
    const page = pageOn(server, new THREE.Scene().add(...build()));
    page.following = page.mirror.follow(page.scene, { signal: stop.signal });
    await page.sync();
    pages.push(page);
  }
  const settle = async (page) => {
    await page.sync();
    for (const each of pages) await each.nameAt(0, 0, 0);
  };
  return { server, stop, settle, one: pages[0], other: pages[1] };
}

const box = (name, x = 0) =>
  Object.assign(new THREE.Mesh(new THREE.BoxGeometry()), { name }).translateX(x);

test('a page picks its own pose and geometry, whatever another has sent', async (t) => {
  const { one, other, settle } = await twoPages(t, () => {
    const geometry = new THREE.BoxGeometry();
    geometry.morphAttributes.position = [geometry.clone().translate(3, 0, 0).attributes.position];
    return [Object.assign(new THREE.Mesh(geometry), { name: 'posed' }), box('swapped', -4)];
  });
  one.get('posed').morphTargetInfluences[0] = 1;
  one.get('swapped').geometry = new THREE.SphereGeometry(2);
  await settle(one);
  for (const page of [other, one, other]) {
    assert.deepEqual(await namesSeen(page.mirror, page.scene, perspective), ['posed', 'swapped']);
  }
});

test('hiding, reparenting, a scale of 0 and new instances are followed', async (t) => {
  const { one, other, settle } = await twoPages(t, () => {
    const many = Object.assign(new THREE.InstancedMesh(new THREE.BoxGeometry(), undefined, 3), {
      name: 'many',
      count: 1,
    });
    return [
      new THREE.Group().add(box('member', 3)),
      box('parent').add(box('child', -3)),
      many.translateY(3),
    ];
  });
  const group = one.get('member').parent;
  group.visible = false;
  await settle(one);
  other.get('member').position.x = 4;
  await settle(other);
  group.visible = true;
  await settle(one);
  assert.deepEqual([await one.nameAt(4, 0, 0), await other.nameAt(4, 0, 0)], ['member', 'member']);

  one.scene.attach(one.get('child'));
  for (const edit of [(parent) => parent.translateZ(-5), (parent) => parent.removeFromParent()]) {
    edit(one.get('parent'));
    await settle(one);
    await settle(other);
    assert.deepEqual(
      [await one.nameAt(-3, 0, 0), await other.nameAt(-3, 0, 0)],
      ['child', 'child'],
    );
  }

  for (const scale of [0, 1]) {
    one.get('child').scale.setScalar(scale);
    await settle(one);
  }
  other.get('child').position.x = -5;
  await settle(other);
  assert.equal(await one.nameAt(-5, 0, 0), 'child');

  one.get('many').count = 2;
  one.get('many').setMatrixAt(1, new THREE.Matrix4().setPosition(2, 0, 0));
  await settle(one);
  const hit = await other.mirror.pick(perspective, RECT, ...pixelOf(perspective, 2, 3, 0));
  assert.deepEqual([hit.object, hit.instanceId], [other.get('many'), 1]);
});

test('edits made while the server is away are kept, and following ends with its signal', async (t) => {
  const { server, stop, one, other, settle } = await twoPages(t, () => [box('a'), box('b', 3)]);
  await server.stop();
  one.get('a').position.y = other.get('b').position.y = 2;
  for (const page of [one, other]) await assert.rejects(page.sync());
  await server.restart();
  await sleep(400);
  await settle(one);
  await settle(other);
  for (const page of [one, other])
    assert.deepEqual([page.get('a').position.y, page.get('b').position.y], [2, 2]);

  stop.abort();
  await Promise.all([one.following, other.following]);
  one.get('a').position.y = 4;
  await one.sync();
  assert.equal(await other.nameAt(0, 2, 0), 'a');
});

test('a mirror works beside a tool that edits without pause, under the same name', async (t) => {
  const server = await startServer(t);
  const page = pageOn(server, new THREE.Scene().add(box('wall')));
  let isBusy = true;
  const tools = [0, 1, 2].map(async () => {
    while (isBusy)
      await server.edit('', { putObjects: [{ id: 'wall', sphere: {}, groups: ['cad'] }] });
  });
  try {
    for (let x = 0; x < 5; x++) {
      page.get('wall').position.x = x;
      await page.sync();
      assert.equal(await page.nameAt(x, 0, 0), 'wall');
    }
  } finally {
    isBusy = false;
    await Promise.all(tools);
  }
  assert.equal((await server.call('SceneService/GetScene', {})).scene.objectCount, '2');
});

test('meshes that deform apart stay apart, and NaN spoils no other object', async (t) => {
  const [a, b, lost] = [box('a', -3), box('b', 3), box('lost')];
  b.geometry = a.geometry;
  const page = pageOn(await startServer(t), new THREE.Scene().add(a, b, lost));
  const edits = [
    () => {},
    () => a.geometry.scale(2, 2, 2),
    () => (a.geometry = a.geometry.clone()),
    () => a.geometry.translate(0, 3, 0),
    () => (lost.position.x = NaN),
  ];
  for (const edit of edits) {
    edit();
    await page.sync();
  }
  assert.deepEqual(
    [await page.nameAt(-3, 3, 0), await page.nameAt(3, 0, 0), await page.nameAt(0, 0, 0)],
    ['a', 'b', undefined],
  );
  b.geometry.attributes.position.setX(0, NaN).needsUpdate = true;
  await assert.rejects(page.sync(), /three\.js\/b has a vertex that is not finite/);
});
