// Draws a scene with three.js, asks Hitscan what each click hits, and shares its edits with other
// tabs. The address may end in `#server=URL&key=KEY`.

import { Mirror } from 'hitscan/three';
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

import { makeCameras, makeScene } from './scene.js';

const shared = makeScene();
const cameras = makeCameras(1);
/** @type {THREE.Camera} */
let camera = cameras.perspective;

// The marker is beside what is mirrored, so it is neither picked nor shared.
const marker = new THREE.Points(
  new THREE.BufferGeometry().setFromPoints([new THREE.Vector3()]),
  new THREE.PointsMaterial({ color: 0xffb84d, size: 10, sizeAttenuation: false, depthTest: false }),
);
marker.visible = false;
const scene = new THREE.Scene().add(shared, marker);

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
const canvas = document.body.appendChild(renderer.domElement);
const draw = () => renderer.render(scene, camera);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 1, 0);
controls.update();
controls.addEventListener('change', draw);

const output = /** @type {HTMLOutputElement} */ (document.querySelector('output'));
/** @param {Error} error */
const report = (error) => (output.value = error.message);

/** @type {Mirror} */
let mirror;
let following = new AbortController();

function connect() {
  // A key may have a plus, which in a query would stand for a space.
  const settings = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  const server = {
    url: settings.get('server') ?? undefined,
    key: settings.get('key') ?? undefined,
  };
  mirror = new Mirror(server, 'threejs');
  follow();
}

/** A browser has six connections to a server for all its tabs, so a hidden tab gives its own up. */
function follow() {
  following.abort();
  following = new AbortController();
  if (document.hidden) return;
  const onChange = () => {
    output.value = 'Another tab has edited the scene.';
    draw();
  };
  mirror.follow(shared, { onChange, signal: following.signal }).catch(report);
  mirror.sync(shared).then(() => (output.value = 'Click an object.'), report);
}

function resize() {
  const { clientWidth: width, clientHeight: height } = canvas;
  const fitted = makeCameras(width / height);
  cameras.perspective.aspect = fitted.perspective.aspect;
  cameras.orthographic.left = fitted.orthographic.left;
  cameras.orthographic.right = fitted.orthographic.right;
  for (const each of Object.values(cameras)) each.updateProjectionMatrix();
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(width, height, false);
  draw();
}

/** @param {MouseEvent} event */
async function pick({ clientX, clientY }) {
  const hit = await mirror.pick(camera, canvas.getBoundingClientRect(), clientX, clientY);
  output.value = hit ? `${hit.object.name}, face ${hit.faceIndex}` : 'No hit';
  marker.visible = hit !== undefined;
  if (hit) marker.position.copy(hit.point);
  draw();
}

/** @param {string} button @param {() => void} change */
function editOn(button, change) {
  document.querySelector(button)?.addEventListener('click', () => {
    change();
    draw();
    mirror.sync(shared).catch(report);
  });
}

editOn('#turn', () => shared.getObjectByName('knot')?.rotateY(0.5));
editOn('#add', () => {
  const box = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial());
  // Objects are matched by name, so a new one needs a name that no other tab will choose.
  box.name = `box ${box.uuid.slice(0, 8)}`;
  box.position.copy(marker.position);
  shared.add(box);
});
canvas.addEventListener('click', (event) => pick(event).catch(report));
document.querySelector('#orthographic')?.addEventListener('change', () => {
  camera = camera === cameras.perspective ? cameras.orthographic : cameras.perspective;
  controls.object = camera;
  controls.update();
  draw();
});
addEventListener('resize', resize);
addEventListener('hashchange', connect);
document.addEventListener('visibilitychange', follow);

resize();
connect();
