import { sum } from 'd3-array';
import { characters } from '../checks/detectors/characters';
import { UNREACHED } from '../core/finding';
import type { Audit } from '../scan/audit/audit';
import { cacheOnly } from '../scan/engine/cache-only';
import { AT_ONCE } from '../scan/pace';
import type { Scan, ScanParts } from '../scan/scan';
import { Auditor } from './auditor';
import type { Context } from './context';
import { type Found, optionsIn } from './dataset';
import { scanOf } from './scan';

/** Sets up a pass that shows what is known so far, and asks no model. No row is clear in it that a rule has yet to see. */
export type EarlyPass = (parts?: Partial<ScanParts>) => Scan;

interface Extras extends Partial<ScanParts> {
  /** If set, an audit runs no model: what the cache lacks is left out, and then counts as unchecked for this reason. */
  readonly unaskedBecause?: string;
  /** Awaited before each slow stage of a large audit: before the rules that need the encoder, and before the detector. */
  readonly onEarly?: (pass: EarlyPass, before: 'encoder' | 'detector') => Promise<void>;
}

/** The models take less than a minute over fewer characters than this, which is no reason to show a part of the findings. */
const LARGE = 300_000;

/** Gives the pass that checks each row of a dataset. For an audit, the rules that compare its rows have run by then. */
export async function passOver(found: Found, context: Context, extras: Extras = {}): Promise<Scan> {
  const { dataset, chosen, sources } = found;
  if (dataset.method === 'scan') return scanOf(chosen, context, { ...extras, sources });
  const optionsFor = optionsIn(found, context);
  const passWith = (audit: Audit, parts: Partial<ScanParts>): Scan => {
    sources.checkUnchanged();
    return scanOf(chosen, context, {
      ...parts,
      sources,
      audit,
      optionsFor: (file) => ({ ...optionsFor(file), ...audit.overrides }),
    });
  };
  const auditor = await Auditor.of(
    found,
    { ...context, optionsFor: (file) => optionsFor(file ?? '.') },
    extras.unaskedBecause,
  );
  const onEarly = sum(auditor.corpus.rows, ({ text }) => text.length) > LARGE ? extras.onEarly : undefined;
  const { engine, signal } = context;
  // It asks no model, so it need not wait for a turn with them.
  const earlyPass =
    (audit: Audit, checkers: () => ScanParts['engine']): EarlyPass =>
    (parts) =>
      passWith(audit, { ...parts, isEarly: true, engine: checkers(), schedule: AT_ONCE });

  await auditor.compare({ isSlow: false });
  if (onEarly && auditor.hasSlowRules) {
    const checker = Promise.resolve(engine.checkerWithoutModels(UNREACHED));
    await onEarly(
      earlyPass(await auditor.soFar(), () => ({ checkerFor: () => checker })),
      'encoder',
    );
  }
  await auditor.compare({ isSlow: true });
  const audit = await auditor.conclude();
  if (onEarly && audit.overrides.detector !== characters.name) {
    // Each pass opens its checkers anew, since the first may come before the models are at hand.
    await onEarly(
      earlyPass(audit, () => cacheOnly(engine, UNREACHED, signal)),
      'detector',
    );
  }
  return passWith(audit, extras);
}
