// Node's own fetch costs several times what a pick does, which adds up over 20,000 calls.

import { Agent, request } from 'node:http';

/** Until the test ends, sends fetch's text bodies through plain `node:http`. */
export function useLightFetch(t) {
  const agent = new Agent({ keepAlive: true });
  const original = globalThis.fetch;
  globalThis.fetch = (url, { method, headers, body }) =>
    new Promise((resolve, reject) => {
      const onResponse = (response) => {
        let text = '';
        response.setEncoding('utf8').on('error', reject);
        response.on('data', (part) => (text += part));
        response.on('end', () =>
          resolve({ ok: response.statusCode === 200, json: async () => JSON.parse(text) }),
        );
      };
      request(url, { agent, method, headers }, onResponse).on('error', reject).end(body);
    });
  t.after(() => {
    globalThis.fetch = original;
    agent.destroy();
  });
}
