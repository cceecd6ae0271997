// Turns the mouse, fingers and keys into what they mean. Places are CSS pixels of the stage.

import { clamped } from './numbers.js';

/** @import { Vec2 } from './messages.js' */

/**
 * @typedef {object} Actions
 * @property {(dx: number, dy: number) => void} orbit
 * @property {(dx: number, dy: number) => void} pan
 * @property {(at: Vec2, factor: number) => void} zoom
 * @property {(at: Vec2 | undefined) => void} [hover]
 * @property {(at: Vec2, reach: number) => void} click Gets how far the pointer may have missed.
 * @property {(at: Vec2) => void} center For a double click, whose first half was a `click`.
 * @property {() => void} clear
 * @property {() => boolean} [lassoing] Whether a plain drag draws a lasso.
 * @property {(path: Vec2[]) => void} [trace] Gets the lasso so far; an empty one at its end.
 * @property {(path: Vec2[]) => void} [lasso]
 */

/** A press that strays less than this is a click, and a lasso's corners are this far apart. */
const [MOUSE_SLOP, TOUCH_SLOP] = [4, 10];
const DOUBLE_CLICK_MS = 400;
const KEY_STEP = 24;
const KEY_ZOOM = 0.8;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

/** @type {(a: Vec2, b: Vec2) => number} */
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {PointerEvent} event */
const slopOf = (event) => (event.pointerType === 'mouse' ? MOUSE_SLOP : TOUCH_SLOP);

/**
 * Whether a key is for the page to act on, and not for a field or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
  const isTyping = document.activeElement?.matches('select, dialog *, input:not([type=checkbox])');
  return !(isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey);
}

/**
 * Lets a button be dragged, or moved by the arrows.
 * @param {HTMLElement} handle
 * @param {() => (dx: number, dy: number) => void} begin Gives what to call with the way so far.
 */
export function watchHandle(handle, begin) {
  handle.onpointerdown = (down) => {
    const moveBy = begin();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (event) =>
      moveBy(event.clientX - down.clientX, event.clientY - down.clientY);
  };
  handle.onpointerup = handle.onpointercancel = () => (handle.onpointermove = null);
  handle.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    begin()(...arrow);
  };
}

/**
 * @param {HTMLElement} stage
 * @param {Actions} actions
 */
export function watchGestures(stage, actions) {
  /** Where each pressed pointer was last. @type {Map<number, Vec2>} */
  const pressed = new Map();
  /** @type {'orbit' | 'pan' | 'lasso' | 'pinch' | 'cancelled'} */
  let drag = 'orbit';
  let moved = false;
  /** @type {Vec2[]} */
  let path = [];
  /** @type {{at: Vec2, time: number} | undefined} */
  let lastClick;

  /** @param {MouseEvent} event */
  const placeOf = (event) => {
    const { left, top } = stage.getBoundingClientRect();
    return { x: Math.round(event.clientX - left), y: Math.round(event.clientY - top) };
  };
  /** The centre of the pixel. @param {MouseEvent} event */
  const aimOf = (event) => ({ x: placeOf(event).x + 0.5, y: placeOf(event).y + 0.5 });

  stage.onpointerdown = (event) => {
    stage.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, placeOf(event));
    moved = pressed.size > 1;
    path = [placeOf(event)];
    actions.trace?.([]);
    if (pressed.size > 1) drag = 'pinch';
    else if (event.shiftKey || event.button === 1) drag = 'pan';
    else if (actions.lassoing?.()) drag = event.button === 0 ? 'lasso' : 'orbit';
    else drag = event.button === 0 ? 'orbit' : 'pan';
  };

  stage.onpointermove = (event) => {
    const [from, to] = [pressed.get(event.pointerId), placeOf(event)];
    if (!from) return actions.hover?.(aimOf(event));
    if (drag === 'cancelled') return;
    if ((!moved || drag === 'lasso') && gap(from, to) < slopOf(event)) return;
    moved = true;
    pressed.set(event.pointerId, to);
    actions.hover?.(undefined);
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (drag === 'lasso') {
      // A command line would read a negative corner as a flag.
      path.push({ x: Math.max(to.x, 0), y: Math.max(to.y, 0) });
      actions.trace?.(path);
    } else if (drag === 'pinch') {
      const other = [...pressed.values()].find((place) => place !== to);
      if (!other) return;
      actions.pan(dx / 2, dy / 2);
      const middle = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
      actions.zoom(middle, (gap(from, other) + 1) / (gap(to, other) + 1));
    } else {
      actions[drag](dx, dy);
    }
  };

  stage.onpointerup = stage.onpointercancel = (event) => {
    const at = pressed.get(event.pointerId);
    if (!at) return;
    pressed.delete(event.pointerId);
    actions.trace?.([]);
    if (event.type === 'pointercancel' || drag === 'cancelled') return;
    if (drag === 'lasso' && path.length >= 3) actions.lasso?.(path);
    if (moved || event.button !== 0) return;
    const aim = { x: at.x + 0.5, y: at.y + 0.5 };
    const isDouble =
      lastClick &&
      event.timeStamp - lastClick.time < DOUBLE_CLICK_MS &&
      gap(lastClick.at, at) < 2 * slopOf(event);
    lastClick = isDouble ? undefined : { at, time: event.timeStamp };
    if (isDouble) actions.center(aim);
    else actions.click(aim, 2 * slopOf(event));
  };

  stage.onpointerleave = () => actions.hover?.(undefined);
  stage.oncontextmenu = (event) => event.preventDefault();

  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as small steps with the control key.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    actions.zoom(placeOf(event), Math.exp(clamped(pixels, -300, 300) / 600));
  };
  stage.addEventListener('wheel', onWheel, { passive: false });

  addEventListener('keydown', (event) => {
    if (!stage.checkVisibility() || !isShortcut(event)) return;
    const middle = { x: stage.clientWidth / 2, y: stage.clientHeight / 2 };
    const focus = document.activeElement;
    // In a panel the arrows scroll, and on a button Enter presses it.
    const arrow = focus?.matches('.panel, .panel *') ? undefined : ARROWS[event.key];
    if (arrow) actions[event.shiftKey ? 'pan' : 'orbit'](...arrow);
    else if (event.key === '+' || event.key === '=') actions.zoom(middle, KEY_ZOOM);
    else if (event.key === '-') actions.zoom(middle, 1 / KEY_ZOOM);
    else if (event.key === 'Enter' && (focus === stage || focus === document.body))
      actions.click(middle, KEY_STEP);
    else if (event.key !== 'Escape') return;
    else if (pressed.size === 0) actions.clear();
    else {
      drag = 'cancelled';
      actions.trace?.([]);
    }
    event.preventDefault();
  });
}
