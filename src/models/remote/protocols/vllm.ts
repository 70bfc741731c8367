import { z } from 'zod';
import { BadReply } from '../errors';
import { type Connection, type Protocol, route, type Server } from './protocol';
import { parseReply } from './replies';
import { servedModel } from './served-model';

const ROUTES = /(\/v1)?(\/classify)?$/;
const replySchema = z.object({
  data: z.array(z.object({ index: z.int(), label: z.string().nullish(), probs: z.array(z.number()) })),
});

/** vLLM's /classify, which SGLang copies at /v1/classify. */
export const vllm: Protocol = {
  title: 'vLLM',
  example: 'http://localhost:8000',
  accepts: ['servedModel', 'labels'],
  connect,
};

async function connect(server: Server, opening: AbortSignal): Promise<Connection> {
  const { url, http } = server;
  const model = await servedModel(server, route(url, ROUTES, '/v1/models'), opening);
  const target = url.pathname.endsWith('/classify') ? url : route(url, ROUTES, '/classify');
  return {
    scores: 'probabilities',
    model: model?.id,
    mostTokens: model?.max_model_len ?? undefined,
    async ask(texts, signal) {
      const reply = await http.post(target, { model: model?.id, input: texts }, texts.length, signal);
      const results = parseReply(replySchema, reply, "vLLM's classification").data.sort((a, b) => a.index - b.index);
      if (results.some(({ index }, place) => index !== place)) throw new BadReply('the reply skips or repeats a text');
      return results.map(({ probs, label }) => ({ scores: probs, winner: label ?? undefined }));
    },
  };
}
