// The tabs beside the picture.

import { byId, press } from './dom.js';

const PANELS = /** @type {const} */ (['answer', 'groups', 'section', 'clashes']);

/** @param {typeof PANELS[number]} chosen */
export function showPanel(chosen) {
  for (const name of PANELS) byId(`${name}-panel`).hidden = name !== chosen;
  press(
    PANELS.map((name) => `${name}-tab`),
    `${chosen}-tab`,
  );
  byId(`${chosen}-panel`).scrollTop = 0;
}

for (const name of PANELS) byId(`${name}-tab`).addEventListener('click', () => showPanel(name));
showPanel('answer');
