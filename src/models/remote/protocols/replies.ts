import { z } from 'zod';
import { BadReply } from '../errors';
import type { Row } from './protocol';

export function parseReply<T>(schema: z.ZodType<T>, reply: unknown, expected: string): T {
  const result = schema.safeParse(reply);
  if (!result.success) throw new BadReply(`the reply is not ${expected}`);
  return result.data;
}

const labelled = z.object({ label: z.union([z.string(), z.number()]).transform(String), score: z.number() });
const fromLabelled = (classes: readonly z.output<typeof labelled>[]): Row => ({
  labels: classes.map(({ label }) => label),
  scores: classes.map(({ score }) => score),
});

/** Every shape in which servers are known to give one text's scores. */
const rowSchema: z.ZodType<Row> = z.union([
  z.number().transform((score) => ({ scores: [score] })),
  z.array(z.number()).transform((scores) => ({ scores })),
  z.array(labelled).transform(fromLabelled),
  labelled.transform((winner) => fromLabelled([winner])),
  // MLflow keys the classes by rank.
  z.record(z.string(), labelled).transform((ranks) => fromLabelled(Object.values(ranks))),
  z.record(z.string(), z.number()).transform((byName) => {
    const labels = Object.keys(byName);
    return {
      scores: Object.values(byName),
      labels: labels.every((label, index) => label === String(index)) ? undefined : labels,
      labelsAre: 'keys' as const,
    };
  }),
]);

export function rowOf(value: unknown): Row {
  if (typeof value === 'string') throw new BadReply('the reply has only a hard label, and the detector needs scores');
  return parseReply(rowSchema, value, 'a finite score for each class');
}

export function rowsOf(reply: unknown): Row[] {
  return parseReply(z.array(z.unknown()), reply, 'a list with one entry for each text').map(rowOf);
}

/** The reply of MLflow and of KServe v1. */
export function rowsUnderPredictions(reply: unknown): Row[] {
  return rowsOf(parseReply(z.object({ predictions: z.unknown() }), reply, 'an object with predictions').predictions);
}
