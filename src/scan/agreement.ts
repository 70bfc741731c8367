import { isFailure, itemAt } from '../core/failure';
import type { Options } from '../core/options';
import type { Labelled } from '../core/query';
import { checkNumbering, classOfRow, describeStrangeLabel, needsOrder } from '../core/scoring/labels';
import type { Victim } from '../core/scoring/models';
import { Random, Reservoir } from '../core/statistics/random';
import { percent, plural } from '../core/wording/phrases';
import { type Input, read } from './input';

const SAMPLE_SIZE = 100;

interface Example extends Labelled {
  readonly label: string;
}

/** How often the victim gives a dataset's own labels. A low share means the wrong model, field or order of classes. */
export async function describeAgreement(
  input: Input,
  options: Options,
  victim: Victim,
  signal: AbortSignal,
): Promise<string> {
  const examples = await sampleOf(input, options, signal);
  if (examples.length === 0) return 'not measured: no row has both a text and a label. See the "labelField" option';
  const answers = await victim.predict(examples, signal);
  const judged = answers.flatMap((answer, index) =>
    isFailure(answer) ? [] : [{ answer, label: itemAt(examples, index).label }],
  );
  if (judged.length === 0) return `not measured: ${answers.find(isFailure)?.reason ?? ''}`;

  const [{ answer: first }, order] = [itemAt(judged, 0), victim.classOrder];
  const byLabel = new Map(examples.map((example) => [example.label, classOfRow(example, first, order)]));
  const named = (label: string): string | undefined => byLabel.get(label);
  const labels = [...new Set(judged.map(({ label }) => label))].sort().slice(0, 10);
  const matched = judged.filter(({ label }) => named(label) !== undefined);
  const number = labels.find((label) => named(label) === undefined && needsOrder(label, first, order));
  if (number !== undefined) return `not measured: ${describeStrangeLabel(number, first, order)}`;
  if (matched.length === 0) {
    return `not measured: the labels (${labels.join(', ')}) are neither the classes' names nor their numbers from 0. See the "labelMap" option`;
  }

  checkNumbering([...byLabel.keys()], first, order);
  const agreed = matched.filter(({ answer, label }) => named(label) === answer.label).length;
  const readings = labels
    .filter((label) => named(label) !== label)
    .map((label) => `${label} as ${named(label) ?? 'no class'}`);
  const leftOut = examples.length - matched.length;
  return [
    `agrees with ${agreed} of ${plural(matched.length, 'random row')} (${percent(agreed / matched.length)})`,
    ...(readings.length > 0 ? [`reading ${readings.join(', ')}`] : []),
    ...(leftOut > 0 ? [`${leftOut} more had no answer or no class`] : []),
  ].join('; ');
}

/** From all of the file, since datasets are often sorted by label. */
async function sampleOf(input: Input, options: Options, signal: AbortSignal): Promise<Example[]> {
  const sample = new Reservoir<Example>(SAMPLE_SIZE, new Random(0));
  for await (const entry of read(input, options)) {
    signal.throwIfAborted();
    if (!isFailure(entry) && entry.label !== undefined) sample.offer({ ...entry, label: entry.label });
  }
  return sample.items;
}
