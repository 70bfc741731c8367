/**
 * The perplexity baseline of both papers, under GPT-2 (Radford et al., "Language Models are Unsupervised Multitask Learners").
 *
 * Departures: the default is the smallest GPT-2, where Yoo et al. take the large one, and a text starts with the model's
 * end-of-text token, so that its first word is scored too.
 */
import { mapSuccess } from '../../../core/failure';
import type { Detector } from '../../../core/scoring/detector';
import type { LanguageModel } from '../../../core/scoring/models';
import { count } from '../../../core/wording/phrases';
import { examiningBy } from '../observations';

export function ppl(model: LanguageModel): Detector {
  return {
    name: 'ppl',
    defaultThreshold: 8,
    scale: { low: 0, high: 12, meaning: 'The score is the log of the perplexity.' },
    settings: model.name,
    examine: examiningBy(async (windows, signal) =>
      (
        await model.surprise(
          windows.map(({ text }) => text),
          signal,
        )
      ).map((attempt) =>
        mapSuccess(attempt, ({ nats }) => ({
          score: nats,
          queries: 0,
          remark: `a language model finds it unlikely, with a perplexity of ${count(Math.round(Math.exp(nats)))}`,
        })),
      ),
    ),
  };
}
