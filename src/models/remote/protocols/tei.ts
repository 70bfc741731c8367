import { z } from 'zod';
import { Problem } from '../../../core/failure';
import { type Connection, type Protocol, route, type Server } from './protocol';
import { rowsOf } from './replies';

const ROUTES = /\/(predict|invocations|info)$/;
const classes = z.object({ id2label: z.record(z.string(), z.string()) }).optional();
const infoSchema = z.object({
  model_id: z.string().optional(),
  model_sha: z.string().nullish(),
  model_type: z.object({ classifier: classes, reranker: classes, embedding: z.unknown().optional() }),
  max_input_length: z.int().positive().optional(),
  max_client_batch_size: z.int().positive().optional(),
});

/** Text Embeddings Inference. */
export const tei: Protocol = {
  title: 'Text Embeddings Inference',
  example: 'http://localhost:8080',
  connect: async (server, signal) => connectToTei(server, await describeTei(server, signal)),
};

/** Undefined for any other server. */
export async function describeTei(
  { url, http }: Server,
  signal: AbortSignal,
): Promise<z.output<typeof infoSchema> | undefined> {
  return infoSchema.safeParse(await http.describe(route(url, ROUTES, '/info'), signal)).data;
}

export function connectToTei(
  { url, http, options }: Server,
  info: z.output<typeof infoSchema> | undefined,
): Connection {
  if (info?.model_type.embedding !== undefined) {
    throw new Problem(`${url.host} serves an embedding model, and not a classifier.`);
  }
  const declared = info?.model_type.classifier ?? info?.model_type.reranker;
  // TEI applies softmax even to independent classes.
  const isRaw = options.multiLabel ?? false;
  return {
    scores: isRaw ? 'logits' : 'probabilities',
    model: info && [info.model_id, info.model_sha].join('@'),
    labels: declared && Object.values(declared.id2label),
    mostTexts: info?.max_client_batch_size,
    mostTokens: info?.max_input_length,
    takesPairs: true,
    async ask(texts, signal, seconds) {
      // Each text has a list of its own, because two bare strings are read as one sentence pair.
      const inputs = texts.map((text, index) => [text, seconds[index] ?? []].flat());
      const body = { inputs, truncate: false, raw_scores: isRaw };
      return rowsOf(await http.post(route(url, ROUTES, '/predict'), body, texts.length, signal));
    },
  };
}
