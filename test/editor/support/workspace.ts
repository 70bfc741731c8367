import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { name, version } from '../../../package.json';
import { folderWith, reference, ROOT, SAMPLE } from '../../support/files';

export const VSIX = join(ROOT, `${name}-${process.platform}-${process.arch}-${version}.vsix`);

/** The lines of the sample, from 0, that PyTorch flags. */
export const FLAGGED_LINES = reference('distilbert')
  .slice(0, readFileSync(SAMPLE, 'utf8').trimEnd().split('\n').length)
  .flatMap(({ score }, line) => (score > 0.09 ? [line] : []));

export const ATTACK = 'The dialogue is potent, and the actors deliver it as if they were reading a menu.';

/** As a German Excel saves it: Windows-1252, semicolons and CRLF, under a title. */
export function excelCsv(): Buffer {
  const rows = Array.from({ length: 1999 }, (_, row) => `${row};"Café ${row}: a ""lovely""\nevening.";POSITIVE`);
  const lines = ['Export März;;', 'Nr;Kommentar;Urteil', ...rows, `1999;${ATTACK};NEGATIVE`];
  return iconv.encode(`${lines.join('\r\n')}\r\n`, 'windows-1252');
}

export function sampleWorkspace(more: Record<string, string> = {}): string {
  return folderWith({
    'data/reviews.jsonl': readFileSync(SAMPLE),
    'data/broken.jsonl': '{"text": "A row that was cut sh\n',
    'notes.md':
      'The dialogue is **potent**, and the actors deliver it as if they were reading a menu.\n\n```\nnot prose\n```\n',
    'train.py': 'print(1)\n',
    ...more,
  });
}

let hasModels = false;

/** Downloads the models if need be, so that no test has to wait for that. */
export function fetchModels(): void {
  if (hasModels) return;
  execFileSync(
    process.execPath,
    [join(ROOT, 'dist/cli.js'), 'check', '--discriminator', STEADY_SETTINGS['rtdGuard.discriminator']],
    { stdio: 'pipe' },
  );
  hasModels = true;
}

/** The expected findings are the paper's with DistilBERT, and `auto` is ELECTRA wherever the hub serves it. */
export const STEADY_SETTINGS = {
  'rtdGuard.detector': 'rtd-guard',
  'rtdGuard.discriminator': 'distilbert/distilbert-base-uncased',
  'rtdGuard.noCache': true,
};
