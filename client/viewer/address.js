// What the page's address holds, and so what outlasts a reload.

/** @typedef {'scene' | 'up' | 'page'} Setting */

const settings = () => new URLSearchParams(location.hash.slice(1));

/** @param {Setting} name */
export const setting = (name) => settings().get(name) || undefined;

/** @param {Partial<Record<Setting, string | undefined>>} changes */
export function addressWith(changes) {
  const changed = settings();
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) changed.delete(name);
    else changed.set(name, value);
  }
  return `#${changed}`;
}
