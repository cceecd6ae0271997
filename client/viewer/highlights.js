// Tints and outlines the selected objects and the one under the cursor, on a canvas of their own.

import { byId } from './dom.js';
import { pixelSize } from './view.js';

/** @import { Picture } from './picture.js' */

/** @type {(...rgba: number[]) => number} */
const packed = (...rgba) => new Uint32Array(new Uint8Array(rgba).buffer)[0];

const [HOVERED, SELECTED] = [1, 2];
const FILLS = [0, packed(255, 255, 255, 26), packed(255, 184, 77, 56)];
const OUTLINES = [0, packed(255, 255, 255, 200), packed(255, 184, 77, 255)];
/** In CSS pixels. */
const OUTLINE_WIDTH = 2;

/**
 * @param {Picture['shown']} shown
 * @param {Set<string>} selected
 * @param {string | undefined} hovered
 */
export function drawHighlights(shown, selected, hovered) {
  const canvas = byId('highlights', HTMLCanvasElement);
  const styles = Uint8Array.from(shown?.ids ?? [], (id) =>
    selected.has(id) ? SELECTED : id === hovered ? HOVERED : 0,
  );
  canvas.hidden = !styles.some(Boolean);
  if (!shown || canvas.hidden) return;

  const { objects, depths, view } = shown;
  const { width, height } = shown.image;
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const reach = Math.max(Math.round((OUTLINE_WIDTH * width) / view.width), 1);
  const slack = (0.05 * pixelSize(view, view.distance)) / view.distance;
  /**
   * Whether pixel i's object ends on the way to a neighbour, and is not just hidden there. Else what
   * stands before an object would seem to be outlined.
   * @type {(i: number, step: number) => boolean}
   */
  const endsToward = (i, step) => {
    if (objects[i + step] === objects[i]) return false;
    const slope = objects[i - step] === objects[i] ? depths[i] - depths[i - step] : 0;
    return depths[i + step] >= depths[i] + slope - slack;
  };
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const object = objects[i];
      if (object < 0 || !styles[object]) continue;
      const outline =
        (x >= reach && endsToward(i, -reach)) ||
        (x + reach < width && endsToward(i, reach)) ||
        (y >= reach && endsToward(i, -reach * width)) ||
        (y + reach < height && endsToward(i, reach * width));
      pixels[i] = (outline ? OUTLINES : FILLS)[styles[object]];
    }
  }
  canvas.width = width;
  canvas.height = height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}
