// The chosen scene: its menu, and watching it for edits.

import { addressWith, setting } from './address.js';
import { call, messagesOf } from './calls.js';
import { learnAddress } from './commands.js';
import { byId } from './dom.js';
import { checkLink, keepLink } from './link.js';

/** @import { SceneInfo } from './messages.js' */

/** So that a watch which keeps failing is not tried without pause. */
const RETRY_MS = 300;

/** @param {string[]} names */
function fillMenu(names) {
  const menu = byId('scenes', HTMLSelectElement);
  // Replacing the options would close an open menu.
  if (JSON.stringify(names) !== JSON.stringify([...menu.options].map(({ value }) => value))) {
    menu.replaceChildren();
    for (const name of names) menu.add(new Option(name, name));
  }
  menu.hidden = names.length === 0;
  if (menu.value !== setting('scene')) menu.value = setting('scene') ?? '';
}

/**
 * The chosen one of a listing. It chooses one if the address does not.
 * @param {SceneInfo[]} scenes
 */
function chooseFrom(scenes) {
  const names = scenes.map(({ name }) => name);
  if (!setting('scene') && names.length > 0) {
    const scene = names.includes('default') ? 'default' : names[0];
    history.replaceState(null, '', addressWith({ scene }));
  }
  fillMenu(names);
  return scenes.find(({ name }) => name === setting('scene'));
}

/**
 * Gives each later revision, until the scene is deleted. The server joins those that come too fast.
 * @param {SceneInfo} scene
 * @param {AbortSignal} signal
 * @param {(scene: SceneInfo) => void} onRevision
 */
async function watch({ name, revision }, signal, onRevision) {
  const request = { scene: name, afterRevision: revision };
  for await (const changes of messagesOf('SceneService/WatchScene', [request], signal)) {
    if (changes.sceneDeleted) return;
    if (!changes.reset && BigInt(changes.revision) <= BigInt(revision)) continue;
    const { scene } = await call(
      'SceneService/GetScene',
      { scene: name, minRevision: changes.revision },
      signal,
    );
    revision = scene.revision;
    onRevision(scene);
  }
}

/**
 * Runs for as long as the page.
 * @param {(scene: SceneInfo | undefined) => void} onChange Gets each revision of the chosen scene.
 * @param {(problem?: string) => void} onLink
 */
export function followScenes(onChange, onLink) {
  const menu = byId('scenes', HTMLSelectElement);
  menu.onchange = () => (location.hash = addressWith({ scene: menu.value, up: undefined }));

  /** @type {{name: string, stop: AbortController} | undefined} */
  let watched;
  let reported = '';
  /** @param {SceneInfo | undefined} scene */
  const report = (scene) => {
    const state = JSON.stringify([scene?.name ?? setting('scene'), scene?.revision]);
    if (state !== reported) onChange(scene);
    reported = state;
  };

  /** @param {SceneInfo[]} scenes */
  async function onScenes(scenes) {
    if (!watched) await learnAddress();
    const scene = chooseFrom(scenes);
    // A browser has six connections to a server for all its tabs, so a hidden one gives its own up.
    if (watched && watched.name === scene?.name && !document.hidden) return true;
    watched?.stop.abort();
    watched = undefined;
    report(scene);
    if (!scene || document.hidden) return false;

    const own = (watched = { name: scene.name, stop: new AbortController() });
    const end = () => {
      if (watched !== own) return;
      watched = undefined;
      setTimeout(checkLink, RETRY_MS);
    };
    watch(scene, own.stop.signal, report).then(end, end);
    return true;
  }
  return keepLink(onScenes, onLink);
}
