import { join } from 'node:path';
import { resolveOptions } from '../../src/core/options';
import { discover } from '../../src/scan/discovery';
import { Scan } from '../../src/scan/scan';
import { anchorOf } from '../../src/store/reviews';
import { type Change, Verdicts } from '../../src/store/verdicts';
import { fakeChecker, NEVER, recorder } from './fakes';
import { folderWith } from './files';
import { readPath } from './reading';

export function fileWith(name: string, content: string | Buffer): string {
  return join(folderWith({ [name]: content }), name);
}

/** A scan by the fakes, not yet begun, which honours the verdicts beside the file. */
export async function fakeScan(file: string, options = {}) {
  const [{ checker }, observer] = [await fakeChecker(), recorder()];
  const scan = new Scan(await discover([file], NEVER), {
    engine: { checkerFor: async () => checker },
    optionsFor: () => resolveOptions(options),
    verdicts: new Verdicts(observer),
    observer,
  });
  return { scan, findings: scan.run(NEVER), signal: NEVER };
}

/** Judges the file's passages by their positions, as a window of its own would. */
export async function judge(file: string, changes: Record<number, Change>, options = {}): Promise<Verdicts> {
  const [passages, verdicts] = [await readPath(file, options), new Verdicts(recorder())];
  for (const [index, change] of Object.entries(changes)) {
    await verdicts.give([{ ...anchorOf(passages[Number(index)]), file }], change);
  }
  return verdicts;
}
