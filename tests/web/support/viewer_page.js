// The viewer, as its user meets it, in each browser and by each kind of pointer.

import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { launchBrowser, newPage, PATIENCE_MS, touch } from './browser.js';
import { startServer } from './server.js';

/** Past the time within which two clicks are a double one. */
const BETWEEN_CLICKS_MS = 450;
const DEVICES = { mouse: {}, touch: { hasTouch: true, viewport: { width: 360, height: 640 } } };

export const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const shifted = ({ x, y }, dx, dy) => ({ x: x + dx, y: y + dy });
export const ball = (id, x, more) => ({ id, sphere: { center: { x }, radius: 1 }, ...more });
export const THREE_BALLS = { putObjects: [ball('left', -3), ball('middle', 0), ball('right', 3)] };

/**
 * Runs `define(it)` for each browser. `it(name, body)` is a test by mouse and another by touch, and
 * `it.mouse` or `it.touch` is one of them. A body gets `{t, server, open, view}`.
 */
export function inEachBrowser(title, define) {
  for (const name of ['Chromium', 'Firefox']) {
    test(`${title}, in ${name}`, async (suite) => {
      const browser = await launchBrowser(name);
      suite.after(() => browser.close());
      const cases = [];
      const by =
        (...pointers) =>
        (what, body) =>
          cases.push(...pointers.map((pointer) => [what, body, pointer]));
      define(Object.assign(by('mouse', 'touch'), { mouse: by('mouse'), touch: by('touch') }));

      for (const [what, body, pointer] of cases) {
        await suite.test(`${what} (${pointer})`, async (t) => {
          const server = await startServer(t, { flags: ['--demo'] });
          const open = (url) => ViewerPage.open(t, browser, url, pointer);
          /** Opens the viewer on a scene, after an edit if one is given. */
          const view = async (scene, edit) => {
            if (edit) await server.edit(scene, edit);
            const viewer = await open(`${server.url}/#${new URLSearchParams({ scene })}`);
            await viewer.sharp();
            return viewer;
          };
          await body({ t, server, open, view });
        });
      }
    });
  }
}

/** Runs in the page before its own scripts. Browsers differ in what they let a driver see. */
function keepRecords() {
  const send = window.fetch;
  window.fetch = (url, options) => {
    if (`${url}`.endsWith('/PickRay')) window.lastPick = JSON.parse(options.body);
    return send(url, options);
  };
  window.violations = [];
  addEventListener('securitypolicyviolation', (event) => window.violations.push(event.blockedURI));
  const write = navigator.clipboard?.writeText.bind(navigator.clipboard);
  if (write)
    navigator.clipboard.writeText = (text) => write(text).then(() => (window.copied = text));
  const link = URL.createObjectURL;
  URL.createObjectURL = (blob) => link((window.downloaded = blob));
}

export class ViewerPage {
  #lastClick = 0;

  static async open(t, browser, url, pointer) {
    const viewer = new ViewerPage();
    const isChromium = browser.browserType().name() === 'chromium';
    const permissions = isChromium ? ['clipboard-write'] : undefined;
    viewer.isTouch = pointer === 'touch';
    viewer.page = await newPage(t, browser, { permissions, ...DEVICES[pointer] });
    await viewer.page.addInitScript(keepRecords);
    await viewer.page.goto(url);
    return viewer;
  }

  /** Waits until a function is true. */
  async eventually(holds, what = holds) {
    for (const start = Date.now(); !(await holds()); await sleep(15)) {
      if (Date.now() - start < PATIENCE_MS) continue;
      throw new Error(`${what} is false, in:\n${await this.page.innerText('body')}`);
    }
  }

  /** The same for one that is run in the page. */
  until(holds, argument) {
    return this.eventually(() => this.page.evaluate(holds, argument), `${holds} for ${argument}`);
  }

  /** Waits until the picture has had its last pass. */
  sharp() {
    return this.until(
      () =>
        document.querySelector('#stage').ariaBusy === 'false' &&
        document.querySelector('#picture').width > 1,
    );
  }

  /** Waits until an element is shown with just this text, or with text that matches. */
  shows(selector, text) {
    return this.until(
      ([query, wanted, isPattern]) =>
        [...document.querySelectorAll(query)].some(
          (each) =>
            each.checkVisibility() &&
            (isPattern ? each.textContent.match(wanted) : each.textContent === wanted),
        ),
      [selector, text.source ?? text, text instanceof RegExp],
    );
  }

  /** The values of the panel's rows of this name. */
  rows(name) {
    return this.page.locator(`.account:visible dt:text-is("${name}") + dd`).allTextContents();
  }

  /** The middle of an element, and its top left, in the page. */
  async stage(selector = '.stage:visible') {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    return { x: x + width / 2, y: y + height / 2, left: x, top: y, width, height };
  }

  async click(at, times = 1) {
    await sleep(this.#lastClick + BETWEEN_CLICKS_MS - Date.now());
    if (this.isTouch) await touch(this.page, [[at]], times);
    else await this.page.mouse.click(Math.round(at.x), Math.round(at.y), { clickCount: times });
    this.#lastClick = Date.now();
  }

  /** Presses a control. */
  async press(selector) {
    if (!this.isTouch) return this.page.click(selector);
    await this.page.locator(selector).scrollIntoViewIfNeeded();
    await this.page.evaluate(() => {
      window.isPressed = false;
      addEventListener('click', () => (window.isPressed = true), { once: true });
    });
    await this.click(await this.stage(selector));
    await this.until(() => window.isPressed);
  }

  async drag(path) {
    if (this.isTouch)
      return touch(
        this.page,
        path.map((at) => [at]),
      );
    const [first, ...rest] = path.map(({ x, y }) => [Math.round(x), Math.round(y)]);
    await this.page.mouse.move(...first);
    await this.page.mouse.down();
    for (const place of rest) await this.page.mouse.move(...place);
    await this.page.mouse.up();
  }

  /** To about twice the size, by a pinch or the wheel. */
  async zoomIn(at) {
    if (this.isTouch)
      return touch(
        this.page,
        [30, 45, 60].map((dx) => [shifted(at, -dx, 0), shifted(at, dx, 0)]),
      );
    await this.page.mouse.move(Math.round(at.x), Math.round(at.y));
    await this.page.mouse.wheel(0, -300);
  }

  /** The red, green, blue and alpha of each pixel of a canvas in a square about a place. */
  pixels(canvas, at, reach = 0) {
    return this.page.evaluate(
      ([selector, { x, y }, half]) => {
        const element = document.querySelector(selector);
        if (element.hidden) return [[0, 0, 0, 0]];
        const box = element.getBoundingClientRect();
        const scale = element.width / box.width;
        const side = Math.max(2 * half * scale, 1);
        const { data } = element
          .getContext('2d')
          .getImageData((x - half - box.x) * scale, (y - half - box.y) * scale, side, side);
        return Array.from({ length: data.length / 4 }, (_, i) => [...data.slice(4 * i, 4 * i + 4)]);
      },
      [canvas, at, reach],
    );
  }

  /** Whether a canvas has anything at a place in the page. */
  async covers(canvas, at, reach) {
    return (await this.pixels(canvas, at, reach)).some(([, , , alpha]) => alpha > 0);
  }

  /** Presses Copy for `hitscan` or `curl`, and gives what went to the clipboard. */
  async copy(form) {
    await this.press(`#as-${form}`);
    await this.press('#copy');
    await this.shows('#copy', 'Copied');
    return this.page.evaluate(() => window.copied);
  }

  /**
   * Gives a function from a point of the world to where the page draws it, by the camera that the
   * viewer sends with a hover.
   */
  async projector() {
    await this.sharp();
    const { x, y, left, top, width, height } = await this.stage();
    await this.page.evaluate(
      ([clientX, clientY]) => {
        window.lastPick = undefined;
        document
          .querySelector('#stage')
          .dispatchEvent(new PointerEvent('pointermove', { clientX, clientY, pointerId: 99 }));
      },
      [x, y],
    );
    await this.until(() => window.lastPick);
    const { view, projection } = await this.page.evaluate(() => {
      document.querySelector('#stage').dispatchEvent(new PointerEvent('pointerleave'));
      return window.lastPick.camera;
    });
    const apply = (m, v) => v.map((_, row) => v.reduce((sum, n, i) => sum + m[4 * i + row] * n, 0));
    return (point) => {
      const [cx, cy, , w] = apply(projection, apply(view, [...point, 1]));
      return {
        x: left + ((1 + cx / w) * width) / 2,
        y: top + ((1 - cy / w) * height) / 2,
      };
    };
  }
}
