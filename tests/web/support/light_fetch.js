// Node's own fetch costs several times what a pick does, which adds up over 20,000 calls.

import { Agent, request } from 'node:http';

/** Until the test ends, sends unary calls through plain `node:http`. */
export function useLightFetch(t) {
  const agent = new Agent({ keepAlive: true });
  const original = globalThis.fetch;
  globalThis.fetch = (url, { method, headers, body }) =>
    new Promise((resolve, reject) => {
      const onResponse = (response) => {
        const parts = [];
        response.on('error', reject).on('data', (part) => parts.push(part));
        response.on('end', () =>
          resolve({
            ok: response.statusCode === 200,
            status: response.statusCode,
            headers: new Headers(response.headers),
            arrayBuffer: async () => Buffer.concat(parts),
            json: async () => JSON.parse(Buffer.concat(parts)),
          }),
        );
      };
      const options = { agent, method, headers: Object.fromEntries(new Headers(headers)) };
      request(url, options, onResponse).on('error', reject).end(body);
    });
  t.after(() => {
    globalThis.fetch = original;
    agent.destroy();
  });
}
