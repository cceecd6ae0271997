// The pick, lasso and measure tools: what has been asked, what was answered, and showing both.

import { showAnswers, snapName } from './answer_panel.js';
import { causeOf, oneAtATime } from './calls.js';
import { byId, press } from './dom.js';
import { drawHighlights } from './highlights.js';
import { checkLink } from './link.js';
import { lassoMark, normalMark, pointMark, showTooltip, spanMark } from './marks.js';
import { showPanel } from './panels.js';
import { ask } from './queries.js';
import { showRequests } from './request_box.js';
import { lineOfSight } from './view.js';

/** @import { Notice } from './answer_panel.js' */
/** @import { Hit, Vec2 } from './messages.js' */
/** @import { Picture } from './picture.js' */
/** @import { Answer, PickQuery, Query } from './queries.js' */
/** @import { View } from './view.js' */

export const TOOLS = /** @type {const} */ (['pick', 'lasso', 'measure']);
/** @typedef {typeof TOOLS[number]} Tool */

/** One answer, or the two of a measurement. @typedef {{answers: Answer[], notice?: Notice}} Result */

/** An answer that takes longer than this is said to be awaited. */
const PATIENCE_MS = 400;

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {View} view */
const framingOf = (view) => [
  lineOfSight(view),
  view.up,
  view.orthographic,
  view.width,
  view.height,
];

export class Tools {
  /** @type {Tool} */
  tool = 'pick';
  /** Objects that are outlined beside the answer's. @type {string[]} */
  emphasized = [];

  /** @type {Result} */
  #result = { answers: [] };
  #beforeClick = this.#result;
  /** Questions are asked in order. One from before the last reset is dropped. */
  #lastTurn = Promise.resolve();
  #resets = 0;
  /** @type {PickQuery | undefined} */
  #hoverQuery;
  /** @type {Hit | undefined} */
  #hovered;
  /** The lasso that is being drawn. @type {Vec2[]} */
  #path = [];
  #picture;
  #onProblem;

  /**
   * @param {Picture} picture
   * @param {(problem?: string) => void} onProblem
   */
  constructor(picture, onProblem) {
    this.#picture = picture;
    this.#onProblem = onProblem;
  }

  /**
   * Forgets what was asked.
   * @param {Tool} tool
   */
  reset(tool = this.tool) {
    this.tool = tool;
    this.#resets++;
    this.#path = [];
    press(TOOLS, tool);
    byId('lasso-options').hidden = tool !== 'lasso';
    this.#onProblem();
    this.hover(undefined);
    this.#show({ answers: [] });
  }

  /** @param {PickQuery | undefined} query */
  click(query) {
    this.#beforeClick = this.#result;
    if (query && this.tool !== 'lasso') this.add(() => query);
    else this.reset();
  }

  /** For a click that turns out to be the first half of a double one. */
  undoClick() {
    this.#resets++;
    this.#show(this.#beforeClick);
  }

  /** @param {() => Query | Promise<Query>} makeQuery */
  add(makeQuery) {
    showPanel('answer');
    const timer = setTimeout(() => {
      showAnswers(this.tool, [], 'waiting');
      checkLink();
    }, PATIENCE_MS);
    const turn = this.#inTurn(async ({ answers, notice }) => {
      const answer = await ask(await makeQuery());
      if (this.tool !== 'measure') return { answers: [answer] };
      const kept = notice === 'stale' ? [] : answers;
      if (!answer.hit) return { answers: kept, notice: 'missed' };
      return { answers: kept.length === 1 ? [...kept, answer] : [answer] };
    });
    turn.then(() => {
      clearTimeout(timer);
      this.#show(this.#result);
    });
  }

  /** @param {{visibleOnly: boolean, fullyInside: boolean}} options */
  changeLasso(options) {
    const query = this.#result.answers[0]?.query;
    if (query?.method === 'PickArea')
      this.add(() => ({ ...query, request: { ...query.request, ...options } }));
  }

  /**
   * Asks again after an edit, so that what is shown is what the copied command would answer. The
   * same rays would measure something else, so a measurement that differs is marked instead.
   */
  refresh = oneAtATime(() =>
    this.#inTurn(async (result) => {
      const answers = await Promise.all(result.answers.map(({ query }) => ask(query)));
      if (this.tool !== 'measure') return { answers };
      const endsOf = (/** @type {Answer[]} */ all) =>
        all.map(({ hit }) => [hit?.objectId, hit?.position]);
      const isStale = !isSame(endsOf(answers), endsOf(result.answers));
      return { answers: result.answers, notice: isStale ? 'stale' : undefined };
    }),
  );

  /** @param {PickQuery | undefined} query */
  hover(query) {
    this.#hoverQuery = query;
    if (query) this.refreshHover();
    else this.#showHover(undefined);
  }

  refreshHover = oneAtATime(async () => {
    if (!this.#hoverQuery) return;
    // A failure that lasts is reported by the link, and by a click.
    const answer = await ask(this.#hoverQuery).catch(() => undefined);
    if (this.#hoverQuery) this.#showHover(answer?.hit);
  });

  /** @param {Vec2[]} path */
  trace(path) {
    this.#path = path;
    this.#drawMarks();
  }

  /** Brings the highlights and marks in line with the picture. */
  draw() {
    const selected = this.tool === 'measure' ? [] : this.#result.answers.flatMap(({ ids }) => ids);
    drawHighlights(
      this.#picture.shown,
      new Set([...selected, ...this.emphasized]),
      this.#hovered?.objectId,
    );
    this.#drawMarks();
  }

  /** @param {(before: Result) => Promise<Result>} work */
  #inTurn(work) {
    const resets = this.#resets;
    this.#lastTurn = this.#lastTurn.then(async () => {
      if (resets !== this.#resets) return;
      try {
        const result = await work(this.#result);
        if (resets !== this.#resets) return;
        this.#onProblem();
        if (!isSame(result, this.#result)) this.#show(result);
      } catch (error) {
        if (resets !== this.#resets) return;
        // A measurement stands by itself, but an old pick would pass for the answer to this click.
        if (this.tool !== 'measure') this.reset();
        this.#onProblem(causeOf(error));
        checkLink();
      }
    });
    return this.#lastTurn;
  }

  /** @param {Result} result */
  #show(result) {
    this.#result = result;
    showAnswers(this.tool, result.answers, result.notice);
    showRequests(result.answers.map(({ query }) => query));
    this.draw();
  }

  /** @param {Hit | undefined} hit */
  #showHover(hit) {
    const sameObject = hit?.objectId === this.#hovered?.objectId;
    this.#hovered = hit;
    showTooltip(hit, this.#hoverQuery?.request);
    if (sameObject) this.#drawMarks();
    else this.draw();
  }

  #drawMarks() {
    const view = this.#picture.shown?.view;
    const { answers, notice } = this.#result;
    const query = answers[0]?.query;
    const isInPlace =
      view && query?.method === 'PickArea' && isSame(framingOf(view), framingOf(query.view));
    const marks = lassoMark(
      isInPlace && this.#path.length === 0 ? query.request.outline : this.#path,
    );
    if (view) {
      const hits = answers.flatMap(({ hit }) => hit ?? []);
      const [first, second = this.#hovered] = hits;
      if (this.tool === 'pick' && first) marks.push(...normalMark(view, first));
      if (this.tool === 'measure' && first && second)
        marks.push(...spanMark(view, first, second, notice === 'stale'));
      if (snapName(this.#hovered)) marks.push(...pointMark(view, this.#hovered?.position, 'snap'));
      marks.push(...hits.flatMap(({ position }) => pointMark(view, position, 'point')));
    }
    byId('marks', SVGSVGElement).replaceChildren(...marks);
  }
}
