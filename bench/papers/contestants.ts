import type { Material } from './material';

export interface Contestant {
  readonly name: string;
  /** What `eval` is given, and `fit` if it needs that. */
  readonly args: readonly string[];
  readonly fit?: readonly string[];
  readonly isWhiteBox?: boolean;
  /** Whether it queries once a word or more. */
  readonly isCostly?: boolean;
}

export function contestantsFor({ known, train }: Material, corpus: string, rtdGuard: readonly string[]): Contestant[] {
  const plain = (name: string): Contestant => ({ name, args: ['--detector', name] });
  const fitted = (name: string, detector: string, ...args: string[]): Contestant => ({
    name,
    args: ['--detector', detector, '--fitted', fileNameOf(name)],
    fit: [detector, ...args, '--output', fileNameOf(name)],
    isWhiteBox: ['rde', 'mle'].includes(detector),
  });
  return [
    plain('rtd-plus'),
    { name: 'rtd-guard', args: rtdGuard },
    plain('confidence'),
    fitted('rde', 'rde', train),
    fitted('rde without MCD', 'rde', train, '--no-mcd'),
    fitted('rde with linear PCA', 'rde', train, '--kernel', 'linear'),
    fitted('rde+', 'rde', train, '--attacks', known.log),
    fitted('mle', 'mle', train),
    { ...plain('gradmask'), isWhiteBox: true },
    plain('ppl'),
    fitted('fgws', 'fgws', corpus, '--attacks', known.log),
    { ...fitted('wdr', 'wdr', known.clean, '--attacks', known.log), isCostly: true },
    { ...plain('votetrans'), isCostly: true },
  ];
}

export function fileNameOf(name: string): string {
  return name.replace('+', '-plus').replace(/\W+/g, '-');
}
