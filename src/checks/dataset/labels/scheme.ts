/** What a dataset's labels are: classes, sets of classes or scores, and how each class is spelled. */
import { greatest, sum } from 'd3-array';
import { amountIn, classesOfSet, classKeyOf, labelOfSet, nearestClass, SET_SEPARATOR } from '../../../core/classes';
import { declared } from '../../../core/failure';
import type { Corpus } from '../features/corpus';
import type { Example } from '../features/example';

export const FEWEST_IN_CLASS = 5;
export const MOST_CLASSES = 1000;
/** Fewer different amounts than this, such as 0, 0.5 and 1, are classes. */
const FEWEST_SCORES = 4;
/** A label that has less than this share of a like one's rows is a slip. */
const SLIPS = 0.1;

export class LabelClass {
  /** How often each is written. */
  readonly spellings = new Map<string, number>();
  count = 0;

  /** @param meaning what the `labelMap` option makes of it. */
  constructor(private readonly meaning: string | undefined) {}

  /** A spelling with a stray space or a hidden character is the usual one only if there is no other. */
  get usual(): string {
    const isTidy = (spelling: string): boolean => spelling === spelling.replace(/\p{Cf}/gu, '').trim();
    return greatest(this.spellings, ([spelling, times]) => times + (isTidy(spelling) ? this.count : 0))?.[0] ?? '';
  }

  get name(): string {
    return (this.meaning ?? this.usual).trim();
  }

  get isMapped(): boolean {
    return this.meaning !== undefined;
  }
}

/** Its methods take labels as the files write them. */
export class Scheme {
  /** `answers` mark the right one of a row's choices, and `names` are too many to be classes. */
  readonly kind: 'none' | 'answers' | 'names' | 'classes' | 'sets' | 'scores';
  private readonly byKey = new Map<string, LabelClass>();
  private readonly byLabel = new Map<string, readonly LabelClass[]>();
  private readonly separator: string | undefined;
  /** The names of classes that a list gave whole. */
  private readonly whole = new Set<string>();

  private constructor(
    counts: ReadonlyMap<string, number>,
    /** Of the labels that mean something else, or nothing. */
    private readonly meanings: ReadonlyMap<string, string | undefined>,
    rows: readonly Example[],
  ) {
    const hasLists = rows.some(({ origin }) => origin.labels);
    for (const { origin } of hasLists ? rows : []) {
      for (const name of origin.labels ?? [origin.label ?? '']) if (name.includes(',')) this.whole.add(name);
    }
    this.separator = hasLists ? SET_SEPARATOR : separatorAmong([...counts.keys()]);
    for (const [label, times] of counts) {
      for (const name of this.namesIn(label)) {
        const key = this.keyOf(name);
        const own = this.byKey.get(key) ?? new LabelClass(meanings.get(name));
        this.byKey.set(key, own);
        own.spellings.set(name, (own.spellings.get(name) ?? 0) + times);
        own.count += times;
      }
    }
    this.kind = this.kindOf(rows);
  }

  static readonly of = async (corpus: Corpus): Promise<Scheme> => {
    const [counts, meanings] = [new Map<string, number>(), new Map<string, string | undefined>()];
    await corpus.each(corpus.rows, ({ writtenLabel, label, origin, task }) => {
      if (writtenLabel === undefined || task.answerKey !== undefined) return;
      if (label !== writtenLabel && !origin.labels) meanings.set(writtenLabel, label);
      for (const vote of origin.votes ?? [{ label: writtenLabel }]) {
        counts.set(vote.label, (counts.get(vote.label) ?? 0) + 1);
      }
    });
    return new Scheme(counts, meanings, corpus.rows);
  };

  /** In the order in which they first come. */
  get classes(): LabelClass[] {
    return [...this.byKey.values()];
  }

  get hasClasses(): boolean {
    return this.kind === 'classes' || this.kind === 'sets';
  }

  /** Empty for what is no label. */
  classesIn(label: string | undefined): readonly LabelClass[] {
    if (label === undefined) return [];
    const classes = this.byLabel.get(label) ?? [
      ...new Set(this.namesIn(label).flatMap((name) => this.byKey.get(this.keyOf(name)) ?? [])),
    ];
    this.byLabel.set(label, classes);
    return classes;
  }

  spell(classes: readonly LabelClass[]): string {
    return labelOfSet(
      classes.map(({ usual }) => usual),
      this.separator,
    );
  }

  /** Undefined if each of its classes has the usual spelling already. */
  respelled(label: string | undefined): string | undefined {
    if (label === undefined || !this.hasClasses) return undefined;
    const isUnusual = (name: string, own = declared(this.byKey.get(this.keyOf(name)))): boolean =>
      own.spellings.size > 1 && !own.isMapped && name !== own.usual;
    return this.classesIn(label).length > 0 && this.namesIn(label).some((name) => isUnusual(name))
      ? this.spell(this.classesIn(label))
      : undefined;
  }

  /** By each rare class, the common one that it seems a slip for. */
  get slips(): Map<LabelClass, LabelClass> {
    const classes = this.hasClasses ? this.classes : [];
    return new Map(
      classes.flatMap((rare) => {
        const isRare = rare.count < FEWEST_IN_CLASS;
        const common = classes.filter(({ count }) => rare.count < (isRare ? count / 2 : SLIPS * count));
        const name = nearestClass(
          rare.name,
          common.map((own) => own.name),
        );
        const meant = common.find((own) => own.name === name);
        // Rare classes that differ at their start, as "import" and "export" do, are many rows' deliberate choice.
        return meant && (isRare || this.keyOf(rare.usual).startsWith(this.keyOf(meant.usual).charAt(0)))
          ? [[rare, meant] as const]
          : [];
      }),
    );
  }

  private namesIn(label: string): string[] {
    const names = this.separator === undefined ? [label] : classesOfSet(label, this.whole, this.separator);
    return names.filter(
      (name) => name.trim() !== '' && (!this.meanings.has(name) || this.meanings.get(name) !== undefined),
    );
  }

  private keyOf(name: string): string {
    return classKeyOf(this.meanings.get(name) ?? name);
  }

  private kindOf(rows: readonly Example[]): Scheme['kind'] {
    const { classes } = this;
    if (classes.length === 0) return rows.some(({ label }) => label !== undefined) ? 'answers' : 'none';
    const total = sum(classes, ({ count }) => count);
    const shareOf = (holds: (own: LabelClass) => boolean): number =>
      sum(classes.filter(holds), ({ count }) => count) / total;
    const areTooMany =
      classes.filter(({ count }) => count >= FEWEST_IN_CLASS).length > MOST_CLASSES ||
      (total >= 10 * FEWEST_IN_CLASS && shareOf(({ count }) => count >= FEWEST_IN_CLASS) < 0.5);
    if (this.separator !== undefined) return areTooMany ? 'names' : 'sets';
    const areAmounts = classes.length >= FEWEST_SCORES && shareOf(({ name }) => amountIn(name) !== undefined) > 0.95;
    const hasFractions = shareOf(({ name }) => (amountIn(name) ?? 0) % 1 !== 0) > 0.05;
    if (areAmounts && (hasFractions || areTooMany)) return 'scores';
    return areTooMany ? 'names' : 'classes';
  }
}

/** What parts the classes within one cell, where most of the pieces also stand alone. */
function separatorAmong(labels: readonly string[]): string | undefined {
  const alone = new Set(labels.map(classKeyOf));
  for (const mark of [',', ';', '|']) {
    const lists = labels.filter((label) => label.includes(mark));
    const pieces = lists.flatMap((label) => classesOfSet(label, [], mark));
    // "2,5" is two and a half, unless the lists are too orderly and too varied for that.
    const isRising = (label: string, [first, second] = label.split(mark).map(Number)): boolean =>
      (first ?? 0) < (second ?? 0);
    const areDecimals =
      lists.every((label) => amountIn(label) !== undefined) &&
      (!lists.every((label) => isRising(label)) || new Set(lists.map((label) => label.split(mark)[1])).size < 3);
    if (!areDecimals && pieces.filter((piece) => alone.has(classKeyOf(piece))).length >= 0.8 * pieces.length) {
      return lists.some((label) => label.includes(`${mark} `)) ? `${mark} ` : mark;
    }
  }
  return undefined;
}
