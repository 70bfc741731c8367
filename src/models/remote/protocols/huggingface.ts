import type { Connection, Protocol, Server } from './protocol';
import { rowsOf } from './replies';
import { connectToTei, describeTei } from './tei';

/** Without a top_k, a pipeline returns only each text's winner. */
export const ALL_CLASSES = 1000;

/** Hugging Face's router and Inference Endpoints. An endpoint may run TEI, which reads the same request otherwise. */
export const huggingface: Protocol = {
  title: 'Hugging Face endpoint',
  example: 'https://router.huggingface.co/hf-inference/models/org/name',
  accepts: ['labels'],
  connect,
};

async function connect(server: Server, opening: AbortSignal): Promise<Connection> {
  const info = await describeTei(server, opening);
  if (info) return connectToTei(server, info);
  const { url, http, options } = server;
  const parameters = {
    top_k: ALL_CLASSES,
    truncation: false,
    function_to_apply: options.multiLabel ? 'sigmoid' : undefined,
  };
  return {
    scores: 'probabilities',
    model: url.pathname,
    takesPairs: true,
    async ask(texts, signal, seconds) {
      const inputs = texts.map((text, index) =>
        seconds[index] === undefined ? text : { text, text_pair: seconds[index] },
      );
      return rowsOf(await http.post(url, { inputs, parameters }, texts.length, signal));
    },
  };
}
