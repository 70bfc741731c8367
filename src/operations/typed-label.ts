import { greatest, sort } from 'd3-array';
import { amountIn, classesOfSet, classKeyOf, labelOfSet, nearestClass } from '../core/classes';
import { Problem } from '../core/failure';
import { excerpt, quoted } from '../core/wording/phrases';

export interface TypedLabel {
  readonly label: string;
  /** Whether no row has it. */
  readonly isNew: boolean;
}

/**
 * The label that a person means, as the dataset spells it. It throws for what seems a slip, which would make a class of its own.
 * @param labels how often the dataset writes each.
 */
export function labelMeantBy(typed: string, labels: ReadonlyMap<string, number>): TypedLabel {
  const names = sort(labels.keys(), (name) => -(labels.get(name) ?? 0));
  const known = (name: string): string | undefined =>
    greatest(
      names.filter((other) => classKeyOf(other) === classKeyOf(name)),
      (other) => labels.get(other),
    );
  const whole = known(typed);
  if (whole !== undefined) return { label: whole, isNew: false };

  const areAmounts = names.length > 0 && names.every((name) => amountIn(name) !== undefined);
  const parts = classesOfSet(typed, names).map(known);
  if (parts.length > 1 && !parts.includes(undefined) && amountIn(typed) === undefined) {
    return { label: labelOfSet(parts.filter((part) => part !== undefined)), isNew: false };
  }
  const nearest = nearestClass(typed, names);
  if (nearest !== undefined) {
    throw new Problem(`No row has the label "${excerpt(typed, 60)}". Did you mean "${nearest}"?`);
  }
  if (typed.trim() === '' || (areAmounts && amountIn(typed) === undefined)) {
    throw new Problem(`"${excerpt(typed, 60)}" is no label of this dataset, which has ${excerpt(quoted(names), 120)}.`);
  }
  return { label: typed.trim(), isNew: true };
}
