// The JavaScript package, as users get it.

import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';

import { Client, Code, Topology } from '../../client/js/dist/index.js';
import { ROOT, run, startServer } from './support/server.js';

const PACKAGE = path.join(ROOT, 'client/js');

test('installed from a tarball, it has its types and runs the docs’ programs', async (t) => {
  const cwd = await mkdtemp(path.join(tmpdir(), 'hitscan-'));
  t.after(() => rm(cwd, { recursive: true }));
  // It is built already, and other tests are reading that.
  await run('cp', ['-r', `${PACKAGE}/package.json`, `${PACKAGE}/dist`, cwd]);
  const manifest = JSON.parse(await readFile(`${cwd}/package.json`));
  await writeFile(`${cwd}/package.json`, JSON.stringify({ ...manifest, scripts: {} }));
  const tarball = (await run('npm', ['pack', '--silent'], { cwd })).stdout.trim();
  await rm(`${cwd}/dist`, { recursive: true });
  await writeFile(`${cwd}/package.json`, '{"type": "module"}');
  await run('npm', ['install', '--prefer-offline', '--no-audit', `./${tarball}`], { cwd });
  const project = await readFile(path.join(ROOT, 'CMakeLists.txt'), 'utf8');
  assert.equal(manifest.version, /project\(Hitscan VERSION (\S+)/.exec(project)[1]);

  const server = await startServer(t);
  const programs = [];
  for (const page of ['clients.md', 'examples/lag-compensation.md']) {
    const text = await readFile(path.join(ROOT, 'docs', page), 'utf8');
    const program = /```js\n(import [^\n]* from 'hitscan';.*?)```/s.exec(text)[1];
    const file = `${programs.length}.js`;
    programs.push(file);
    await writeFile(`${cwd}/${file}`, program.replace('http://127.0.0.1:8080', server.url));
    const promised = Array.from(
      program.matchAll(/console\.log.* \/\/ (.*\n)/g),
      (found) => found[1],
    );
    assert.equal((await run('node', [file], { cwd })).stdout, promised.join(''));
  }

  await writeFile(
    `${cwd}/wrong.js`,
    "import { Client } from 'hitscan';\nnew Client().upload({ edit: { putMesh: [] } });",
  );
  const flags =
    '--noEmit --strict --skipLibCheck --allowJs --checkJs --target es2022 --module nodenext';
  const tsc = `${PACKAGE}/node_modules/.bin/tsc`;
  const { stdout } = await run(tsc, [...flags.split(' '), ...programs, 'wrong.js'], { cwd }).catch(
    (error) => error,
  );
  assert.match(stdout, /^wrong\.js.*'putMesh' does not exist.*\n$/);
});

test('an upload keeps every field of a mesh, and every kind of change', async (t) => {
  const client = new Client(await startServer(t));
  const square = new Float32Array([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]);
  const putMeshes = [
    { id: 'empty' },
    { id: 'lines', positions: square, topology: Topology.LINES },
    {
      id: 'quad',
      positions: square,
      faceSizes: [4],
      uvs: [0, 0, 1, 0, 1, 1, 0, 1],
      reversedWinding: true,
      doubleSidedFaces: [0, 1],
    },
  ];
  const ids = Array.from({ length: 3000 }, (_, i) => `${i}`);
  await client.upload({
    edit: {
      options: { up: { z: 1 } },
      putMeshes,
      setPositions: [{ meshId: 'lines', positions: square.map((n) => 2 * n) }],
      putObjects: ids.map((id) => ({ id, shape: { case: 'meshId', value: 'quad' } })),
      setTransforms: {
        ids,
        transforms: new Float64Array(
          ids.flatMap((id) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, +id, 0, 0, 1]),
        ),
      },
      changeObjects: [{ objects: { ids: ['7'] }, addGroups: ['lucky'] }],
    },
  });
  const { scene } = await client.scenes.getScene({});
  assert.deepEqual(
    [scene.meshCount, scene.lineCount, scene.groupCount, scene.bounds.max.x, scene.options.up.z],
    [3n, 2n, 1n, 3000, 1],
  );
  putMeshes[1].positions = square.map((n) => 2 * n);
  const meshes = [];
  for await (const { part } of client.scenes.exportScene({})) meshes.push(...part.putMeshes);
  for (const [i, sent] of putMeshes.entries()) {
    for (const [field, value] of Object.entries(sent)) {
      assert.deepEqual(meshes[i][field], value instanceof Float32Array ? [...value] : value);
    }
  }
  await assert.rejects(
    client.upload({ edit: { putMeshes: [{ id: 'a' }, { id: 'a' }] } }),
    /"a" more than once/,
  );
  await assert.rejects(client.upload({ edit: {}, expectedRevision: 1n }), { code: Code.Aborted });
});

test('a watch goes on through a restart, and ends with its signal', async (t) => {
  let server = await startServer(t);
  const stop = new AbortController();
  await assert.rejects(new Client(server).watch({}).next(), { code: Code.NotFound });
  await server.edit('', {});
  const watch = new Client(server).watch({}, { signal: stop.signal });
  const next = async () => (await watch.next()).value;
  await next();
  await server.edit('', { putObjects: [{ id: 'ball', sphere: {} }] });
  assert.deepEqual((await next()).changedObjects, ['ball']);
  server = await server.restart();
  assert.ok((await next()).sceneDeleted);
  await server.edit('', {});
  assert.ok((await next()).reset);
  const last = watch.next();
  stop.abort();
  assert.ok((await last).done);
});
