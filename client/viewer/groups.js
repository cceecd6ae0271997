// The tree of groups, which hides and isolates them for this viewer alone.

import { causeOf, listAll, oneAtATime } from './calls.js';
import { appendSome, button, byId, checkbox, element, say, styled } from './dom.js';
import { counted } from './numbers.js';

/** @import { Filter } from './messages.js' */

/**
 * A step of the paths that groups are named by. It has a count if it is a group itself.
 * @typedef {{path: string, label: string, count?: number, children: Map<string, Branch>}} Branch
 */

const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** @param {{name: string, objectCount: string}[]} groups */
function treeOf(groups) {
  /** @type {Branch} */
  const root = { path: '', label: '', children: new Map() };
  for (const { name, objectCount } of groups) {
    let branch = root;
    for (const label of name.split('/')) {
      const path = branch === root ? label : `${branch.path}/${label}`;
      const child = branch.children.get(label) ?? { path, label, children: new Map() };
      branch.children.set(label, child);
      branch = child;
    }
    branch.count = Number(objectCount);
  }
  return root;
}

/**
 * The groups that a branch stands for.
 * @type {(branch: Branch) => string[]}
 */
const groupsOf = (branch) =>
  branch.count ? [branch.path] : [...branch.children.values()].flatMap(groupsOf);

/** @type {(root: Branch, path: string | undefined) => Branch | undefined} */
function branchAt(root, path) {
  /** @type {Branch | undefined} */
  let branch = path === undefined ? undefined : root;
  for (const label of path?.split('/') ?? []) branch = branch?.children.get(label);
  return branch;
}

/**
 * The paths down to the first branch that forks.
 * @type {(branch: Branch) => string[]}
 */
function trunkOf({ children }) {
  const [only] = children.values();
  return children.size === 1 ? [only.path, ...trunkOf(only)] : [];
}

export class Groups {
  /** @type {string | undefined} */
  #scene;
  #listed = '';
  #root = treeOf([]);
  /** @type {Set<string>} */
  #hidden = new Set();
  /** The path of the branch that alone is shown. @type {string | undefined} */
  #isolated;
  /** The paths of the branches whose children are shown. @type {Set<string>} */
  #opened = new Set();
  #onChange;

  /** @param {(hasIsolated: boolean) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    byId('groups-tab').addEventListener('click', () => this.refresh());
    byId('show-all').onclick = () => {
      this.#hidden.clear();
      this.#isolate(undefined);
    };
  }

  /** @returns {Filter} */
  get filter() {
    const isolated = branchAt(this.#root, this.#isolated);
    return {
      ...(isolated && { only: { groups: groupsOf(isolated) } }),
      ...(this.#hidden.size > 0 && { skip: { groups: [...this.#hidden] } }),
    };
  }

  /** @param {string | undefined} scene */
  reset(scene) {
    this.#scene = scene;
    this.#listed = '';
    this.#root = treeOf([]);
    this.#isolated = undefined;
    this.#hidden.clear();
    this.#opened.clear();
    this.#draw();
  }

  /** Lists the groups again, if their panel is shown or one is isolated. */
  refresh = oneAtATime(async () => {
    const scene = this.#scene;
    if (!scene || (byId('groups-panel').hidden && this.#isolated === undefined)) return;
    try {
      const groups = await listAll('SceneService/ListGroups', { scene }, 'groups');
      const listed = JSON.stringify(groups);
      if (scene !== this.#scene || listed === this.#listed) return;
      const before = JSON.stringify(this.filter);
      this.#root = treeOf(groups);
      if (this.#listed === '') this.#opened = new Set(trunkOf(this.#root));
      if (!branchAt(this.#root, this.#isolated)) this.#isolated = undefined;
      if (JSON.stringify(this.filter) !== before) this.#onChange(false);
      this.#listed = listed;
      this.#draw();
      say(
        'groups-note',
        groups.length > 0 ? counted(groups.length, 'group') : 'This scene has no groups.',
      );
    } catch (error) {
      this.#listed = '';
      say('groups-note', causeOf(error));
    }
  });

  /** @param {Branch | undefined} branch */
  #isolate(branch) {
    this.#isolated = branch?.path;
    for (const group of branch ? groupsOf(branch) : []) this.#hidden.delete(group);
    for (const group of this.#hidden)
      if (branch?.path.startsWith(`${group}/`)) this.#hidden.delete(group);
    this.#showChoices();
    this.#onChange(true);
  }

  #draw() {
    byId('groups').replaceChildren();
    this.#fill(byId('groups'), this.#root);
    this.#showChoices();
  }

  /** Changes the rows in place, so that the focus and the scrolling stay. */
  #showChoices() {
    byId('show-all').hidden = this.#isolated === undefined && this.#hidden.size === 0;
    for (const row of byId('groups').querySelectorAll('.row'))
      row.dispatchEvent(new Event('choices'));
  }

  /** @type {(list: HTMLElement, branch: Branch) => void} */
  #fill = (list, { children }) => {
    const sorted = [...children.values()].sort((a, b) => inOrder(a.label, b.label));
    appendSome(list, sorted, (child) => this.#itemOf(child));
  };

  /** @param {Branch} branch */
  #itemOf(branch) {
    const { path, label, count } = branch;
    const groups = groupsOf(branch);
    const below = element('ul');
    const showBelow = () => {
      const isOpen = this.#opened.has(path);
      Object.assign(twisty, { textContent: isOpen ? '▾' : '▸', ariaExpanded: String(isOpen) });
      below.replaceChildren();
      if (isOpen) this.#fill(below, branch);
    };
    const toggle = () => {
      if (!this.#opened.delete(path)) this.#opened.add(path);
      showBelow();
    };
    const twisty = button('', toggle, {
      className: 'twisty',
      ariaLabel: `Parts of ${label}`,
      disabled: branch.children.size === 0,
    });
    const shown = checkbox(true, (isShown) => {
      for (const group of groups) this.#hidden[isShown ? 'delete' : 'add'](group);
      this.#showChoices();
      this.#onChange(false);
    });
    const only = button('Only', () => this.#isolate(this.#isolated === path ? undefined : branch), {
      ariaLabel: `Only ${label}`,
    });
    const name = Object.assign(element('label', shown, element('span', label)), { title: path });
    const row = styled(
      'row',
      element('div', twisty, name, element('small', count?.toLocaleString('en') ?? ''), only),
    );
    const showChoices = () => {
      shown.checked = !groups.every((group) => this.#hidden.has(group));
      only.ariaPressed = String(this.#isolated === path);
    };
    row.addEventListener('choices', showChoices);
    showChoices();
    showBelow();
    return element('li', row, below);
  }
}
