// The mirror against three.js's own Raycaster. It needs no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Mirror } from '../../client/js/dist/three/mirror.js';
import { makeCameras, makeScene } from '../../client/js/example/scene.js';
import { Line2 } from '../../client/js/node_modules/three/examples/jsm/lines/Line2.js';
import { useLightFetch } from './support/light_fetch.js';
import {
  identity,
  namesSeen,
  pixelOf,
  raycast,
  RECT,
  THREE,
  TOLERANCE,
} from './support/raycaster.js';
import { startServer } from './support/server.js';

const { perspective } = makeCameras(RECT.width / RECT.height);
const named = (name, object) => Object.assign(object, { name });

for (const [kind, camera] of Object.entries(makeCameras(RECT.width / RECT.height))) {
  test(`picks agree with the Raycaster on 10,000 pixels: ${kind}`, async (t) => {
    const scene = makeScene();
    const mirror = new Mirror(await startServer(t), 'threejs');
    await mirror.sync(scene);
    useLightFetch(t);
    // The Raycaster starts an orthographic ray in the camera's plane, and Hitscan in the near plane.
    const head = camera.isOrthographicCamera ? camera.near : 0;

    const names = new Set();
    let [hits, worst] = [0, 0];
    const compare = async (x, y) => {
      const ours = await mirror.pick(camera, RECT, x, y);
      const theirs = raycast(scene, camera, x, y);
      assert.deepEqual(identity(ours), identity(theirs), `at ${x}, ${y}`);
      if (!ours) return;
      hits++;
      names.add(ours.object.name);
      worst = Math.max(
        worst,
        ours.point.distanceTo(theirs.point),
        Math.abs(ours.distance + head - theirs.distance),
      );
    };
    for (let i = 0; i < RECT.width * RECT.height; i++) {
      await compare(RECT.x + (i % RECT.width) + 0.5, RECT.y + Math.floor(i / RECT.width) + 0.5);
    }

    t.diagnostic(
      `${hits} hits and ${RECT.width * RECT.height - hits} misses; points and distances within ${worst}`,
    );
    assert.ok(worst < TOLERANCE);
    assert.deepEqual([...names].sort(), ['floor', 'gem', 'knot', 'mirrored ring', 'post', 'ring']);
  });
}

test('the mirror follows moves, new vertices, hiding and removal', async (t) => {
  const server = await startServer(t);
  const scene = makeScene();
  const mirror = new Mirror(server, 'threejs');
  const synced = async () => {
    await mirror.sync(scene);
    return (await server.call('SceneService/GetScene', { scene: 'threejs' })).scene;
  };
  const first = await synced();
  assert.deepEqual([first.objectCount, first.meshCount], ['21', '5']);
  assert.equal((await synced()).revision, first.revision);

  const [gem, knot, floor] = ['gem', 'knot', 'floor'].map((name) => scene.getObjectByName(name));
  gem.position.set(0, 1, 0);
  gem.geometry.scale(3, 3, 3);
  floor.geometry.setAttribute('position', new THREE.BoxGeometry(40, 0.2, 40).attributes.position);
  floor.geometry.computeBoundingSphere();
  knot.removeFromParent();
  scene.getObjectByName('post').visible = false;
  const second = await synced();
  assert.deepEqual([second.objectCount, second.meshCount], ['20', '4']);
  assert.equal(
    (await mirror.pick(perspective, RECT, ...pixelOf(perspective, 0, 0.5, 5))).object,
    floor,
  );
  for (const [x, y, name] of [
    [92, 45, 'gem'],
    [31, 50, 'floor'],
  ]) {
    const hit = await mirror.pick(perspective, RECT, x, y);
    assert.equal(hit.object.name, name);
    assert.ok(hit.point.distanceTo(raycast(scene, perspective, x, y).point) < TOLERANCE);
  }
});

test('the mirror culls the sides that the materials do', async (t) => {
  const material = (side) => new THREE.MeshBasicMaterial({ side });
  const { FrontSide, BackSide, DoubleSide } = THREE;
  const box = new THREE.BoxGeometry(3, 3, 3);
  const mixed = [BackSide, DoubleSide, BackSide, FrontSide, BackSide, DoubleSide].map(material);
  const leaf = new THREE.PlaneGeometry(3, 3).rotateY(Math.PI);
  const objects = {
    room: new THREE.Mesh(box.toNonIndexed(), material(BackSide)),
    mixed: new THREE.Mesh(box, mixed),
    plain: new THREE.Mesh(box, material(FrontSide)),
    leaf: new THREE.Mesh(leaf, material(DoubleSide)),
    culled: new THREE.Mesh(leaf, material(FrontSide)),
  };
  const scene = new THREE.Scene();
  for (const [i, [name, object]] of Object.entries(objects).entries()) {
    scene.add(Object.assign(object, { name }).translateX(3.5 * i - 7));
  }
  const mirror = new Mirror(await startServer(t), 'sides');
  const seen = () => mirror.sync(scene).then(() => namesSeen(mirror, scene, perspective));
  assert.deepEqual(await seen(), ['leaf', 'mixed', 'plain', 'room']);
  objects.culled.material.side = DoubleSide;
  mixed[1].side = FrontSide;
  assert.deepEqual(await seen(), ['culled', 'leaf', 'mixed', 'plain', 'room']);
});

test('batches, draw ranges, groups and layers are mirrored as they are drawn', async (t) => {
  const material = new THREE.MeshBasicMaterial();
  const batch = named('batch', new THREE.BatchedMesh(8, 2000, 6000, material));
  const shapes = [new THREE.BoxGeometry(2, 2, 2), new THREE.SphereGeometry(1.2, 12, 8)].map(
    (shape) => batch.addGeometry(shape),
  );
  for (let i = 0; i < 6; i++) {
    batch.setMatrixAt(
      batch.addInstance(shapes[i % 2]),
      new THREE.Matrix4().setPosition(3 * i - 8, 3, 0),
    );
  }
  batch.deleteInstance(1).setVisibleAt(4, false);
  const half = named('half', new THREE.Mesh(new THREE.SphereGeometry(2, 12, 8), material));
  half.geometry.setDrawRange(90, 150);
  const lid = named('lid', new THREE.Mesh(new THREE.BoxGeometry(3, 3, 3), Array(6).fill(material)));
  lid.geometry.groups.splice(3);
  const elsewhere = named('elsewhere', new THREE.Mesh(new THREE.BoxGeometry(3, 3, 3), material));
  elsewhere.layers.set(31);
  const scene = new THREE.Scene().add(batch, half, lid.translateX(4), elsewhere.translateX(-4));
  const mirror = new Mirror(await startServer(t));
  await mirror.sync(scene);
  assert.deepEqual(await namesSeen(mirror, scene, perspective), ['batch', 'half', 'lid']);
  const other = perspective.clone();
  other.layers.set(31);
  assert.equal((await mirror.pick(other, RECT, ...pixelOf(other, -4, 0, 0))).object, elsewhere);
});

test('what is not drawn takes no pick', async (t) => {
  const box = new THREE.BoxGeometry(2, 2, 2);
  const kept = new THREE.Mesh(box);
  const scene = new THREE.Scene().add(kept);
  for (const options of [
    { visible: false },
    { colorWrite: false },
    { transparent: true, opacity: 0 },
  ]) {
    const material = new THREE.MeshBasicMaterial(options);
    for (const by of [material, Array(6).fill(material)]) {
      scene.add(new THREE.Mesh(box, by));
      scene.children.at(-1).scale.setScalar(2);
    }
  }
  scene.add(new THREE.Mesh(new THREE.InstancedBufferGeometry().copy(box.clone().scale(2, 2, 2))));
  scene.add(new THREE.Mesh(), new THREE.Line());
  const mirror = new Mirror(await startServer(t));
  await mirror.sync(scene);
  assert.equal(
    (await mirror.pick(perspective, RECT, ...pixelOf(perspective, 0, 0, 0))).object,
    kept,
  );
});

test('lines and points are hit where they are drawn, unless a surface hides them', async (t) => {
  const through = (...points) =>
    new THREE.BufferGeometry().setAttribute(
      'position',
      new THREE.Float32BufferAttribute(points, 3),
    );
  const wide = new Line2();
  wide.geometry.setPositions([-6, 4, 0, 0, 4, 0, 6, 4, 0]);
  wide.material.linewidth = 6;
  const loop = new THREE.LineLoop(through(-6, 2, 0, -3, 2, 0, -3, -1, 0));
  const cloud = new THREE.Points(
    through(5, 0, 0, 9, 9, 9, 3, 0, -2).setIndex([2, 0]),
    new THREE.PointsMaterial({ size: 4, sizeAttenuation: false }),
  );
  const wall = new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2)).translateX(3).translateZ(-2);
  const mirror = new Mirror(await startServer(t));
  await mirror.sync(new THREE.Scene().add(wide, loop, cloud, wall));
  const at = async (point, down = 0, options = {}) => {
    const [x, y] = pixelOf(perspective, ...point);
    const hit = await mirror.pick(perspective, RECT, x, y + down, options);
    return hit && [hit.object, hit.index ?? hit.faceIndex];
  };
  assert.deepEqual(await at([3, 4, 0], 2), [wide, 1]);
  assert.equal(await at([3, 4, 0], -4), undefined);
  assert.equal(await at([0, 0, 0]), undefined);
  assert.deepEqual(await at([-4.5, 0.5, 0]), [loop, 2]);
  assert.equal(await at([-4.5, 0.5, 0], 3), undefined);
  assert.deepEqual(await at([-4.5, 0.5, 0], 3, { slack: 3 }), [loop, 2]);
  assert.deepEqual(await at([5, 0, 0], 1.5), [cloud, 0]);
  assert.equal((await at([3, 0, -2]))[0], wall);
});

test('skinned and morphed meshes follow their pose, and send only positions', async (t) => {
  const tube = new THREE.CylinderGeometry(1, 1, 6, 12, 6);
  const { position } = tube.attributes;
  const each = (of) =>
    Array.from({ length: position.count }, (_, i) => of(position.getY(i) / 6 + 0.5)).flat();
  tube.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      each(() => [0, 1, 0, 0]),
      4,
    ),
  );
  tube.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      each((w) => [1 - w, w, 0, 0]),
      4,
    ),
  );
  const arm = named('arm', new THREE.SkinnedMesh(tube));
  const bones = [new THREE.Bone(), new THREE.Bone()];
  arm.add(bones[0].add(bones[1])).bind(new THREE.Skeleton(bones));
  const ball = new THREE.SphereGeometry(1.5, 12, 8);
  ball.morphAttributes.position = [ball.clone().scale(2, 0.5, 1).attributes.position];
  const balls = [-5, 5].map((x) => named('ball', new THREE.Mesh(ball)).translateX(x));
  const scene = new THREE.Scene().add(arm, ...balls);
  const server = await startServer(t);
  const mirror = new Mirror(server);
  const meshIds = async () =>
    (await server.call('SceneService/ListObjects', {})).objects.map(({ meshId }) => meshId);

  await mirror.sync(scene);
  const first = await meshIds();
  for (const angle of [0.5, -1]) {
    bones[1].rotation.z = angle;
    arm.position.z = angle;
    balls[0].morphTargetInfluences[0] = Math.abs(angle);
    await mirror.sync(scene);
    arm.computeBoundingSphere();
    assert.deepEqual(await namesSeen(mirror, scene, perspective), ['arm', 'ball']);
  }
  assert.deepEqual(await meshIds(), first);
});
