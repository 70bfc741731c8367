/** A set of labels is checked class by class: whether each that it has belongs there, and whether one is missing. */
import { greatest, group, least, mean, range, sum, variance } from 'd3-array';
import { itemAt } from '../../../core/failure';
import { sigmoid } from '../../../core/scoring/prediction';
import { percent } from '../../../core/wording/phrases';
import { sampleOf } from '../../../numerics/sample';
import { doubtFrom, NOISE } from '../features/blend';
import type { LabelModel, Opinion } from '../features/label-model';
import { type Doubt, type Doubter, LEAST_GAIN } from './doubt';

/** So many rows show how far the model's lead for a class can be trusted. */
const SAMPLE = 6000;
const SHARPNESS = range(-8, 3).map((step) => 1.25 ** step);
/** A class that does not belong is replaced by one that is at least this likely, and otherwise only taken out. */
const REPLACES = 0.3;

interface Heard {
  readonly classes: readonly number[];
  /** By class, how far its logit stands above those of the classes that the row lacks. Unlike probabilities, two subjects do not take this from each other. NaN if it lacks no other. */
  readonly leads: readonly number[];
  /** Those that the row lacks, and that are likelier than one that it has. Only such a one can be missing. */
  readonly rivals: readonly number[];
}

export const doubtedSets: Doubter = async ({ model, scheme, corpus, labelOf, weigh }) => {
  const rows = [...group(model.opinions, ({ row }) => row).values()];
  const sample: Heard[] = [];
  await corpus.each(sampleOf(rows, SAMPLE), (opinions) => sample.push(hear(opinions, model)));
  const oddsOf = model.classes.map((_, own) => logOddsOfClass(own, sample));
  const lossAt = (sharpness: number): number =>
    sum(sampleOf(sample, SAMPLE / 6), ({ classes, leads }) =>
      sum(oddsOf, (odds, own) => {
        const chance = sigmoid(odds(itemAt(leads, own), sharpness));
        return -Math.log(classes.includes(own) ? chance + NOISE / leads.length : 1 - chance + NOISE);
      }),
    );
  const losses = new Map<number, number>();
  await corpus.each([0, ...SHARPNESS], (sharpness) => losses.set(sharpness, lossAt(sharpness)));
  const [sharpness = 0, loss = 0] = least(losses, ([, own]) => own) ?? [];
  if ((losses.get(0) ?? 0) - loss < (LEAST_GAIN * sample.length) / 6) {
    return { reason: 'the texts say too little of the labels' };
  }

  const doubts: Doubt[] = [];
  await corpus.each(rows, (opinions) => {
    const { row } = itemAt(opinions, 0);
    const { classes, leads, rivals } = hear(opinions, model);
    const cases = oddsOf.map((odds, own) => {
      const [chance, isGiven] = [sigmoid(odds(itemAt(leads, own), sharpness)), classes.includes(own)];
      const ifMissing = rivals.includes(own) ? doubtFrom(chance, 1 - chance) : 0;
      const urgency = isGiven ? doubtFrom((1 - chance) / (leads.length - 1), chance) : ifMissing;
      return { name: itemAt(model.classes, own), members: itemAt(model.members, own), chance, isGiven, urgency };
    });
    const worst = greatest(cases, ({ urgency }) => urgency);
    const rival = greatest(
      cases.filter(({ isGiven }) => !isGiven),
      ({ chance }) => chance,
    );
    if (!worst || !weigh(worst.urgency, row)) return;
    const kept = scheme.classesIn(labelOf(row)).filter((own) => !worst.isGiven || !worst.members.includes(own));
    const added = rival && (rival.chance > REPLACES || kept.length === 0) ? rival : undefined;
    const instead = added && worst.isGiven ? ` "${added.name}" is likelier (${percent(added.chance)}).` : '';
    doubts.push({
      row,
      urgency: worst.urgency,
      kind: worst.isGiven
        ? `labelled "${worst.name}" read like other classes`
        : `without "${worst.name}" read like that class`,
      message: worst.isGiven
        ? `By the other rows, "${worst.name}" hardly applies (${percent(worst.chance)}).${instead}`
        : `By the other rows, "${worst.name}" applies too (${percent(worst.chance)}).`,
      suggestion: {
        label: scheme.spell([...kept, ...(added?.members ?? [])]),
        probability: added?.chance ?? 1 - worst.chance,
      },
    });
  });
  return doubts;
};

function hear(opinions: readonly Opinion[], model: LabelModel): Heard {
  const logits = model.blend.logitsOf(model.voicesOn(itemAt(opinions, 0)));
  const classes = opinions.map(({ trueClass }) => trueClass);
  const absent = logits.filter((_, own) => !classes.includes(own));
  const total = sum(absent);
  const leads = logits.map((logit, own) => {
    const [rest, size] = classes.includes(own) ? [total, absent.length] : [total - logit, absent.length - 1];
    return size > 0 ? logit - rest / size : NaN;
  });
  const weakest = Math.min(...classes.map((own) => itemAt(logits, own)));
  return {
    classes,
    leads,
    rivals: range(logits.length).filter((own) => itemAt(logits, own) > weakest && !classes.includes(own)),
  };
}

/** That a class applies, by where a lead lies between those of the rows with it and those without. */
function logOddsOfClass(own: number, sample: readonly Heard[]): (lead: number, sharpness: number) => number {
  const [within = [], without = []] = [true, false].map((isWanted) =>
    sample.filter(({ classes }) => classes.includes(own) === isWanted).map(({ leads }) => itemAt(leads, own)),
  );
  const prior = Math.log((within.length + 1) / (without.length + 1));
  const [high = 0, low = high] = [mean(within), mean(without)];
  const spread = ((variance(within) ?? NaN) + (variance(without) ?? NaN)) / 2;
  const slope = spread > 0 ? Math.max(0, high - low) / spread : 0;
  return (lead, sharpness) => prior + (sharpness * slope * (lead - (high + low) / 2) || 0);
}
