/** The rules for data that tunes language models. docs/benchmarks.md has the method. */
import { Targets } from '../targets';
import { measureBackdoors } from './backdoors';
import { measureInjections } from './injections';
import { measureJunk } from './junk';
import { flags } from './material';
import { measureSensitive } from './sensitive';
import { measureSpeed } from './speed';

const PARTS = {
  backdoors: measureBackdoors,
  junk: measureJunk,
  injections: measureInjections,
  sensitive: measureSensitive,
  speed: measureSpeed,
};

async function main(): Promise<void> {
  const targets = new Targets();
  for (const [name, measure] of Object.entries(PARTS)) if (new RegExp(flags.only).test(name)) await measure(targets);
  targets.print();
}

void main();
