// The page's calls, in JSON and with its key. All are given up together when the server falls silent.

import { noAnswer, send, stream, urlOf } from './connect.js';
import { currentKey } from './key.js';

let outstanding = new AbortController();

export function dropCalls() {
  outstanding.abort(noAnswer());
  outstanding = new AbortController();
}

/** @param {AbortSignal | undefined} signal */
const orDropped = (signal) => AbortSignal.any([outstanding.signal, ...(signal ? [signal] : [])]);

/**
 * @param {string} method Such as `QueryService/PickRay`.
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function call(method, request, signal) {
  const posted = { type: 'application/json', body: JSON.stringify(request) };
  return (await send(urlOf(method), currentKey(), orDropped(signal), posted)).json();
}

/**
 * Each message of a streamed answer.
 * @param {string} method
 * @param {object[]} requests
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<any>}
 */
export async function* messagesOf(method, requests, signal) {
  const parts = requests.map((request) => new TextEncoder().encode(JSON.stringify(request)));
  for await (const bytes of stream(method, 'json', parts, currentKey(), orDropped(signal))) {
    yield JSON.parse(new TextDecoder().decode(bytes));
  }
}

/** @type {(method: string, request: object) => Promise<any[]>} */
export async function pagesOf(method, request) {
  /** @type {any[]} */
  const pages = [];
  do {
    pages.push(
      await call(method, { ...request, pageSize: 10_000, pageToken: pages.at(-1)?.nextPageToken }),
    );
  } while (pages.at(-1).nextPageToken);
  return pages;
}

/**
 * One field of a list, from all its pages.
 * @type {(method: string, request: object, field: string) => Promise<any[]>}
 */
export const listAll = async (method, request, field) =>
  (await pagesOf(method, request)).flatMap((page) => page[field] ?? []);

/** Where the server listens for gRPC, as it sees itself. */
export async function grpcAddress() {
  const url = new URL('grpc-address', import.meta.url).href;
  return (await send(url, currentKey(), outstanding.signal)).text();
}

/**
 * Wraps a job so that one run is under way at a time. Calls made meanwhile become one more run.
 * @param {() => Promise<void>} job
 */
export function oneAtATime(job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
    }
  };
}

/** @param {unknown} error */
export const causeOf = (error) => /** @type {Error} */ (error).message;
