// The real server and command, on ports of their own.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const BIN = path.resolve(ROOT, process.env.HITSCAN_BIN ?? 'build/bin');

/** Without the caller's own settings for Hitscan, or a proxy that would capture loopback. */
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^HITSCAN_|_proxy$/i.test(name)),
);

export const run = promisify(execFile);

/** A unary call in JSON, such as `QueryService/PickRay`, with no code of the package's. */
async function call({ url, key }, method, request) {
  const response = await fetch(`${url}/hitscan.v1.${method}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(request),
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.message), answer);
  return answer;
}

/** Starts a server that stops when the test ends. `http` is an address to listen on. */
export async function startServer(t, { flags = [], key, http = '127.0.0.1:0' } = {}) {
  const child = spawn(
    path.join(BIN, 'hitscan-server'),
    [
      '--in-memory',
      '--listen',
      '127.0.0.1:0',
      '--http-listen',
      http,
      ...flags,
      ...(key ? ['--api-key', key] : []),
    ],
    { env: ENVIRONMENT, stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const stop = async () => {
    child.ref();
    if (child.kill('SIGKILL')) await once(child, 'exit');
  };
  t.after(stop);

  let log = '';
  const [url, grpc] = await new Promise((resolve, reject) => {
    child.on('error', reject);
    child.on('exit', () => reject(new Error(`The server stopped:\n${log}`)));
    child.stderr.on('data', (text) => {
      log += text;
      const found = /HTTP calls at (http:\/\/[\d.:]+).*listening on ([\d.:]+)\D/s.exec(log);
      if (found) resolve(found.slice(1));
    });
  });

  // A server that a failed test starts too late to stop must not keep the run from ending.
  child.unref();
  child.stderr.unref();
  process.setMaxListeners(0).on('exit', () => child.kill('SIGKILL'));

  const env = {
    ...ENVIRONMENT,
    PATH: `${BIN}:${process.env.PATH}`,
    HITSCAN_SERVER: grpc,
    ...(key && { HITSCAN_API_KEY: key }),
  };
  return {
    url,
    key,
    grpc,
    stop,
    log: () => log,
    signal: (name) => child.kill(name),
    /** Kills it, and starts an empty one at the same address. */
    restart: () => stop().then(() => startServer(t, { flags, key, http: new URL(url).host })),
    call: (method, request) => call({ url, key }, method, request),
    edit: (scene, edit) => call({ url, key }, 'SceneService/UpdateScene', { scene, edit }),
    /** Runs a command as a user would paste it, and gives what it prints. */
    shell: async (command, more) =>
      (await run('bash', ['-c', command], { env: { ...env, ...more } })).stdout,
  };
}
