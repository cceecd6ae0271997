// The page for line work. It shows two segments, or the lines of a file.

import { causeOf } from '../calls.js';
import { byId, say } from '../dom.js';
import { watchGestures } from '../gestures.js';
import { readLines } from './geojson.js';
import { PlaneMap } from './map.js';
import { Network } from './network.js';
import { Pair } from './pair.js';

const map = new PlaneMap((pen) => shown.paint(pen));
/** @type {Pair | Network} */
let shown = new Pair(map);

/** @param {() => Pair | Network} make */
function show(make) {
  shown.close();
  say('file-problem', '');
  shown = make();
  map.frame(shown.extent);
}

/** @param {File} file */
export async function openFile(file) {
  try {
    const lines = readLines(await textIn(file));
    show(() => new Network(map, file.name, lines));
  } catch (error) {
    say('file-problem', `Cannot open ${file.name}: ${causeOf(error)}.`);
  }
}

/** @param {File} file */
async function textIn(file) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('it is not UTF-8, as GeoJSON must be');
  }
}

byId('map').addEventListener('pointerdown', () => say('file-problem', ''));
watchGestures(byId('map'), {
  orbit: map.pan,
  pan: map.pan,
  zoom: map.zoom,
  center: (at) => map.zoom(at, 1 / 3),
  click: (at, reach) => shown instanceof Network && shown.click(at, reach),
  clear: () => shown instanceof Network && shown.choose(undefined),
});

const chooser = byId('line-file', HTMLInputElement);
chooser.onchange = () => {
  if (chooser.files?.[0]) openFile(chooser.files[0]);
  chooser.value = '';
};
byId('open-lines').onclick = () => chooser.click();
byId('two-segments').onclick = () => show(() => new Pair(map));
byId('fit-map').onclick = () => map.frame(shown.extent);
map.frame(shown.extent);
addEventListener('reconnect', () => shown.refresh());
