// Calls to the server that this file came from, by the Connect protocol.

const SERVER = new URL('..', import.meta.url);
const ENVELOPE_HEADER_BYTES = 5;
const END_OF_STREAM = 2;

export class CallError extends Error {
  /** @param {{code: string, message?: string}} error In Connect's form. */
  constructor({ code, message }) {
    super(message ?? code);
    this.code = code;
  }
}

/** @param {string} method Such as `QueryService/PickRay`. */
export function urlOf(method) {
  return new URL(`hitscan.v1.${method}`, SERVER).href;
}

export const noAnswer = () =>
  new CallError({ code: 'unavailable', message: 'The server does not answer.' });

/**
 * @param {string} url
 * @param {string} key Empty for none.
 * @param {AbortSignal | undefined} signal
 * @param {{type: string, body: BodyInit}} [posted]
 */
export async function send(url, key, signal, posted) {
  const headers = {
    ...(posted && { 'content-type': posted.type }),
    ...(key && { authorization: `Bearer ${key}` }),
  };
  const options = { method: posted ? 'POST' : 'GET', headers, body: posted?.body, signal };
  const response = await fetch(url, options).catch(() => {
    signal?.throwIfAborted();
    throw noAnswer();
  });
  if (response.ok) return response;
  // A proxy's error is not in Connect's form.
  const error = await response.json().catch(() => null);
  throw new CallError(
    error?.code
      ? error
      : { code: 'unknown', message: `The server answered HTTP ${response.status}.` },
  );
}

/**
 * A call with a streamed answer. Yields the bytes of each message.
 * @param {string} method
 * @param {'json' | 'proto'} format
 * @param {Uint8Array<ArrayBuffer>[]} requests
 * @param {string} key
 * @param {AbortSignal} signal
 */
export async function* stream(method, format, requests, key, signal) {
  const envelopes = requests.flatMap((request) => {
    const header = new DataView(new ArrayBuffer(ENVELOPE_HEADER_BYTES));
    header.setUint32(1, request.length);
    return [header, request];
  });
  const body = await new Blob(envelopes).arrayBuffer();
  const response = await send(urlOf(method), key, signal, {
    type: `application/connect+${format}`,
    body,
  });
  const reader = /** @type {ReadableStream<Uint8Array>} */ (response.body).getReader();
  const take = byteReader(reader);
  try {
    for (;;) {
      const header = await take(ENVELOPE_HEADER_BYTES);
      const message = await take(new DataView(header.buffer).getUint32(1));
      if (header[0] & END_OF_STREAM) {
        const { error } = JSON.parse(new TextDecoder().decode(message));
        if (error) throw new CallError(error);
        return;
      }
      yield message;
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof CallError ? error : noAnswer();
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * A function that gives the next so many bytes of a body, however they arrive.
 * @param {ReadableStreamDefaultReader<Uint8Array>} reader
 */
function byteReader(reader) {
  /** @type {Uint8Array} */
  let chunk = new Uint8Array();
  return async (/** @type {number} */ size) => {
    const bytes = new Uint8Array(size);
    for (let filled = 0; filled < size;) {
      if (chunk.length === 0) {
        const { value } = await reader.read();
        if (!value)
          throw new CallError({ code: 'unavailable', message: 'The answer was cut short.' });
        chunk = value;
      }
      const part = chunk.subarray(0, size - filled);
      bytes.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
    }
    return bytes;
  };
}
