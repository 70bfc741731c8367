import { resolveOptions } from '../core/options';
import { describeAnswer } from '../core/phrases';
import { type SelfTest, selfTest } from '../scan/self-test';
import { Configurations } from '../store/configuration';
import { NO_CACHE } from '../store/result-cache';
import { type Context, NEVER, withEngine } from './context';
import { optionsInFlags } from './flags';
import { printTable } from './table';

export async function check(flags: object, context: Context): Promise<void> {
  const options = resolveOptions(new Configurations(context.terminal).above('.').options, optionsInFlags(flags));
  await withEngine(context, NO_CACHE, async (engine) => {
    const checker = await engine.checkerFor(options, NEVER);
    const test = await selfTest(checker, NEVER);
    context.terminal.clear();
    printTable([
      ['sentence', test.sentence],
      ['discriminator', checker.discriminator.name],
      ['', verdictOn(test)],
      ['victim', checker.victim.name],
      ['', `works: answers ${describeAnswer(test.prediction)}`],
      ['', `classes: ${Object.keys(test.prediction.probabilities).join(', ')}`],
      ['device', 'cpu, float32'],
      ['speed', `${test.passagesPerSecond.toFixed(1)} short passages a second`],
    ]);
  });
}

function verdictOn({ ranking, swappedWord }: SelfTest): string {
  const rank = ranking.indexOf(swappedWord) + 1;
  if (rank === 1) return `works: points at the swapped word, "${swappedWord}"`;
  return `doubtful: points at "${ranking[0] ?? ''}", and ranks the swapped word, "${swappedWord}", ${rank} of ${ranking.length}`;
}
