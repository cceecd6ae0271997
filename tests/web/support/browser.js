// Headless browsers, and a second origin to load pages from.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { chromium, firefox } from 'playwright-core';

import { build } from '../../../client/js/node_modules/esbuild/lib/main.js';
import { ROOT } from './server.js';

const EXAMPLE = path.join(ROOT, 'client/js/example');
/** Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export function launchBrowser(name = 'Chromium') {
  // Playwright drives a stock Firefox by WebDriver BiDi.
  const firefoxUserPrefs = { 'dom.w3c_touch_events.enabled': 1, 'network.proxy.type': 0 };
  const executablePath = process.env[name.toUpperCase()] || undefined;
  if (name === 'Firefox')
    return firefox.launch({ channel: 'moz-firefox', executablePath, firefoxUserPrefs });
  // Without a path, Playwright runs its own build.
  return chromium.launch({ executablePath, args: ['--disable-quic', '--no-proxy-server'] });
}

/** Puts fingers down, moves them and lifts them. Each step has a place for every finger. */
export async function touch(page, steps, times = 1) {
  if (page.context().browser().browserType().name() === 'chromium') {
    const session = await page.context().newCDPSession(page);
    const start = Date.now() / 1000;
    const typeOf = (i) => (i === 0 ? 'touchStart' : i < steps.length ? 'touchMove' : 'touchEnd');
    for (let time = 0; time < times; time++) {
      for (const [i, touchPoints] of [...steps, []].entries()) {
        // A finger that is lifted on the move flings, and the next tap would only stop that.
        if (i === steps.length && i > 1) await sleep(150);
        // A busy machine must not stretch a double tap.
        await session.send('Input.dispatchTouchEvent', {
          type: typeOf(i),
          touchPoints,
          timestamp: times > 1 ? start + time / 10 : undefined,
        });
      }
    }
    return session.detach();
  }
  // Playwright has no touch over BiDi yet, so its session is borrowed.
  const session = page._connection.toImpl(page).delegate._session;
  const actions = steps[0].map((_, finger) => {
    const [first, ...rest] = steps.map((step) => ({
      type: 'pointerMove',
      x: Math.round(step[finger].x),
      y: Math.round(step[finger].y),
    }));
    const [down, up] = ['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 }));
    return {
      type: 'pointer',
      id: `finger ${finger}`,
      parameters: { pointerType: 'touch' },
      actions: Array(times)
        .fill([first, down, ...rest, up])
        .flat(),
    };
  });
  await session.send('input.performActions', { context: session.sessionId, actions });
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
