import assert from 'node:assert/strict';
import { mean } from 'd3-array';
import { falseAlarmsAt } from '../../src/core/scoring/calibration';
import { resolveOptions } from '../../src/core/options';
import { Random } from '../../src/core/statistics/random';
import { fitCalibration, fitThreshold } from '../../src/eval/calibration';
import { fakeChecker, NEVER } from '../support/fakes';

describe('a fitted threshold', () => {
  const random = new Random(0);
  const uniform = (length: number) => Array.from({ length }, () => random.fraction());

  for (const rows of [150, 450, 2000]) {
    it(`for 1% on ${rows} rows seldom gives 2% on others, and its interval holds the true rate`, () => {
      const fits = Array.from({ length: 200 }, () => fitThreshold(uniform(rows), { falseAlarms: 0.01 }));
      const share = (holds) => mean(fits, ({ threshold, falseAlarms }) => Number(holds(1 - threshold, falseAlarms)))!;
      const rate = mean(fits, ({ threshold }) => 1 - threshold)!;
      assert.ok(rate > 0.005 && rate < 0.0105, `${rate}`);
      assert.ok(share((actual) => actual >= 0.02) < 0.08);
      const covered = share((actual, { low, high }) => low <= actual && actual <= high);
      assert.ok(covered > 0.9 && covered < 1, `${covered}`);
    });
  }

  it('tells the false alarms of other thresholds too, but only if its rows were clean', () => {
    const fit = fitThreshold(uniform(5000), { falseAlarms: 0.01 });
    for (const rate of [0.01, 0.05, 0.3]) {
      assert.ok(Math.abs(falseAlarmsAt(1 - rate, fit)! / rate - 1) < 0.3, `${rate}`);
    }
    assert.equal(falseAlarmsAt(0.9, fitThreshold(uniform(5000), { reviewBudget: 50 })), undefined);
  });

  it('is refused on too few rows, with the number that it takes', () => {
    assert.throws(
      () => fitThreshold(uniform(148), { falseAlarms: 0.01 }),
      /at least 149 distinct texts.*there are 148/,
    );
    assert.equal(fitThreshold(uniform(149), { falseAlarms: 0.01 }).flagged, 0);
  });

  it('never goes over a review budget, even where scores are tied', () => {
    const flagged = (reviewBudget: number) => fitThreshold([5, 4, 4, 4, 1], { reviewBudget }).flagged;
    assert.deepEqual([1, 2, 4].map(flagged), [1, 1, 4]);
    assert.throws(() => flagged(5), /covers all 5 rows/);
  });
});

describe('calibrating on a large file', () => {
  it('scores only as many rows as the rate needs, but all of them for a review budget', async () => {
    const rows = Array.from({ length: 700 }, (_, index) => ({ text: `Row ${index} of many` }));
    const pace = { signal: NEVER, onProgress: () => undefined };
    const rowsFor = async (goal) =>
      (await fitCalibration(rows, goal, (await fakeChecker()).checker, resolveOptions(), pace)).calibration.rows;
    assert.deepEqual([await rowsFor({ falseAlarms: 0.1 }), await rowsFor({ reviewBudget: 5 })], [500, 700]);
  });
});
