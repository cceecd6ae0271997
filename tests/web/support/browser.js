// Headless Chromium, and a second origin to load pages from.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';

import { chromium } from 'playwright-core';

import { build } from '../../../client/js/node_modules/esbuild/lib/main.js';
import { ROOT } from './server.js';

const EXAMPLE = path.join(ROOT, 'client/js/example');
/** Only a failing test waits this long. */
const PATIENCE_MS = 120_000;

export function launchBrowser() {
  // Without a path, Playwright runs its own build.
  const executablePath = process.env.CHROMIUM || undefined;
  return chromium.launch({ executablePath, args: ['--disable-quic', '--no-proxy-server'] });
}

/** A page that closes when the test ends, and fails the test if a script in it throws. */
export async function newPage(t, browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 840, height: 448 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  t.after(async () => {
    await context.close();
    if (errors.length > 0) throw errors[0];
  });
  return page;
}

function bundle(source) {
  const stdin = { contents: source, resolveDir: EXAMPLE };
  return build({ stdin, bundle: true, format: 'esm', write: false }).then(
    ({ outputFiles }) => outputFiles[0].text,
  );
}

/**
 * Serves the three.js example until the test ends, with an empty page at /blank and the package at
 * /hitscan.js. Gives its origin.
 */
export async function serveExample(t) {
  const files = {
    '/': await readFile(path.join(EXAMPLE, 'index.html')),
    '/blank': '',
    '/bundle.js': await bundle("import './main.js';"),
    '/hitscan.js': await bundle("export * from 'hitscan';"),
  };
  const server = createServer(({ url }, response) => {
    const type = url.endsWith('.js') ? 'text/javascript' : 'text/html';
    response.writeHead(url in files ? 200 : 404, { 'content-type': type }).end(files[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
