/** A stand-in for a classifier, from a dataset's own labels. */
import { mean, rollup } from 'd3-array';
import { embedWhole } from '../checks/embed-whole';
import { isFailure, itemAt, Problem } from '../core/failure';
import type { Labelled, Query } from '../core/query';
import { plainLabel } from '../core/scoring/labels';
import { Random, Reservoir } from '../core/statistics/random';
import { excerpt, type Outcomes, percent, plural } from '../core/wording/phrases';
import { StandIn } from '../models/fitted/stand-in';
import type { Embedder } from '../models/local-models';
import { hashOfSource } from '../numerics/text-hash';
import { inBatches, type Pace } from '../scan/pace';
import { fitRegression, type LabelledEmbedding } from './regression';

export const DEFAULT_TRAINING_TEXTS = 20_000;
const FOLDS = 10;
const LIMITS = { fewestTexts: 2 * FOLDS, mostClasses: 200 };

export interface TrainingSet {
  readonly rows: readonly (Query & { readonly label: string })[];
  /** By name, with the number of texts. */
  readonly classes: ReadonlyMap<string, number>;
  readonly unlabelled: number;
}

export interface FittedStandIn {
  readonly standIn: StandIn;
  readonly lines: Outcomes;
}

/** Throws for labels that no classifier can be fitted to, before any model is opened. */
export async function drawTrainingSet(
  dataset: AsyncIterable<Labelled>,
  count: number,
  seed: number,
): Promise<TrainingSet> {
  const sample = new Reservoir<TrainingSet['rows'][number]>(count, new Random(seed));
  let unlabelled = 0;
  for await (const { label, ...query } of dataset) {
    if (label === undefined || label.trim() === '') unlabelled++;
    else sample.offer({ ...query, label });
  }
  const names = rollup(
    sample.items,
    (same) => nameOf(itemAt(same, 0).label),
    ({ label }) => plainLabel(label),
  );
  const rows = sample.items.map((row) => ({ ...row, label: names.get(plainLabel(row.label)) ?? '' }));
  const counts = rollup(
    rows,
    ({ length }) => length,
    ({ label }) => label,
  );
  const classes = new Map([...counts].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })));
  const texts = new Set(rows.map(hashOfSource)).size;
  if (rows.length === 0) throw new Problem('No row has a label. Name its field in the "labelField" option.');
  if (classes.size < 2) {
    throw new Problem(
      `Every row has the label "${excerpt([...classes.keys()].join(), 40)}", and a classifier needs two.`,
    );
  }
  if (texts < LIMITS.fewestTexts) {
    throw new Problem(
      `A stand-in needs at least ${LIMITS.fewestTexts} distinct texts with labels, and there are ${texts}.`,
    );
  }
  if (classes.size > Math.min(LIMITS.mostClasses, rows.length / 2)) {
    throw new Problem(
      `The ${plural(rows.length, 'text')} have ${classes.size} different labels, which is too many for classes. See the "labelField" and "labelMap" options.`,
    );
  }
  return { rows, classes, unlabelled };
}

export async function fitStandIn(
  { rows, classes, unlabelled }: TrainingSet,
  embedder: Embedder,
  origin: { readonly files: readonly string[]; readonly seed: number },
  pace: Pace,
): Promise<FittedStandIn> {
  const names = [...classes.keys()];
  const examples: (LabelledEmbedding & { query: Query; hash: number })[] = [];
  for await (const [query, embedding] of inBatches(rows, (batch) => embedWhole(batch, embedder, pace.signal), pace)) {
    if (isFailure(embedding)) continue;
    examples.push({ query, embedding, trueClass: names.indexOf(query.label), hash: hashOfSource(query) });
  }
  if (examples.length < LIMITS.fewestTexts) throw new Problem(`${embedder.name} could read too few of the texts.`);

  const dimensions = itemAt(examples, 0).embedding.length;
  const size = names.length * (dimensions + 1);
  const weights = new Float32Array((FOLDS + 1) * size);
  for (let fold = 0; fold <= FOLDS; fold++) {
    const others = examples.filter(({ hash }) => hash % FOLDS !== fold);
    const shape = { classes: names.length, dimensions };
    weights.set(await fitRegression(others, shape, new Random(origin.seed, fold), pace.signal), fold * size);
  }

  const training = { ...origin, texts: examples.length, accuracy: 0 };
  const manifest = {
    encoder: embedder.reference,
    encoderSignature: embedder.signature,
    classes: names,
    folds: FOLDS,
    dimensions,
    training,
  };
  const standIn = new StandIn(manifest, weights, new Set(examples.map(({ hash }) => hash)));
  training.accuracy =
    mean(examples, ({ query, embedding, trueClass }) =>
      Number(standIn.classify(query, embedding).label === names[trueClass]),
    ) ?? 0;
  const commonest = Math.max(...classes.values()) / rows.length;
  const leftOut = unlabelled + rows.length - examples.length;
  const lines: Outcomes = [
    [
      'stand-in',
      `a linear classifier on ${embedder.name}. It is not your classifier, and an attack on that may not fool it`,
    ],
    ['classes', excerpt(Array.from(classes, ([name, count]) => `${name} (${count})`).join(', '), 400)],
    [
      'trained on',
      `${plural(examples.length, 'text')}${leftOut > 0 ? `, without ${leftOut} that have no label or cannot be read` : ''}`,
    ],
    [
      'accuracy',
      `${percent(training.accuracy)} on texts that were held out. The commonest class alone gives ${percent(commonest)}`,
    ],
  ];
  if (training.accuracy < commonest + 0.05) {
    lines.push(['warning', 'it has learnt next to nothing, so its findings will mean little']);
  }
  return { standIn, lines };
}

function nameOf(label: string): string {
  return /^-?\d+$/.test(plainLabel(label)) ? plainLabel(label) : label.trim();
}
