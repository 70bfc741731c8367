import { z } from 'zod';
import { itemAt, Problem } from '../../../core/failure';
import { BadReply } from '../errors';
import { ALL_CLASSES } from './huggingface';
import { type Connection, type Protocol, route, type Row, type Server } from './protocol';
import { parseReply, rowOf, rowsOf, rowsUnderPredictions } from './replies';

const tensorSchema = z.object({ name: z.string(), datatype: z.string(), shape: z.array(z.int()) });
const metadataSchema = z.object({ versions: z.array(z.string()).nullish(), inputs: z.array(tensorSchema).nullish() });
const replySchema = z.object({ outputs: z.array(tensorSchema.extend({ data: z.array(z.unknown()) })).min(1) });

type Tensor = z.output<typeof tensorSchema>;

/** The Open Inference Protocol of Triton, KServe and MLServer, and KServe's older v1. */
export const openInference: Protocol = {
  title: 'Triton, KServe or MLServer',
  example: 'http://localhost:8000/v2/models/name',
  accepts: ['labels', 'scores'],
  connect,
};

async function connect(server: Server, opening: AbortSignal): Promise<Connection> {
  const { url, http, options } = server;
  if (url.pathname.endsWith(':predict')) return kserveV1(server);
  const model = modelUrl(server);
  const metadata = metadataSchema.safeParse(await http.describe(model, opening)).data;
  const inputs = metadata?.inputs ?? [];
  const input = inputs.find(({ datatype }) => datatype === 'BYTES');
  if (inputs.length > 0 && !input) {
    throw new Problem(
      `The model at ${url.host} has no BYTES input, so it takes token ids and not text. Serve it behind its tokenizer.`,
    );
  }
  const triton = z
    .object({ max_batch_size: z.int().positive() })
    .safeParse(await http.describe(route(model, /$/, '/config'), opening));
  const isPipeline = input?.name === 'args';
  return {
    scores: isPipeline ? 'probabilities' : undefined,
    model: [model.pathname, ...(metadata?.versions ?? [])].join(' '),
    mostTexts: !isPipeline && input?.shape[0] === 1 ? 1 : triton.data?.max_batch_size,
    async ask(texts, signal) {
      const tensors = isPipeline ? pipelineTensors(texts, options.multiLabel) : [textTensor(texts, input)];
      const reply = await http.post(route(model, /$/, '/infer'), { inputs: tensors }, texts.length, signal);
      return rowsIn(parseReply(replySchema, reply, 'an Open Inference response').outputs, texts.length);
    },
  };
}

function modelUrl({ url, options }: Server): URL {
  if (url.pathname.includes('/v2/models/')) return route(url, /\/infer$/, '');
  if (options.servedModel !== undefined) {
    return route(url, /\/v2$/, `/v2/models/${encodeURIComponent(options.servedModel)}`);
  }
  throw new Problem(`Name the model in the URL, as in ${url.origin}/v2/models/NAME, or in the "servedModel" option.`);
}

/** KServe declares no inputs, and takes a list under any name. */
function textTensor(texts: readonly string[], declared: Tensor | undefined): object {
  const shape = [texts.length, ...(declared?.shape.slice(1).fill(1) ?? [])];
  return { name: declared?.name ?? 'input-0', datatype: 'BYTES', shape, data: texts };
}

/** MLServer's Hugging Face runtime declares "args", which cannot carry a batch. Other tensors become keyword arguments. */
function pipelineTensors(texts: readonly string[], isMultiLabel = false): object[] {
  const keyword = (name: string, datatype: string, value: unknown): object => ({
    name,
    datatype,
    shape: [1],
    data: [value],
    parameters: { content_type: 'raw' },
  });
  return [
    {
      name: 'array_inputs',
      datatype: 'BYTES',
      shape: [texts.length],
      data: texts,
      parameters: { content_type: 'str' },
    },
    keyword('top_k', 'INT32', ALL_CLASSES),
    ...(isMultiLabel ? [keyword('function_to_apply', 'BYTES', 'sigmoid')] : []),
  ];
}

function rowsIn(outputs: z.output<typeof replySchema>['outputs'], texts: number): Row[] {
  const floats = outputs.filter(({ datatype }) => datatype.startsWith('FP'));
  const { datatype, shape, data } =
    floats.find(({ name }) => /prob|score|logit/i.test(name)) ?? floats[0] ?? itemAt(outputs, 0);
  const values: unknown[] = data.flat(8);
  if (datatype === 'BYTES') return values.map((value) => rowOf(parsePrinted(String(value))));
  if (!datatype.startsWith('FP')) {
    throw new BadReply(
      'the reply has only hard labels. Have the server return scores (--return_raw_logits for KServe)',
    );
  }
  const rows = shape.length > 1 ? itemAt(shape, 0) : texts;
  const width = values.length / rows;
  if (!Number.isInteger(width) || shape.reduce((count, length) => count * length, 1) !== values.length) {
    throw new BadReply("the reply's data does not fit its shape");
  }
  return rowsOf(Array.from({ length: rows }, (_, row) => values.slice(row * width, (row + 1) * width)));
}

/** JSON inside a string, as MLServer sends, or a Python dict as KServe prints it: {0: np.float32(0.1), 1: 0.9}. */
function parsePrinted(text: string): unknown {
  const json = /^\{\d+:/.test(text) ? text.replace(/np\.\w+\(([^)]*)\)/g, '$1').replace(/(\d+):/g, '"$1":') : text;
  try {
    return JSON.parse(json);
  } catch {
    return text;
  }
}

function kserveV1({ url, http }: Server): Connection {
  return {
    async ask(texts, signal) {
      const reply = await http.post(url, { instances: texts }, texts.length, signal);
      return rowsUnderPredictions(reply);
    },
  };
}
