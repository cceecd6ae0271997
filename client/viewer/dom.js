// Finding and making elements. Strings become text nodes, so nothing from a scene is read as HTML.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page has no #${id}.`);
  return /** @type {T} */ (/** @type {Element} */ (found));
}

/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @type {(text: string, onclick: () => void, properties?: Partial<HTMLButtonElement>) => HTMLElement} */
export const button = (text, onclick, properties = {}) =>
  Object.assign(element('button', text), { onclick, ...properties });

/** @type {(checked: boolean, onChange: (checked: boolean) => void) => HTMLInputElement} */
export function checkbox(checked, onChange) {
  const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked });
  box.onchange = () => onChange(box.checked);
  return box;
}

/** @type {(className: string, made: HTMLElement) => HTMLElement} */
export const styled = (className, made) => Object.assign(made, { className });

/**
 * A table of names and values. A third entry of a row is its numbers in full.
 * @param {string[][]} rows
 */
export function table(rows) {
  const cells = rows.flatMap(([name, text, title = '']) => [
    element('dt', name),
    Object.assign(element('dd', text), { title }),
  ]);
  return element('dl', ...cells);
}

const ITEMS_AT_A_TIME = 200;

/**
 * Adds a list's first items, and a button for the next.
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} rowOf
 */
export function appendSome(list, items, rowOf) {
  list.append(...items.slice(0, ITEMS_AT_A_TIME).map(rowOf));
  const rest = items.slice(ITEMS_AT_A_TIME);
  if (rest.length === 0) return;
  const showRest = () => {
    more.remove();
    appendSome(list, rest, rowOf);
  };
  const more = element(
    'li',
    button(`${rest.length.toLocaleString('en')} more`, showRest, { className: 'action' }),
  );
  list.append(more);
}

/**
 * Shows an element with this text, or hides it if there is none.
 * @type {(id: string, text: string | undefined) => void}
 */
export function say(id, text) {
  const target = byId(id);
  target.hidden = !text;
  if (target.textContent !== text) target.textContent = text ?? '';
}

/**
 * Marks one button of a set as the chosen one.
 * @type {(ids: readonly string[], chosen: string) => void}
 */
export function press(ids, chosen) {
  for (const id of ids) byId(id).setAttribute('aria-pressed', String(id === chosen));
}
