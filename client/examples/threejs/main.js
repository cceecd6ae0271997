// Draws a scene with three.js, and asks Hitscan what each click hits. The address may end in
// `#server=URL&key=KEY`.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

import { Mirror } from './mirror.js';
import { makeCameras, makeScene } from './scene.js';

const settings = new URLSearchParams(location.hash.slice(1));
const server = {
  url: settings.get('server') ?? 'http://127.0.0.1:8080',
  key: settings.get('key') ?? undefined,
};
const mirror = new Mirror(server, 'threejs');

const scene = makeScene();
const cameras = makeCameras(innerWidth / innerHeight);
/** @type {THREE.Camera} */
let camera = cameras.perspective;

// Points are not mirrored, so the marker is never picked.
const marker = new THREE.Points(
  new THREE.BufferGeometry().setFromPoints([new THREE.Vector3()]),
  new THREE.PointsMaterial({ color: 0xffb84d, size: 10, sizeAttenuation: false, depthTest: false }),
);
marker.visible = false;
scene.add(marker);

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
const canvas = document.body.appendChild(renderer.domElement);
const draw = () => renderer.render(scene, camera);
const controls = new OrbitControls(camera, canvas);
controls.target.set(0, 1, 0);
controls.addEventListener('change', draw);

const output = /** @type {HTMLOutputElement} */ (document.querySelector('output'));

/** @param {Error} error */
function report(error) {
  // A browser does not tell a page whether the server is down or has refused its origin.
  const advice = `Is hitscan-server at ${server.url}, with --allow-origin ${location.origin}?`;
  output.value = error instanceof TypeError ? advice : error.message;
}

function resize() {
  const fitted = makeCameras(innerWidth / innerHeight);
  cameras.perspective.aspect = fitted.perspective.aspect;
  cameras.orthographic.left = fitted.orthographic.left;
  cameras.orthographic.right = fitted.orthographic.right;
  for (const each of Object.values(cameras)) each.updateProjectionMatrix();
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  draw();
}

/** @param {MouseEvent} event */
async function pick({ clientX, clientY }) {
  await mirror.sync(scene);
  const hit = await mirror.pick(camera, canvas.getBoundingClientRect(), clientX, clientY);
  output.value = hit ? `${hit.object.name}, face ${hit.faceIndex}` : 'No hit';
  marker.visible = hit !== undefined;
  if (hit) marker.position.copy(hit.point);
  draw();
}

addEventListener('resize', resize);
canvas.addEventListener('click', (event) => pick(event).catch(report));
document.querySelector('#orthographic')?.addEventListener('change', () => {
  camera = camera === cameras.perspective ? cameras.orthographic : cameras.perspective;
  controls.object = camera;
  controls.update();
  draw();
});
document.querySelector('#turn')?.addEventListener('click', () => {
  scene.getObjectByName('knot')?.rotateY(0.5);
  draw();
  mirror.sync(scene).catch(report);
});

resize();
mirror.sync(scene).then(() => (output.value = 'Click an object.'), report);
