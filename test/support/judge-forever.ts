/** A process that gives one verdict after another, and prints each key once it is saved. */
import { Verdicts } from '../../src/store/verdicts';

const [file, name] = process.argv.slice(2);
const verdicts = new Verdicts({ notice: console.error, download: console.error });

void (async () => {
  for (let row = 1; ; row++) {
    await verdicts.give([{ file, key: `${name}${row}`, row }], { verdict: 'attack' });
    console.log(`${name}${row}`);
  }
})();
