// What the page says about a scene as a whole, or about there being none.

import { curlCommand, hitscanWith } from './commands.js';
import { byId, say } from './dom.js';
import { currentKey } from './key.js';
import { counted } from './numbers.js';

/** @import { SceneInfo } from './messages.js' */

/** @param {SceneInfo} scene */
function countsOf(scene) {
  const parts = {
    triangle: scene.placedTriangleCount,
    line: scene.lineCount,
    point: scene.pointCount,
  };
  const present = Object.entries(parts).filter(([, count]) => Number(count) > 0);
  return [
    counted(scene.objectCount, 'object'),
    ...present.map(([noun, count]) => counted(count, noun)),
  ].join(' · ');
}

/**
 * @param {SceneInfo | undefined} scene
 * @param {string | undefined} name The scene that was asked for.
 */
export function showSummary(scene, name) {
  document.title = name ? `${name} · Hitscan` : 'Hitscan';
  byId('counts').textContent = scene ? countsOf(scene) : '';
  byId('empty').hidden = Boolean(scene?.bounds);
  if (scene?.bounds) return;

  if (scene) say('empty-title', `Scene “${name}” has nothing to show`);
  else say('empty-title', name ? `There is no scene “${name}”` : 'This server has no scenes yet');
  say('empty-load', hitscanWith(name, ['load model.glb    # or OBJ, PLY, STL']));
  const request = { scene: name, edit: { putObjects: [{ id: 'ball', sphere: { radius: 1 } }] } };
  say('empty-put', curlCommand('SceneService/UpdateScene', request, currentKey() !== ''));
}
