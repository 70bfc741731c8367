import { z } from 'zod';
import { itemAt, Problem } from '../../../core/failure';
import { BadReply, Rejection } from '../errors';
import { type Connection, type Protocol, route, type Row, type Server } from './protocol';
import { parseReply } from './replies';
import { servedModel } from './served-model';

const ROUTE = /\/chat\/completions$/;
/** As many as any hosted server lists candidates for. Labels get letters, so that they differ in their first token. */
const LETTERS = 'ABCDEFGHIJKLMNOPQRST';

const candidate = z.object({ token: z.string(), logprob: z.number() });
const firstToken = z.object({ top_logprobs: z.array(candidate).min(1) });
const choice = z.object({ logprobs: z.object({ content: z.array(firstToken).min(1) }) });
const replySchema = z.object({ choices: z.array(choice).min(1) });

/** A language model as a classifier, by the log-probabilities of the first token of its answer. */
export const chat: Protocol = {
  title: 'Chat completions, with log-probabilities',
  example: 'http://localhost:11434/v1',
  requires: ['labels'],
  accepts: ['servedModel'],
  connect,
};

async function connect(server: Server, opening: AbortSignal): Promise<Connection> {
  const { url, http, options } = server;
  const labels = options.labels ?? [];
  if (labels.length < 2 || labels.length > LETTERS.length) {
    throw new Problem(`The chat protocol needs 2 to ${LETTERS.length} classes in the "labels" option.`);
  }
  // A base address has its version somewhere, as in /v1/openai or /v1beta/openai. A server's root has none.
  const version = /\/v\d+[a-z\d]*(\/|$)|\/chat\/completions\/*$/.test(url.pathname) ? '' : '/v1';
  const model = await servedModel(server, route(url, ROUTE, `${version}/models`), opening);
  const target = route(url, ROUTE, `${version}/chat/completions`);
  const menu = labels.map((label, index) => `${LETTERS.charAt(index)}. ${label}`).join('\n');
  const instruction = `${options.prompt ?? "Classify the user's text."}\n${menu}\nAnswer with the letter only.`;

  let limits: Limits = { max_tokens: 1, top_logprobs: LETTERS.length };
  const complete = async (text: string, signal: AbortSignal): Promise<unknown> => {
    const messages = [
      { role: 'system', content: instruction },
      { role: 'user', content: text },
    ];
    const asked = limits;
    try {
      return await http.post(
        target,
        { model: model?.id, messages, temperature: 0, logprobs: true, ...asked },
        1,
        signal,
      );
    } catch (error) {
      const allowed = error instanceof Rejection ? limitsAfter(error, asked) : undefined;
      if (!allowed) throw error;
      if (limits === asked) limits = allowed;
      return complete(text, signal);
    }
  };
  return {
    scores: 'probabilities',
    model: model?.id,
    mostTexts: 1,
    takesPairs: true,
    async ask(texts, signal, [second]) {
      const message = second === undefined ? itemAt(texts, 0) : `Text 1: ${itemAt(texts, 0)}\n\nText 2: ${second}`;
      return [rowOf(await complete(message, signal), labels)];
    },
  };
}

/** Ollama knows only the first name for the length of an answer, and some of OpenAI's models only the second. */
interface Limits {
  readonly max_tokens?: 1;
  readonly max_completion_tokens?: 1;
  readonly top_logprobs: number;
}

/**
 * Servers state their limits only when they refuse a request. Azure says "Invalid value for 'top_logprobs': must be less
 * than or equal to 5", vLLM "Requested sample logprobs of 20, which is greater than max allowed: 5", and others "between
 * 0 and 5" or "<= 5". Undefined if the refusal is about something else.
 */
function limitsAfter({ message }: Rejection, asked: Limits): Limits | undefined {
  const { max_tokens, top_logprobs } = asked;
  if (max_tokens && message.includes('max_completion_tokens')) return { max_completion_tokens: 1, top_logprobs };
  const most = Number(
    /logprobs.*?(?:equal to|at most|allowed:|<=|\\u003c=|between \d and|\[\d,) ?(\d+)/i.exec(message)?.[1],
  );
  return most >= 2 && most < top_logprobs ? { ...asked, top_logprobs: most } : undefined;
}

function rowOf(reply: unknown, labels: readonly string[]): Row {
  const { choices } = parseReply(
    replySchema,
    reply,
    'a completion with log-probabilities, which this model or server may not give',
  );
  const candidates = itemAt(itemAt(choices, 0).logprobs.content, 0).top_logprobs;
  const weights = labels.map((label, index) => {
    const spellings = [LETTERS.charAt(index), label].map((spelling) => spelling.toLowerCase());
    const own = candidates.filter(({ token }) => spellings.includes(token.trim().toLowerCase()));
    return own.reduce((sum, { logprob }) => sum + Math.exp(logprob), 0);
  });
  const answered = weights.reduce((sum, weight) => sum + weight);
  if (answered < 0.01) {
    throw new BadReply(`the model starts its answer with "${itemAt(candidates, 0).token}", and not with a label`);
  }

  // A label that is not listed is not impossible. It is at most as likely as the last that is, or as all that is left.
  const listed = candidates.map(({ logprob }) => Math.exp(logprob));
  const bound = Math.max(0, Math.min(...listed, 1 - listed.reduce((sum, weight) => sum + weight)));
  const bounded = weights.map((weight) => weight || bound);
  const total = bounded.reduce((sum, weight) => sum + weight);
  return { labels, scores: bounded.map((weight) => weight / total) };
}
