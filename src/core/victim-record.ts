/** How a stored file remembers a victim, so that it is known again on another day or machine. */
import { z } from 'zod';
import type { Victim } from './models';
import { distanceOver } from './prediction';

export const victimRecordSchema = z.object({
  victim: z.string().nullable(),
  /** A server's, to some plain sentences. The end of its name lasts only as long as the result cache. */
  victimAnswers: z.array(z.object({ label: z.string(), probabilities: z.record(z.string(), z.number()) })).optional(),
});

export type VictimRecord = z.output<typeof victimRecordSchema>;

export function recordOf(victim: Victim | undefined): VictimRecord {
  return { victim: victim?.name ?? null, victimAnswers: victim?.fingerprint && [...victim.fingerprint.answers] };
}

export function isRecordOf(victim: Victim | undefined, { victim: name, victimAnswers }: VictimRecord): boolean {
  if (name === (victim?.name ?? null)) return true;
  if (name === null || !victimAnswers || !victim?.fingerprint) return false;
  const addressOf = (full: string): string => full.slice(0, full.lastIndexOf('@'));
  const { answers, tolerance } = victim.fingerprint;
  return addressOf(name) === addressOf(victim.name) && distanceOver(victimAnswers, answers) <= tolerance;
}
