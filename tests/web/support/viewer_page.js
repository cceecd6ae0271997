// The viewer, as its user meets it.

import { newPage } from './browser.js';

export class ViewerPage {
  /** The address of every request that the page or its worker has made. */
  requests = [];
  /** What the browser has said about the page's Content-Security-Policy. */
  violations = [];

  static async open(t, browser, url, options) {
    const viewer = new ViewerPage();
    const permissions = ['clipboard-read', 'clipboard-write'];
    viewer.page = await newPage(t, browser, { permissions, ...options });
    viewer.page.context().on('request', (request) => viewer.requests.push(request.url()));
    viewer.page.on('console', (message) => {
      if (/Content.Security.Policy/.test(message.text())) viewer.violations.push(message.text());
    });
    await viewer.page.goto(url);
    return viewer;
  }

  /** Waits until the picture has had its last pass. */
  sharp() {
    return this.page.waitForFunction(
      () =>
        document.querySelector('#stage').ariaBusy === 'false' &&
        document.querySelector('#picture').width > 1,
    );
  }

  /** Waits until an element is shown with just this text. */
  shows(selector, text) {
    return this.page.waitForFunction(
      ([query, wanted]) =>
        [...document.querySelectorAll(query)].some(
          (each) => each.checkVisibility() && each.textContent === wanted,
        ),
      [selector, text],
    );
  }

  /** The values of the panel's rows of this name. */
  rows(name) {
    return this.page.locator(`#answer dt:text-is("${name}") + dd`).allTextContents();
  }

  /** The middle of the stage, and its top left, in the page. */
  async stage() {
    const { x, y, width, height } = await this.page.locator('#stage').boundingBox();
    return { x: x + width / 2, y: y + height / 2, left: x, top: y };
  }

  async click({ x, y }) {
    await this.page.mouse.click(x, y);
  }

  async drag([first, ...rest]) {
    await this.page.mouse.move(first.x, first.y);
    await this.page.mouse.down();
    for (const { x, y } of rest) await this.page.mouse.move(x, y);
    await this.page.mouse.up();
  }

  /** Whether a canvas has anything at a place in the page. */
  covers(canvas, at) {
    return this.page.locator(canvas).evaluate((element, { x, y }) => {
      if (element.hidden) return false;
      const box = element.getBoundingClientRect();
      const scale = element.width / box.width;
      return (
        element.getContext('2d').getImageData((x - box.x) * scale, (y - box.y) * scale, 1, 1)
          .data[3] > 0
      );
    }, at);
  }

  /** Presses Copy for `hitscan` or `curl`, and gives what the clipboard then holds. */
  async copy(form) {
    await this.page.click(`#as-${form}`);
    await this.page.click('#copy');
    await this.shows('#copy', 'Copied');
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /**
   * Gives a function from a point of the world to where the page draws it, by the camera that the
   * viewer sends with a hover.
   */
  async projector() {
    await this.sharp();
    const { x, y, left, top } = await this.stage();
    await this.page.mouse.move(0, 0);
    const sent = this.page.waitForRequest(/PickRay$/);
    await this.page.mouse.move(x, y);
    const { view, projection, viewport } = (await sent).postDataJSON().camera;
    await this.page.mouse.move(0, 0);
    const apply = (m, v) => v.map((_, row) => v.reduce((sum, n, i) => sum + m[4 * i + row] * n, 0));
    return (point) => {
      const [cx, cy, , w] = apply(projection, apply(view, [...point, 1]));
      return {
        x: left + ((1 + cx / w) * viewport.width) / 2,
        y: top + ((1 - cy / w) * viewport.height) / 2,
      };
    };
  }
}
