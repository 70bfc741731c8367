/** The routes of each kind of server, over one model whose classes are good (0) and bad (1). */
import { badness, json, labelled, status } from '../../support/mock-victim';

export const byIndex = (text: string) => [1 - badness(text), badness(text)];
const logits = (text: string) => byIndex(text).map((probability) => Math.log(probability) + 3);

/**
 * huggingface/huggingface-inference-toolkit, handler.py, in the compatibility mode of the router. Without top_k, the
 * winners of all texts look like one text's classes. Any exception is a 400.
 */
export const huggingFace = {
  'POST /models/a/b': ({ inputs, parameters }) => {
    const texts = inputs.map((input) => input.text ?? input);
    if (!parameters?.truncation && texts.some((text) => text.length > 200)) {
      return json(400, { error: 'The size of tensor a (600) must match the size of tensor b (512) at dimension 1' });
    }
    return parameters?.top_k ? texts.map((text) => labelled(text)) : [texts.map((text) => labelled(text)[0])];
  },
};

/** kserve/open-inference-protocol, specification/protocol/inference_rest.md. */
export const openInference = (declared: object[], answer) => ({
  'GET /v2/models/m': () => ({ name: 'm', platform: '', inputs: declared, outputs: [] }),
  'POST /v2/models/m/infer': ({ inputs }) => {
    const output = answer(inputs);
    return typeof output === 'function' ? output : { model_name: 'm', outputs: [{ name: 'output', ...output }] };
  },
});

/** triton-inference-server/server, src/http_server.cc and docs/user_guide/model_configuration.md. */
export const triton = {
  'GET /v2/models/m/config': () => ({ name: 'm', max_batch_size: 3 }),
  ...openInference([{ name: 'TEXT', datatype: 'BYTES', shape: [-1, 1] }], ([{ name, shape, data }]) => {
    if (name !== 'TEXT' || String(shape) !== `${data.length},1`) return json(400, { error: 'unexpected input' });
    if (data.length > 3) return json(400, { error: "inference request batch-size must be <= 3 for 'm'" });
    return { datatype: 'FP32', shape: [data.length, 2], data: data.flatMap(logits) };
  }),
};

/**
 * SeldonIO/MLServer, runtimes/huggingface/mlserver_huggingface/runtime.py. The input that it declares cannot carry a
 * batch, a top_k that is not "raw" is ignored, and an exception is a 500 with a bare traceback.
 */
export const mlServer = openInference([{ name: 'args', datatype: 'BYTES', shape: [-1] }], (inputs) => {
  const [texts, topK] = ['array_inputs', 'top_k'].map((name) => inputs.find((input) => input.name === name));
  if (!texts) return status(500, 'Traceback (most recent call last):\nTypeError: too many arguments');
  const rowOf = (text) => (topK?.parameters?.content_type === 'raw' ? labelled(text) : labelled(text)[0]);
  const data = texts.data.map((text) => JSON.stringify(rowOf(text)));
  return { datatype: 'BYTES', shape: [data.length, 1], parameters: { content_type: 'hg_jsonlist' }, data };
});

/** kserve/kserve, python/huggingfaceserver/huggingfaceserver/encoder_model.py. Its flags decide what a row is. */
const KSERVE_ROWS = {
  none: (text) => Number(badness(text) > 0.5),
  return_probabilities: (text) => byIndex(text).map((probability) => Number(probability.toFixed(4))),
  return_raw_logits: logits,
};

/** Over v2, a row is a Python dict as it prints. */
export function kserve(flag: keyof typeof KSERVE_ROWS, print = String) {
  const rowOf = KSERVE_ROWS[flag];
  const printed = (text) =>
    `{${rowOf(text)
      .map((value, index) => `${index}: ${print(value)}`)
      .join(', ')}}`;
  return {
    ...openInference([], ([{ data }]) =>
      flag === 'none'
        ? { datatype: 'INT64', shape: [data.length], data: data.map(rowOf) }
        : { datatype: 'BYTES', shape: [data.length], data: data.map(printed) },
    ),
    'POST /v1/models/m:predict': ({ instances }) => ({
      predictions: instances.map((text) => (flag === 'none' ? rowOf(text) : { ...rowOf(text) })),
    }),
  };
}

/** vllm-project/vllm, vllm/entrypoints/pooling/classify/serving.py. It names only the winner. */
export const vllm = {
  'GET /v1/models': () => ({ object: 'list', data: [{ id: 'm', object: 'model', max_model_len: 512 }] }),
  'POST /classify': ({ model = 'm', input }) => {
    if (model !== 'm') return json(404, { error: { message: `The model \`${model}\` does not exist.` } });
    const rowOf = (text, index) => ({ index, label: labelled(text)[0].label, probs: byIndex(text), num_classes: 2 });
    return { model, data: input.map(rowOf) };
  },
};

/** openai/openai-node, src/resources/chat/completions/completions.ts. The likeliest candidates come first. */
export function completion(candidates: Record<string, number>, most = 20) {
  const top = Object.entries(candidates)
    .map(([token, share]) => ({ token, logprob: Math.log(share), bytes: [...Buffer.from(token)] }))
    .sort((a, b) => b.logprob - a.logprob);
  const content = [{ ...top[0], top_logprobs: top.slice(0, most) }];
  return { choices: [{ index: 0, message: { role: 'assistant', content: top[0].token }, logprobs: { content } }] };
}

const invalid = (message: string, param: string) =>
  json(400, { error: { message, type: 'invalid_request_error', param, code: null } });

/** How servers refuse more candidates than they allow. */
export const TOO_MANY_CANDIDATES = {
  /** As quoted in confident-ai/deepeval, issue 843. */
  Azure: (most) => invalid(`Invalid value for 'top_logprobs': must be less than or equal to ${most}.`, 'top_logprobs'),
  /** Its check of a request's sampling parameters against --max-logprobs. */
  vLLM: (most, asked) =>
    invalid(`Requested sample logprobs of ${asked}, which is greater than max allowed: ${most}`, 'logprobs'),
  /** ollama/ollama, server/routes.go. */
  Ollama: (most) => invalid(`top_logprobs must be between 0 and ${most}`, 'top_logprobs'),
};

export function chat({ most = 20, refusal = TOO_MANY_CANDIDATES.Azure, takesMaxTokens = true } = {}) {
  return {
    'POST /v1/chat/completions': ({ messages, max_tokens, logprobs, top_logprobs }) => {
      if (max_tokens && !takesMaxTokens) {
        const message = "Unsupported parameter: 'max_tokens' is not supported with this model.";
        return invalid(`${message} Use 'max_completion_tokens' instead.`, 'max_tokens');
      }
      if (!logprobs) return invalid("'top_logprobs' is only allowed when 'logprobs' is enabled.", 'top_logprobs');
      if (top_logprobs > most) return refusal(most, top_logprobs);
      const [good, bad] = byIndex(messages.at(-1).content);
      return completion({ A: 0.4 * good, ' a': 0.1 * good, B: 0.5 * bad, Hello: 0.5 }, top_logprobs);
    },
  };
}
