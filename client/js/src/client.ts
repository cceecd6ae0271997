import type { DescMethodServerStreaming, MessageInitShape } from '@bufbuild/protobuf';
import {
  type CallOptions,
  type Client as ServiceClient,
  Code,
  ConnectError,
  createClient,
  type Transport,
} from '@connectrpc/connect';
import { createConnectTransport } from '@connectrpc/connect-web';

import type {
  UploadSceneRequestSchema,
  UploadSceneResponse,
  UploadSceneResponseSchema,
  WatchSceneRequestSchema,
  WatchSceneResponse,
} from './generated/hitscan/v1/scene_pb.js';
import { QueryService, SceneService } from './generated/hitscan/v1/services_pb.js';
import { bodyOf, type Upload } from './parts.js';

export interface Server {
  /** The server's HTTP address, such as `http://127.0.0.1:8080`. */
  url: string;
  key?: string;
}

const MS_BETWEEN_TRIES = 250;

/** To try again would change nothing. A broken connection has no one code. */
const LASTING = new Set([
  Code.InvalidArgument,
  Code.NotFound,
  Code.PermissionDenied,
  Code.Unauthenticated,
  Code.Unimplemented,
]);

/** A connection to a Hitscan server. A call that fails throws a `ConnectError`. */
export class Client {
  /** The calls of the SceneService. In place of its `uploadScene`, use `upload`. */
  readonly scenes: Omit<ServiceClient<typeof SceneService>, 'uploadScene'>;
  /** The calls of the QueryService, but for the two that stream their request. */
  readonly queries: Omit<
    ServiceClient<typeof QueryService>,
    'streamIntersections' | 'streamPieces'
  >;
  readonly #server: Server;

  constructor({ url = 'http://127.0.0.1:8080', key }: Partial<Server> = {}) {
    this.#server = { url, key };
    const transport = transportTo(this.#server);
    this.scenes = createClient(SceneService, transport);
    this.queries = createClient(QueryService, transport);
  }

  /** Applies an edit of any size, whole or not at all. Its arrays may be typed arrays. */
  async upload(request: Upload, options: CallOptions = {}): Promise<UploadSceneResponse> {
    // A browser cannot stream a request. But a stream is only envelopes end to end, which one body
    // can hold, so Connect is told of a call with one request, and that body is sent in its place.
    const method = {
      ...SceneService.method.uploadScene,
      methodKind: 'server_streaming',
    } as DescMethodServerStreaming<
      typeof UploadSceneRequestSchema,
      typeof UploadSceneResponseSchema
    >;
    const service = { ...SceneService, methods: [method], method: { uploadScene: method } };
    const client = createClient(service, transportTo(this.#server, bodyOf(request)));
    let answer: UploadSceneResponse | undefined;
    for await (answer of client.uploadScene({}, options));
    if (!answer) throw new ConnectError('the upload had no answer', Code.Internal);
    return answer;
  }

  /**
   * Each change to a scene, until the loop is left or the signal aborts. The first comes at once,
   * even if nothing has changed. From then on it outlasts the loss of a server; with
   * `waitForServer`, from the start.
   */
  async *watch(
    request: MessageInitShape<typeof WatchSceneRequestSchema>,
    { signal, waitForServer = false }: { signal?: AbortSignal; waitForServer?: boolean } = {},
  ): AsyncGenerator<WatchSceneResponse, void> {
    const { scene, afterRevision } = request;
    let heard: string | undefined;
    while (!signal?.aborted) {
      const call = new AbortController();
      signal?.addEventListener('abort', () => call.abort(), { signal: call.signal });
      try {
        const from = { scene, afterRevision, resumeToken: heard ?? request.resumeToken };
        for await (const changes of this.scenes.watchScene(from, { signal: call.signal })) {
          heard = changes.resumeToken;
          yield changes;
        }
      } catch (error) {
        if (signal?.aborted) return;
        const hasBegun = heard !== undefined || waitForServer;
        if (!hasBegun || LASTING.has(ConnectError.from(error).code)) throw error;
      } finally {
        call.abort();
      }
      await new Promise((resolve) => setTimeout(resolve, MS_BETWEEN_TRIES));
    }
  }
}

function transportTo({ url, key }: Server, body?: Blob): Transport {
  if (key && !/^[!-~]+$/.test(key)) {
    throw new TypeError('the key has a space, or a character that is not printable ASCII');
  }
  return createConnectTransport({
    baseUrl: url,
    useBinaryFormat: true,
    async fetch(address, init) {
      const headers = new Headers(init?.headers);
      if (key) headers.set('authorization', `Bearer ${key}`);
      try {
        return await fetch(address, { ...init, headers, body: body ?? init?.body });
      } catch (error) {
        if (init?.signal?.aborted) throw error;
        // A browser does not tell a page whether the server is down or has refused its origin.
        const origin = globalThis.location?.origin;
        const flag = origin ? `, with --allow-origin ${origin}` : '';
        const message = `no answer; is hitscan-server at ${url}${flag}?`;
        throw new ConnectError(message, Code.Unavailable, undefined, undefined, error);
      }
    },
  });
}
