/** How often the desk's likely originals hold the word that an attack replaced. The arguments are attack logs. */
import { mean } from 'd3-array';
import { NEVER } from '../src/cli/shell';
import { declared } from '../src/core/failure';
import { resolveOptions } from '../src/core/options';
import { readAttackLog } from '../src/eval/attack-log';
import { likelyOriginals } from '../src/rewording/originals';
import { withBuiltEngine } from './engine';
import { figure, printTable } from './tables';

const wordsIn = (text: string): RegExpExecArray[] => [...text.matchAll(/[\p{L}\p{N}]+/gu)];

void withBuiltEngine(async (engine) => {
  await engine.library.locateDiscriminator('builtin', NEVER);
  const [suggester, wordNet] = [declared(await engine.suggesterAtHand(resolveOptions())), await engine.openWordNet()];
  const rows = [['Log', 'Swapped words', 'First guess', 'Among the three']];
  for (const log of process.argv.slice(2)) {
    const ranks: number[] = [];
    for (const { original, perturbed, result } of await readAttackLog(log)) {
      const [before, after] = [wordsIn(original.text), wordsIn(perturbed.text)];
      if (result !== 'Successful' || before.length !== after.length) continue;
      const swaps = after
        .map(({ 0: word, index: start }, at) => ({ start, end: start + word.length, word, was: before[at]?.[0] ?? '' }))
        .filter(({ word, was }) => word.toLowerCase() !== was.toLowerCase());
      const guesses = await likelyOriginals(perturbed.text, swaps, { suggester, wordNet }, NEVER);
      ranks.push(...swaps.map(({ was }, index) => guesses[index]?.indexOf(was.toLowerCase()) ?? -1));
    }
    const shareUpTo = (last: number): string =>
      figure(mean(ranks, (rank) => Number(rank >= 0 && rank <= last)) ?? null);
    rows.push([log, String(ranks.length), shareUpTo(0), shareUpTo(2)]);
  }
  printTable('Likely originals', rows);
});
