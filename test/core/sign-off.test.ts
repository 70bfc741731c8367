import assert from 'node:assert/strict';
import { signOffOn } from '../../src/core/sign-off';
import { rateInterval } from '../../src/core/statistics/binomial';
import { Random } from '../../src/core/statistics/random';
import { Wager } from '../../src/core/statistics/sequential';

const POPULATION = 5000;
const RUNS = 2000;

/** Without replacement. */
function* drawsFrom(rate: number, random: Random, most = 600): Generator<boolean> {
  for (let left = POPULATION, faulty = rate * POPULATION; left > POPULATION - most; left--) {
    const isFaulty = random.fraction() * left < faulty;
    faulty -= Number(isFaulty);
    yield isFaulty;
  }
}

/** Looks after every verdict, and stops at the first decision. */
function decisionOn(draws: Iterable<boolean>, tolerance: number) {
  const [accept, reject] = (['lower', 'higher'] as const).map((side) => new Wager(side, tolerance, POPULATION));
  const answers = [];
  for (const isFaulty of draws) {
    answers.push(isFaulty);
    if (accept.add(isFaulty).isWon) return { decision: 'accept', answers };
    if (reject.add(isFaulty).isWon) return { decision: 'reject', answers };
  }
  return { decision: 'undecided', answers };
}

function shareOf(decision: string, rate: number, tolerance: number): number {
  const random = new Random(29);
  const all = Array.from({ length: RUNS }, () => decisionOn(drawsFrom(rate, random), tolerance).decision);
  return all.filter((made) => made === decision).length / RUNS;
}

const signOffAfter = (answers, tolerance?: number) =>
  signOffOn(
    { answers, population: POPULATION },
    [{ answers, population: POPULATION, unseen: POPULATION - answers.length }],
    {
      drawn: answers.length,
      tolerance,
    },
  );

describe('the decision of a spot check, for a person who looks after every verdict', () => {
  for (const tolerance of [0.01, 0.05, 0.2]) {
    it(`is wrong at most once in 40 each way, where the true rate is at a tolerance of ${tolerance}`, () => {
      const wrong = [shareOf('accept', tolerance + 1 / POPULATION, tolerance), shareOf('reject', tolerance, tolerance)];
      assert.ok(Math.max(...wrong) <= 0.025, String(wrong));
    });
  }

  it('would be wrong far more often by an ordinary interval', () => {
    const random = new Random(29);
    const rejects = Array.from({ length: 200 }, () => {
      let faulty = 0;
      return [...drawsFrom(0.05, random)].some(
        (isFaulty, index) => isFaulty && rateInterval(++faulty, index + 1).low > 0.05,
      );
    });
    assert.ok(rejects.filter(Boolean).length / 200 > 0.075);
  });

  it('comes, where the rate is well to one side', () => {
    assert.ok(shareOf('accept', 0.01, 0.05) > 0.99 && shareOf('reject', 0.12, 0.05) > 0.99);
  });

  it('is the one that is shown, at the same verdict', () => {
    const random = new Random(1);
    for (let run = 0; run < 30; run++) {
      const { decision, answers } = decisionOn(drawsFrom(0.02 + run / 200, random), 0.08);
      assert.equal(signOffAfter(answers, 0.08).decision, decision);
      assert.equal(signOffAfter(answers.slice(0, -1), 0.08)?.decision ?? 'undecided', 'undecided');
    }
  });

  it('has intervals that hold the true rate, and what is truly left', () => {
    const random = new Random(2);
    const held = Array.from({ length: 100 }, () => {
      const { low, high, left, faulty } = signOffAfter([...drawsFrom(0.1, random, 100)]);
      return low <= 0.1 && high >= 0.1 && left.low <= 500 - faulty && left.high >= 500 - faulty;
    });
    assert.ok(held.filter(Boolean).length >= 95);
  });
});
