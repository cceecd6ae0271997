// The Connect project's own client, with no code of Hitscan's.

import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';

import { createFileRegistry, fromBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { Code, createClient } from '@connectrpc/connect';
import { createConnectTransport } from '@connectrpc/connect-web';

import { ROOT, run, startServer } from './support/server.js';

const buf = path.join(ROOT, 'tests/web/node_modules/.bin/buf');
const built = await run(buf, ['build', 'proto', '--output', '-'], {
  cwd: ROOT,
  encoding: 'buffer',
});
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, built.stdout));

const cameraOf = (size) => ({
  projection: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -2, 0],
  viewport: { width: size, height: size },
  clipSpace: registry
    .getEnum('hitscan.v1.ClipSpace')
    .values.find(({ name }) => name === 'CLIP_SPACE_OPENGL').number,
});

async function collect(stream) {
  const messages = [];
  for await (const message of stream) messages.push(message);
  return messages;
}

for (const useBinaryFormat of [false, true]) {
  test(`a stock Connect client, in ${useBinaryFormat ? 'binary' : 'JSON'}`, async (t) => {
    const server = await startServer(t, { key: 'a-key-for-this-test' });
    const transport = createConnectTransport({ baseUrl: server.url, useBinaryFormat });
    const scenes = createClient(registry.getService('hitscan.v1.SceneService'), transport);
    const queries = createClient(registry.getService('hitscan.v1.QueryService'), transport);
    const options = { headers: { authorization: `Bearer ${server.key}` }, timeoutMs: 600_000 };

    const shape = { case: 'sphere', value: { center: { z: -5 }, radius: 1 } };
    const edit = { putObjects: [{ id: 'ball', shape, metadata: { size: 'größer' } }] };
    const { revision } = await scenes.updateScene({ edit }, options);

    await t.test('picks what it has put', async () => {
      const answer = await queries.pickRay({ camera: cameraOf(800), x: 400, y: 400 }, options);
      assert.equal(answer.revision, revision);
      assert.deepEqual(
        answer.hits.map((hit) => [hit.objectId, hit.distance, hit.metadata.size]),
        [['ball', 4, 'größer']],
      );
    });

    await t.test('reads a streamed picture', async () => {
      const size = useBinaryFormat ? 601 : 101;
      const bands = await collect(queries.render({ camera: cameraOf(size) }, options));
      if (useBinaryFormat) assert.ok(bands.length > 1);
      const distances = bands.flatMap(({ hits }) => hits.distances);
      assert.equal(distances.length, size * size);
      assert.equal(distances[0], Infinity);
      assert.equal(distances[(size * size - 1) / 2], 4);
      assert.deepEqual(
        bands.flatMap(({ hits }) => hits.objectIds),
        ['ball'],
      );
    });

    await t.test('gets errors with their codes and causes', async () => {
      const missing = { code: Code.NotFound, rawMessage: /scene "shop" does not exist/ };
      await assert.rejects(scenes.getScene({ scene: 'shop' }, options), missing);
      await assert.rejects(
        collect(queries.render({ scene: 'shop', camera: cameraOf(1) }, options)),
        missing,
      );
      await assert.rejects(queries.pickRay({}, options), {
        code: Code.InvalidArgument,
        rawMessage: /camera/,
      });
      await assert.rejects(scenes.listScenes({}), { code: Code.Unauthenticated });
      await assert.rejects(collect(scenes.exportScene({})), { code: Code.Unauthenticated });
    });
  });
}
