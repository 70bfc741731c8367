/** How a stored file remembers a victim, so that it is known again on another day or machine. */
import { z } from 'zod';
import type { Model, Victim } from './models';
import { distanceOver } from './prediction';

export const victimRecordSchema = z.object({
  victim: z.string().nullable(),
  /** A server's, to some plain sentences. The end of its name lasts only as long as the result cache. */
  victimAnswers: z.array(z.object({ label: z.string(), probabilities: z.record(z.string(), z.number()) })).optional(),
  /** By name, of the models that were in folders. */
  digests: z.record(z.string(), z.string()).optional(),
});

export type VictimRecord = z.output<typeof victimRecordSchema>;

/** @param others the other models that the stored file names. */
export function recordOf(victim: Victim | undefined, others: readonly (Model | undefined)[] = []): VictimRecord {
  const digests = [victim, ...others].flatMap((model) => (model?.digest ? [[model.name, model.digest] as const] : []));
  return {
    victim: victim?.name ?? null,
    victimAnswers: victim?.fingerprint && [...victim.fingerprint.answers],
    digests: digests.length > 0 ? Object.fromEntries(digests) : undefined,
  };
}

/** Puts each model's digest in place of its name, so that texts that name copies of one model are equal. */
export function byContent(text: string | null, { digests = {} }: VictimRecord): string | null {
  return Object.entries(digests).reduce((result, [name, digest]) => result?.replaceAll(name, digest) ?? null, text);
}

export function isRecordOf(victim: Victim | undefined, record: VictimRecord): boolean {
  const { victim: name, victimAnswers } = record;
  if (name === (victim?.name ?? null) || byContent(name, record) === victim?.digest) return true;
  if (name === null || !victimAnswers || !victim?.fingerprint) return false;
  const addressOf = (full: string): string => full.slice(0, full.lastIndexOf('@'));
  const { answers, tolerance } = victim.fingerprint;
  return addressOf(name) === addressOf(victim.name) && distanceOver(victimAnswers, answers) <= tolerance;
}
