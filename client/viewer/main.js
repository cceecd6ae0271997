// Joins the parts of the viewer. It holds the scene; all else follows from that and the view.

import { setting } from './address.js';
import { causeOf } from './calls.js';
import { Clashes } from './clashes.js';
import { byId, say } from './dom.js';
import { isShortcut, watchGestures } from './gestures.js';
import { Groups } from './groups.js';
import { Navigation } from './navigation.js';
import { watchPages } from './pages.js';
import { showPanel } from './panels.js';
import { Picture } from './picture.js';
import { areaQuery, boundsOf, pickQuery } from './queries.js';
import { followScenes } from './scenes.js';
import { Section } from './section.js';
import { showSummary } from './summary.js';
import { Tools, TOOLS } from './tools.js';
import { joined } from './vector.js';
import { centered, orbited, panned, project, unproject, zoomed } from './view.js';

/** @import { SceneInfo, Vec2 } from './messages.js' */

/** The chosen scene, if it has anything to show. @type {SceneInfo | undefined} */
let scene;

/** The latest failure from each source. The first is shown, as the likely cause of the others. */
const problems = { link: '', query: '', picture: '' };

/** @type {(source: keyof typeof problems, problem?: string) => void} */
function report(source, problem = '') {
  problems[source] = problem;
  say('problem', Object.values(problems).find(Boolean));
}

const picture = new Picture((problem) => {
  report('picture', problem);
  drawOverlays();
});
const tools = new Tools(picture, (problem) => report('query', problem));
const navigation = new Navigation(() => picture.show(scene, navigation.view), frameWhatIsShown);
const section = new Section(() => navigation.view, applyFilter);
const groups = new Groups((hasIsolated) => {
  clashes.release();
  applyFilter();
  if (hasIsolated) frameWhatIsShown();
});
const clashes = new Clashes(
  () => groups.filter,
  applyFilter,
  (box) => navigation.flyTo(box),
);

function drawOverlays() {
  const view = picture.shown?.view;
  tools.emphasized = clashes.pair;
  tools.draw();
  byId('guides', SVGSVGElement).replaceChildren(...section.marksIn(view), ...clashes.marksIn(view));
}

function applyFilter() {
  const chosen = clashes.filter.only ? clashes.filter : groups.filter;
  navigation.change({ filter: { ...chosen, ...section.filter } });
}

async function frameWhatIsShown() {
  const { filter } = navigation.view;
  if (!scene || !(filter.only || filter.skip)) return navigation.frame();
  try {
    const boxes = await boundsOf(scene.name, filter);
    const isCurrent = filter === navigation.view.filter;
    if (isCurrent && boxes.length > 0) navigation.flyTo(boxes.reduce((a, b) => joined(a, b)));
  } catch (error) {
    report('query', causeOf(error));
  }
}

/** @param {SceneInfo | undefined} latest */
function showScene(latest) {
  const isEdit = latest?.bounds && latest.name === scene?.name;
  scene = latest?.bounds && latest;
  showSummary(latest, latest?.name ?? setting('scene'));
  clashes.setScene(scene);
  if (isEdit) {
    tools.refresh();
    tools.refreshHover();
  } else {
    tools.reset();
    section.reset();
    groups.reset(scene?.name);
  }
  navigation.setScene(scene);
  groups.refresh();
}

/** @param {string} [problem] */
function showLink(problem) {
  report('link', problem);
  if (problem) return;
  report('query');
  report('picture');
  navigation.change({});
}

/**
 * The point that the picture shows at a place, if any.
 * @param {Vec2} at
 */
function pointAt(at) {
  const depth = picture.depthAt(at);
  const shown = picture.shown?.view;
  return shown && depth < Infinity ? unproject(shown, at, depth * shown.distance) : undefined;
}

/** Queries go through the view that is on the screen. */
const shownView = () => picture.shown?.view ?? navigation.view;

/** @param {Vec2 | undefined} at */
const pickAt = (at) => at && scene && pickQuery(scene, shownView(), at, tools.tool === 'measure');

const lassoOptions = () => ({
  visibleOnly: byId('visible-only', HTMLInputElement).checked,
  fullyInside: byId('fully-inside', HTMLInputElement).checked,
});

/** @param {typeof navigation.view} view */
function move(view) {
  tools.hover(undefined);
  navigation.move(view);
}

watchGestures(byId('stage'), {
  orbit: (dx, dy) => move(orbited(navigation.view, dx, dy)),
  pan: (dx, dy) => move(panned(navigation.view, dx, dy)),
  zoom(at, factor) {
    const [{ view }, point] = [navigation, pointAt(at)];
    move(zoomed(view, at, (point && project(view, point)?.depth) ?? view.distance, factor));
  },
  center(at) {
    const point = pointAt(at);
    tools.undoClick();
    if (point) move(centered(navigation.view, point));
  },
  hover: (at) => tools.hover(pickAt(at)),
  click: (at) => tools.click(pickAt(at)),
  clear() {
    tools.reset();
    clashes.release();
  },
  lassoing: () => tools.tool === 'lasso',
  trace: (path) => tools.trace(path),
  lasso(path) {
    const [asked, view] = [scene, shownView()];
    if (asked) tools.add(() => areaQuery(asked, view, path, lassoOptions()));
  },
});

for (const tool of TOOLS) {
  byId(tool).onclick = () => {
    tools.reset(tool);
    showPanel('answer');
  };
}
byId('lasso-options').onchange = () => tools.changeLasso(lassoOptions());
byId('groups-tab').addEventListener('click', () => clashes.release());
byId('fit').onclick = frameWhatIsShown;

/** The buttons that each key presses, if they are shown. */
const SHORTCUTS = new Map(
  Object.entries({ p: '#pick', l: '#lasso', m: '#measure', f: '#fit, #fit-map', u: '#up' }),
);
addEventListener('keydown', (event) => {
  if (!isShortcut(event)) return;
  const selector = SHORTCUTS.get(event.key.toLowerCase());
  for (const each of selector ? document.querySelectorAll(selector) : []) {
    if (each instanceof HTMLElement && each.checkVisibility()) each.click();
  }
  const projection = byId('projection', HTMLSelectElement);
  if (/^[1-4]$/.test(event.key) && projection.checkVisibility()) {
    projection.selectedIndex = Number(event.key) - 1;
    projection.dispatchEvent(new Event('change'));
  }
});

tools.reset();
watchPages();
followScenes(showScene, showLink);
