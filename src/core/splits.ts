/** The parts into which a dataset is divided, which must not overlap. */

/** A row that is also in a later one has leaked. */
export const SPLITS = ['train', 'validation', 'test'] as const;

export type Split = (typeof SPLITS)[number];

const WORDS: Readonly<Record<Split, RegExp>> = {
  train: /^train(ing)?(set|data)?$/,
  validation: /^(val|valid|validation|dev|eval|evaluation)(set|data)?$/,
  test: /^(test|testing|holdout|heldout)(set|data)?$/,
};

/** What the name of a file, a folder, a sheet or a value says. Of a path, the last step that names one split decides. */
export function splitNamedBy(name: string): Split | undefined {
  for (const step of name.split(/[/\\]/).reverse()) {
    const words = step
      .normalize('NFKC')
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .split(/[^\p{L}]+/u);
    const named = SPLITS.filter((split) => words.some((word) => WORDS[split].test(word)));
    // A model is trained on "train_dev.csv".
    if (named.length > 0) return named[0];
  }
  return undefined;
}

export function isHeldOut(split: Split | undefined): boolean {
  return split === 'validation' || split === 'test';
}
