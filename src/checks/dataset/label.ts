import { group } from 'd3-array';
import { isFailure, itemAt } from '../../core/failure';
import { plainLabel } from '../../core/scoring/labels';
import { count, excerpt, percent, plural, quoted } from '../../core/wording/phrases';
import { label as doubtedLabel } from '../passage/label';
import type { Corpus } from './features/corpus';
import { LabelModel, NOISE } from './features/label-model';
import type { Example } from './features/example';
import type { DatasetRule, Found } from './rule';

/** A label is doubted when it is this likely to be one of the few that were given at random. */
const DOUBT = 0.15;

/** A model that is right no more often than this over the commonest class has learnt nothing to doubt a label by. */
const LEAST_GAIN = 0.05;

export const label: DatasetRule = {
  ...doubtedLabel,
  async find(corpus) {
    const model = await corpus.shared(LabelModel.of);
    if (isFailure(model)) return model;
    const { classes, opinions, accuracy, shares } = model;
    const commonest = Math.max(...shares);
    if (accuracy < commonest + LEAST_GAIN * (1 - commonest)) {
      return {
        reason: `the texts say too little of the labels: a classifier gets ${percent(accuracy)} right, and the commonest label alone ${percent(commonest)}`,
      };
    }
    const doubted = opinions.filter(({ support, trueClass, likeliest }) => {
      const ifWrong = (NOISE * (1 - support)) / (classes.length - 1);
      return likeliest !== trueClass && ifWrong / (ifWrong + (1 - NOISE) * support) > DOUBT;
    });
    const confusions = group(
      doubted,
      ({ trueClass, likeliest }) =>
        `labelled ${quoted([itemAt(classes, trueClass)])} read like ${quoted([itemAt(classes, likeliest)])}`,
    );
    return [
      ...strayLabels(corpus, classes),
      ...Array.from(confusions, ([confusion, same]): Found => ({
        message:
          same.length > 1
            ? `${count(same.length)} rows ${confusion}.`
            : `1 row ${confusion.replace(' read like "', ' reads like "')}.`,
        members: same.map(({ row, trueClass, likeliest, support, likeliestSupport }) => ({
          row,
          message: `The label is "${itemAt(classes, trueClass)}" (${percent(support)}), but by the other rows "${itemAt(classes, likeliest)}" is likelier (${percent(likeliestSupport)}).`,
        })),
      })),
    ];
  },
};

/** Those that too few rows have to be a class, which are often a class's name mistyped. */
function strayLabels({ rows }: Corpus, classes: readonly string[]): Found[] {
  const known = new Set(classes.map(plainLabel));
  const strays = rows.filter(({ label: given }) => given !== undefined && !known.has(plainLabel(given)));
  return Array.from(
    group(strays, (row: Example) => row.label?.trim() ?? ''),
    ([name, same]) => ({
      message: `The label "${excerpt(name, 60)}" names no class: only ${plural(same.length, 'row')} ${same.length > 1 ? 'have' : 'has'} it.`,
      members: same.map((row) => ({ row })),
    }),
  );
}
