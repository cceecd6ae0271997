// Something to pick: shared and instanced geometry, nested transforms, a shear and a mirror image.

import * as THREE from 'three';

/**
 * @param {string} name
 * @param {THREE.BufferGeometry} geometry
 * @param {number} color
 * @param {[number, number, number]} position
 */
function mesh(name, geometry, color, position) {
  const made = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color, roughness: 0.5 }));
  made.name = name;
  made.position.set(...position);
  return made;
}

export function makeScene() {
  const floor = mesh('floor', new THREE.BoxGeometry(12, 0.2, 12), 0x8592a8, [0, -0.1, 0]);
  const knot = mesh('knot', new THREE.TorusKnotGeometry(1, 0.32, 96, 12), 0x5b9bf0, [0, 2, 0]);
  const gem = mesh('gem', new THREE.IcosahedronGeometry(0.9, 1), 0xa58bf0, [0, 0.9, 3]);

  const ring = mesh('ring', new THREE.TorusGeometry(0.7, 0.25, 12, 32), 0x45c4b0, [3, 1, 0]);
  const mirrored = mesh('mirrored ring', ring.geometry, 0xf0786a, [-3, 1, 0]);
  mirrored.scale.x = -1;
  ring.rotation.y = mirrored.rotation.y = 0.6;
  const rings = new THREE.Group().add(ring, mirrored);
  rings.scale.set(1, 1.4, 0.7);

  const material = new THREE.MeshStandardMaterial({ color: 0xd9c7a3 });
  const posts = new THREE.InstancedMesh(new THREE.CylinderGeometry(0.2, 0.3, 1), material, 16);
  posts.name = 'post';
  posts.position.y = 0.51;
  for (let i = 0; i < posts.count; i++) {
    const angle = (2 * Math.PI * i) / posts.count;
    posts.setMatrixAt(
      i,
      new THREE.Matrix4().setPosition(5 * Math.cos(angle), 0, 5 * Math.sin(angle)),
    );
  }

  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(-2, 6, 4);
  const sky = new THREE.HemisphereLight(0xffffff, 0x303848);
  return new THREE.Scene().add(floor, knot, gem, rings, posts, sun, sky);
}

/** @param {number} aspect */
export function makeCameras(aspect) {
  const perspective = new THREE.PerspectiveCamera(40, aspect, 0.5, 100);
  const orthographic = new THREE.OrthographicCamera(-5 * aspect, 5 * aspect, 5, -5, 0.5, 100);
  for (const camera of [perspective, orthographic]) {
    camera.position.set(5, 7, 12);
    camera.lookAt(0, 1, 0);
  }
  return { perspective, orthographic };
}
