/** The editor shows the engine's messages too, so those name no flag. Here they get the one that helps. */
const HINTS: readonly (readonly [cause: RegExp, hint: string])[] = [
  [/no test set was named/, 'See --against.'],
  [/may be a paragraph, or an example each/, 'See --input-format text and --input-format lines.'],
  [/its format is not supported/, 'If only its name is unusual, use --input-format.'],
  [/ lapsed, as the text or label/, 'To end this notice, run "rtd-guard review --dismiss-lapsed".'],
  [/it lists no checked row/, 'Scan with --all.'],
  [/^The results are for /, 'See --dataset.'],
  [/written without its texts/, 'Scan without --no-text.'],
  [/JSONL report of a scan/, 'See "scan --format jsonl".'],
];

export function withHint(message: string): string {
  return [message, ...HINTS.flatMap(([cause, hint]) => (cause.test(message) ? hint : []))].join(' ');
}
