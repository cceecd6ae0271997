// Whether the server answers. Listing its scenes is the test, since the menu needs them anyway.

import { causeOf, dropCalls, listAll } from './calls.js';
import { CallError } from './connect.js';
import { byId, say } from './dom.js';
import { askForKey } from './key.js';

/** @import { SceneInfo } from './messages.js' */

/** How long the server may be silent before the page says so, and before it gives up. */
const [WAITING_MS, SILENT_MS] = [700, 7000];
/** Between tests, while a scene is watched and while none is. */
const [SETTLED_MS, UNSETTLED_MS] = [5000, 1000];
const LABELS = { live: 'Live', waiting: 'Waiting', lost: 'Not connected' };

/** Ends the wait for the next test. */
let wake = () => {};
export const checkLink = () => wake();

/** @param {keyof typeof LABELS} state */
function show(state) {
  say('link', LABELS[state]);
  byId('link').className = state;
}

/**
 * Runs for as long as the page. When a lost link is back, the window gets a `reconnect` event.
 * @param {(scenes: SceneInfo[]) => Promise<boolean>} onScenes Says whether a scene is watched.
 * @param {(problem?: string) => void} onLink Told when the link is lost, and when it is back.
 */
export async function keepLink(onScenes, onLink) {
  addEventListener('hashchange', checkLink);
  document.addEventListener('visibilitychange', checkLink);
  let isLost = false;
  for (;;) {
    const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
    const timers = [
      setTimeout(() => show(isLost ? 'lost' : 'waiting'), WAITING_MS),
      setTimeout(dropCalls, SILENT_MS),
    ];
    let isSettled = false;
    try {
      const scenes = await listAll('SceneService/ListScenes', {}, 'scenes').finally(() =>
        timers.forEach(clearTimeout),
      );
      show('live');
      if (isLost) {
        onLink();
        dispatchEvent(new Event('reconnect'));
      }
      isLost = false;
      isSettled = await onScenes(scenes);
    } catch (error) {
      show('lost');
      isLost = true;
      if (error instanceof CallError && error.code === 'unauthenticated') {
        await askForKey();
        continue;
      }
      onLink(causeOf(error));
    }
    const timer = document.hidden
      ? undefined
      : setTimeout(wake, isSettled ? SETTLED_MS : UNSETTLED_MS);
    await woken;
    clearTimeout(timer);
  }
}
