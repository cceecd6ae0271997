// What gltfpack and glTF-Transform write, against three.js's loader and Raycaster.

import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

import { Document, NodeIO } from '@gltf-transform/core';
import {
  ALL_EXTENSIONS,
  EXTMeshGPUInstancing,
  KHRDracoMeshCompression,
} from '@gltf-transform/extensions';
import draco from 'draco3dgltf';

import * as THREE from '../../client/js/node_modules/three/build/three.module.js';
import { MeshoptDecoder } from '../../client/js/node_modules/three/examples/jsm/libs/meshopt_decoder.module.js';
import { GLTFLoader } from '../../client/js/node_modules/three/examples/jsm/loaders/GLTFLoader.js';
import { ROOT, run, startServer } from './support/server.js';

/** three.js rounds a skin's weights again after it has normalised them. */
const TOLERANCE = 1e-5;

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
  'draco3d.decoder': await draco.createDecoderModule(),
  'draco3d.encoder': await draco.createEncoderModule(),
});

/** A bent, swollen ball on a rig in centimetres, above a row of three turned instances. */
function makeModel() {
  const model = new Document();
  const buffer = model.createBuffer();
  const accessor = (type, array) =>
    model.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const floats = (type, numbers) => accessor(type, new Float32Array(numbers));
  const primitiveOf = (geometry) =>
    model
      .createPrimitive()
      .setAttribute('POSITION', floats('VEC3', geometry.attributes.position.array))
      .setIndices(accessor('SCALAR', geometry.index.array));

  const ball = new THREE.SphereGeometry(1, 16, 12);
  const xyz = [...ball.attributes.position.array];
  const shares = xyz.filter((_, i) => i % 3 === 1).map((y) => (y + 1) / 2);
  const swelling = floats(
    'VEC3',
    xyz.map((x, i) => (i % 3 === 0 ? x : 0)),
  );
  const body = primitiveOf(ball)
    .setAttribute('JOINTS_0', accessor('VEC4', new Uint8Array(shares.flatMap(() => [0, 1, 0, 0]))))
    .setAttribute(
      'WEIGHTS_0',
      floats(
        'VEC4',
        shares.flatMap((share) => [1 - share, share, 0, 0]),
      ),
    )
    .addTarget(model.createPrimitiveTarget().setAttribute('POSITION', swelling));
  const head = model.createNode('head').setTranslation([60, 40, 0]).setRotation([0, 0, 0.6, 0.8]);
  const hips = model.createNode('hips').addChild(head);
  const { elements } = new THREE.Matrix4().makeScale(100, 100, 100);
  const skin = model.createSkin().addJoint(hips).addJoint(head);
  skin.setInverseBindMatrices(floats('MAT4', [...elements, ...elements]));
  const figure = model.createNode('figure').setSkin(skin);
  figure.setMesh(model.createMesh().addPrimitive(body).setWeights([0.5]));
  const rig = model.createNode('rig').setScale([0.01, 0.01, 0.01]).addChild(hips).addChild(figure);

  const instances = model
    .createExtension(EXTMeshGPUInstancing)
    .createInstancedMesh()
    .setAttribute('TRANSLATION', floats('VEC3', [-2, 0, 0, 0, 0, 1, 2, 0, 2]))
    .setAttribute('ROTATION', floats('VEC4', [0, 0, 0, 1, 0.6, 0, 0, 0.8, 0, 0.6, 0, 0.8]));
  const rings = model.createNode('rings').setTranslation([0, -2, 0]);
  rings.setMesh(model.createMesh().addPrimitive(primitiveOf(new THREE.TorusGeometry(0.6, 0.3))));
  rings.setExtension('EXT_mesh_gpu_instancing', instances);

  model.getRoot().setDefaultScene(model.createScene().addChild(rig).addChild(rings));
  return model;
}

/** Each writes the model to a file, and gives the bytes for three.js. */
const packedBy = (flags) => async (file) => {
  const plain = `${file}.plain.glb`;
  await io.write(plain, makeModel());
  const gltfpack = path.join(ROOT, 'tests/web/node_modules/.bin/gltfpack');
  await run(gltfpack, ['-i', plain, '-o', file, ...flags]);
  return new Uint8Array(await readFile(file));
};
const writers = {
  gltfpack: packedBy([]),
  'gltfpack -cc': packedBy(['-cc']),
  'glTF-Transform with Draco': async (file) => {
    const model = makeModel();
    model.createExtension(KHRDracoMeshCompression).setRequired(true);
    await io.write(file, model);
    // three.js decodes Draco only in a browser's workers.
    const decoded = await io.read(file);
    decoded.disposeExtension('KHR_draco_mesh_compression');
    return io.writeBinary(decoded);
  },
};

for (const [name, write] of Object.entries(writers)) {
  test(`rays agree with the Raycaster on a skinned, morphed, instanced model: ${name}`, async (t) => {
    const folder = await mkdtemp(path.join(tmpdir(), 'hitscan-'));
    t.after(() => rm(folder, { recursive: true }));
    const file = path.join(folder, 'model.glb');
    const bytes = await write(file);
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
    const { scene } = await loader.parseAsync(bytes.slice().buffer, '');
    scene.updateMatrixWorld();
    const server = await startServer(t);
    await server.shell(`hitscan load '${file}' --scene packed`);

    const origins = Array.from({ length: 1600 }, (_, i) => [
      -3.013 + 0.151 * (i % 40),
      -3.007 + 0.127 * Math.floor(i / 40),
      10,
    ]);
    const { hits } = await server.call('QueryService/CastRays', {
      scene: 'packed',
      rays: origins.flatMap((origin) => [...origin, 0, 0, -1]),
    });
    const kinds = new Set();
    for (const [i, origin] of origins.entries()) {
      const down = new THREE.Vector3(0, 0, -1);
      const [hit] = new THREE.Raycaster(new THREE.Vector3(...origin), down).intersectObject(scene);
      const ours = Number(hits.distances[i]);
      assert.ok(
        hit ? Math.abs(ours - hit.distance) < TOLERANCE : ours === Infinity,
        `${ours} against ${hit?.distance} from ${origin}`,
      );
      if (hit) kinds.add(hit.object.isSkinnedMesh ? 'skin' : hit.instanceId);
    }
    assert.deepEqual([...kinds].sort(), [0, 1, 2, 'skin']);
  });
}
