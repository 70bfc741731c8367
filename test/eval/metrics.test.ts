import assert from 'node:assert/strict';
import { Random } from '../../src/core/statistics/random';
import { rateInterval } from '../../src/core/statistics/binomial';
import { metricsOf } from '../../src/eval/metrics';
import { aucOf, f1At, recallAt, rocOf } from '../../src/eval/roc';
import { locationOf } from '../../src/eval/word-location';
import expected from '../fixtures/reference/metrics.json';
import { assertClose } from '../support/assertions';

describe('the metrics', () => {
  it("are scikit-learn's, also with ties", () => {
    for (const { auc, f1, tpr10, tpr1, tpr01, ...scores } of expected.cases) {
      const roc = rocOf(scores);
      const recalls = [0.1, 0.01, 0.001].map((rate) => recallAt(roc, rate));
      assertClose([aucOf(roc), f1At(roc, 0.1), ...recalls], [auc, f1, tpr10, tpr1, tpr01], 1e-12);
    }
  });

  it("have SciPy's interval for a rate", () => {
    for (const { hits, trials, low, high } of expected.intervals) {
      assertClose(Object.values(rateInterval(hits, trials)), [low, high], 1e-8);
    }
  });

  it('give no recall where the clean rows allow fewer than five false alarms', () => {
    const { attacks, clean } = expected.cases[0]!;
    const given = (rows: number) => {
      const { tpr10, tpr1, tpr01, intervals } = metricsOf([{ attacks, clean: clean.slice(0, rows) }]);
      assert.equal(intervals.tpr1 === null, tpr1 === null);
      return [tpr10, tpr1, tpr01].filter((recall) => recall !== null).length;
    };
    assert.deepEqual([49, 50, 499, 500].map(given), [0, 1, 1, 2]);
  });

  it('have intervals that hold the true values most of the time, and are not idly wide', () => {
    const random = new Random(1);
    const uniform = (count: number, shift: number) => Array.from({ length: count }, () => random.fraction() + shift);
    const runs = Array.from({ length: 20 }, () => metricsOf([{ attacks: uniform(60, 0.5), clean: uniform(80, 0) }]));
    for (const [metric, truth, widest] of [
      ['auc', 0.875, 0.16],
      ['tpr10', 0.6, 0.45],
    ] as const) {
      const bounds = runs.map(({ intervals }) => intervals[metric]!);
      assert.ok(bounds.filter(([low, high]) => low <= truth && truth <= high).length >= 17, metric);
      assert.ok(
        bounds.every(([low, high]) => high - low < widest),
        metric,
      );
    }
  });

  it('admit doubt about a perfect recall of few attacks', () => {
    const { tpr10, intervals } = metricsOf([{ attacks: [2, 3, 4], clean: Array(50).fill(0) }]);
    assert.ok(tpr10 === 1 && intervals.tpr10![0] < 0.3);
  });

  it('average over seeds, with the standard error', () => {
    const { auc, standardErrors } = metricsOf([1, 0].map((score) => ({ attacks: [score], clean: [0] })));
    assertClose([auc!, standardErrors.auc!], [0.75, 0.25], 1e-12);
  });

  it('rank changed words against the others, without punctuation', () => {
    const words = [3, 2, 1, 9].map((logOdds, index) => ({
      start: 2 * index,
      end: 2 * index + 1,
      pieces: [{ logOdds }],
    }));
    assert.deepEqual(locationOf([{ text: 'a b c .', changed: [{ start: 2, end: 3 }], words }]), {
      wordAuc: 0.5,
      topWord: 0,
    });
    assert.equal(locationOf([{ text: 'a b c .', changed: [], words }]), undefined);
  });
});
