/** The fields that named a rule before there were signals. Programs rely on them, and no new rule gets one. */
import type { Mark, Signal } from '../core/signal';

interface ReleasedFields {
  readonly kind: 'characters' | 'substitution' | undefined;
  readonly labelDisagrees: true | undefined;
  readonly characters: readonly Mark[] | undefined;
}

export function releasedFieldsOf(signals: readonly Signal[]): ReleasedFields {
  const raised = (id: string): Signal | undefined => signals.find(({ rule }) => rule.id === id);
  return {
    kind: (['characters', 'substitution'] as const).find(raised),
    labelDisagrees: raised('label') && true,
    characters: raised('characters')?.spans,
  };
}

/** @param signals how many passages have a signal, by the id of its rule. */
export function releasedCountsOf(signals: Readonly<Record<string, number>>): { labelDisagrees: number } {
  return { labelDisagrees: signals.label ?? 0 };
}
