/** Table 2 of Zhu, Li, Liu and Yang, "RTD-Guard". */
import type { Result } from '../../src/eval/evaluation';

const DISCRIMINATOR = 'google/electra-large-discriminator';
export const RECIPES = { TextFooler: /textfooler/i, PWWS: /pwws/i, BAE: /bae/i, 'TF-adj': /tf.?adj/i };

export type Dataset = 'AG News' | 'IMDB' | 'Yelp';

const DATASET_OF: Readonly<Record<string, Dataset>> = {
  'textattack/bert-base-uncased-ag-news': 'AG News',
  'textattack/bert-base-uncased-imdb': 'IMDB',
  'textattack/bert-base-uncased-yelp-polarity': 'Yelp',
};

/** By detector, and for each recipe: recall at 10% false alarms, F1 and AUC, in percent. */
// prettier-ignore
export const PUBLISHED: Readonly<Record<Dataset, Readonly<Record<string, readonly (readonly number[])[]>>>> = {
  'AG News': {
    ppl: [[69.5, 77.5, 88.6], [66.2, 75.1, 86.9], [23.0, 34.7, 66.3], [31.4, 44.4, 65.9]],
    mle: [[78.3, 83.2, 93.5], [71.6, 78.9, 91.8], [68.3, 76.8, 91.2], [73.5, 80.2, 90.8]],
    fgws: [[82.4, 85.7, 84.2], [91.0, 90.7, 91.0], [65.0, 73.8, 71.6], [64.1, 74.5, 72.9]],
    rde: [[95.8, 93.3, 97.1], [89.7, 89.8, 95.6], [89.6, 89.9, 95.3], [92.2, 91.3, 95.4]],
    wdr: [[96.5, 93.8, 97.2], [94.2, 92.6, 96.9], [91.4, 91.1, 95.8], [94.1, 94.1, 96.3]],
    gradmask: [[95.4, 93.1, 96.4], [90.9, 91.5, 95.6], [90.6, 91.1, 94.5], [99.0, 94.0, 93.7]],
    'rtd-guard': [[97.5, 94.9, 98.4], [98.1, 94.6, 98.3], [98.1, 94.8, 97.8], [100.0, 95.9, 97.5]],
  },
  IMDB: {
    ppl: [[43.9, 57.0, 75.1], [33.3, 46.5, 69.5], [23.7, 35.5, 65.0], [24.6, 36.8, 68.5]],
    mle: [[86.5, 88.1, 94.4], [75.9, 81.7, 92.3], [82.1, 85.5, 93.6], [91.9, 91.1, 95.8]],
    fgws: [[84.6, 87.1, 87.3], [88.2, 89.1, 90.8], [62.1, 72.3, 70.9], [72.6, 80.6, 78.4]],
    rde: [[96.6, 93.5, 96.6], [88.2, 89.0, 94.5], [93.1, 91.7, 95.6], [98.7, 95.1, 98.0]],
    wdr: [[97.6, 94.4, 95.9], [92.5, 91.4, 95.3], [95.9, 93.1, 95.7], [98.2, 95.9, 96.8]],
    gradmask: [[95.7, 93.4, 96.0], [91.3, 91.7, 95.6], [92.3, 92.0, 95.2], [96.2, 93.8, 95.9]],
    'rtd-guard': [[98.5, 94.8, 98.3], [98.1, 93.0, 98.0], [98.0, 95.3, 98.1], [96.3, 94.2, 96.5]],
  },
  Yelp: {
    ppl: [[39.8, 53.1, 76.8], [37.6, 51.0, 74.8], [17.8, 27.8, 66.5], [13.9, 22.5, 62.7]],
    mle: [[33.8, 47.1, 65.1], [41.2, 54.5, 66.3], [41.2, 54.5, 66.3], [27.8, 40.4, 66.0]],
    fgws: [[84.7, 87.3, 87.6], [88.9, 89.5, 91.0], [62.4, 72.5, 70.3], [79.7, 85.5, 82.3]],
    rde: [[95.8, 93.1, 96.3], [83.8, 86.5, 94.4], [90.4, 90.3, 95.3], [92.1, 91.4, 94.9]],
    wdr: [[98.2, 95.6, 97.5], [94.5, 92.7, 96.7], [96.6, 94.8, 97.2], [100.0, 96.2, 96.6]],
    gradmask: [[98.8, 95.7, 97.9], [94.8, 92.8, 97.3], [96.7, 94.2, 97.4], [100.0, 95.8, 98.2]],
    'rtd-guard': [[99.1, 95.8, 98.5], [97.6, 95.2, 98.6], [98.9, 96.0, 98.3], [100.0, 97.1, 98.9]],
  },
};

/** The papers have as many attacks as clean texts, and F1 depends on that. This is ours at such a mix, and 10% false alarms. */
export function balancedF1(recall: number): number {
  return (2 * recall) / (recall + 1.1);
}

/** Undefined unless the models are the paper's own. */
export function besideThePaper(
  victim: string,
  discriminator: string,
  results: ReadonlyMap<string, readonly Result[]>,
): string[][] | undefined {
  const dataset = DATASET_OF[victim];
  const published = dataset && PUBLISHED[dataset];
  if (!published || discriminator !== DISCRIMINATOR) return undefined;
  const rows = Object.entries(published).flatMap(([detector, figures]) =>
    Object.entries(RECIPES).flatMap(([recipe, pattern], index) => {
      const ours = results.get(detector)?.find(({ log }) => pattern.test(log));
      if (!ours) return [];
      const cells = [ours.tpr10, ours.tpr10 && balancedF1(ours.tpr10), ours.auc].map(
        (rate, at) => `${rate === null ? '-' : (100 * rate).toFixed(1)} (${figures[index]?.[at]?.toFixed(1) ?? ''})`,
      );
      return [[detector, recipe, ...cells]];
    }),
  );
  return [["Ours (and the paper's)", 'Attack', 'Recall at 10%', 'F1', 'AUC'], ...rows];
}
