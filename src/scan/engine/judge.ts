import { signalsOf } from '../../checks';
import { characterEvidence, characters } from '../../checks/detectors/characters';
import { type Attempt, type Failure, isFailure } from '../../core/failure';
import { type Assessment, type Finding, unchecked, UNREACHED } from '../../core/finding';
import { merged } from '../../core/merged';
import type { AuditOptions, Options } from '../../core/options';
import type { Passage } from '../../core/passage';
import type { Labelled } from '../../core/query';
import {
  type Calibration,
  type CalibrationSubject,
  changesSince,
  strictThresholdOf,
} from '../../core/scoring/calibration';
import { type Criterion, outcomeOf } from '../../core/scoring/criterion';
import { answerIn, type Detector, type Evidence } from '../../core/scoring/detector';
import {
  answerLike,
  checkNumbering,
  classOfRow,
  type ClassOrder,
  describeStrangeLabel,
  needsOrder,
} from '../../core/scoring/labels';
import type { Model, Victim } from '../../core/scoring/models';
import { recordOf } from '../../core/scoring/victim-record';
import { isOrdinaryScore } from '../../core/scoring/yardstick';
import { isError, type Signal } from '../../core/signal';
import { holdsData } from '../../core/tasks/data';
import { listed } from '../../core/wording/phrases';
import type { Placement } from '../../models/devices/devices';

const BY_CHARACTERS: Criterion = {
  detector: characters.name,
  threshold: characters.defaultThreshold,
  calibration: 'manual',
};

/** Turns evidence into findings. It asks no model, so a new threshold or label costs nothing. */
export class Judge {
  readonly criterion: Criterion;
  readonly subject: CalibrationSubject;
  /** If it still holds, whether or not its threshold is in force. */
  readonly calibration: Calibration | undefined;
  /** What a scan would flag. An audit asks more of an error, and warns of the scores between. */
  private readonly usualThreshold: number;
  private readonly classOrder: ClassOrder;
  private readonly hasLabelMap: boolean;
  private readonly audit: AuditOptions | undefined;

  constructor(
    private readonly detector: Detector,
    {
      victim,
      discriminator,
      filler,
      suggester,
      languageModel,
      placement,
    }: { victim?: Victim; placement?: Placement } & Partial<
      Record<'discriminator' | 'filler' | 'suggester' | 'languageModel', Model>
    >,
    options: Options,
    private readonly warn: (message: string) => void,
  ) {
    this.subject = {
      detector: detector.name,
      settings: detector.settings,
      discriminator: discriminator?.name ?? null,
      trustLabels: options.trustLabels ?? false,
      fast: detector.isFast ? true : undefined,
      precision: placement?.precision === 'int8' ? 'int8' : undefined,
      ...recordOf(victim, [discriminator, filler, suggester, languageModel]),
    };
    this.classOrder = victim?.classOrder;
    this.hasLabelMap = options.labelMap !== undefined;
    this.audit = options.audit;
    const { calibration } = options;
    this.calibration =
      calibration && changesSince(calibration, this.subject, victim).length === 0 ? calibration : undefined;
    this.usualThreshold = this.calibration?.threshold ?? detector.defaultThreshold;
    this.criterion = { detector: detector.name, ...this.chooseThreshold(options, victim) };
  }

  finding(read: Passage, evidence: Attempt<Evidence>, fromPatterns?: readonly Signal[]): Finding {
    const passage = holdsData(read) ? merged(read, { isData: true as const }) : read;
    const assessment = this.assess(passage, evidence, fromPatterns);
    return isFailure(assessment)
      ? { passage, ...unchecked({ origin: passage.origin, reason: assessment.reason }) }
      : merged(passage, assessment);
  }

  /** A rule that needs no model flags a text also where the detector could not read it. */
  assess(row: Labelled, attempt: Attempt<Evidence>, fromPatterns?: readonly Signal[]): Attempt<Assessment> {
    const [criterion, evidence] = isFailure(attempt)
      ? [BY_CHARACTERS, characterEvidence(row.text)]
      : [this.criterion, attempt];
    const score = this.scoreOf(row, evidence);
    const trueClass = this.trueClassOf(row, evidence);
    const answer = answerIn(evidence);
    const contradicted = trueClass === answer?.label ? undefined : trueClass;
    const likelierLabel =
      answer && contradicted !== undefined && !this.hasLabelMap
        ? answerLike(row.label ?? '', answer, this.classOrder)
        : undefined;
    const isAboveThreshold = outcomeOf(score, criterion.threshold) === 'flagged';
    const ofAudit = this.audit && {
      rules: this.audit.rules,
      ...(!isFailure(attempt) && score > this.usualThreshold && { isWorthWarning: true as const }),
    };
    const isOrdinary = !isFailure(attempt) && isOrdinaryScore(score, criterion.threshold, this.detector);
    const found = { score, isOrdinary, evidence, contradicted, likelierLabel, ...ofAudit };
    const signals = signalsOf(merged(row, { detector: criterion.detector, isAboveThreshold, ...found }), fromPatterns);
    const status = isError(signals[0]?.rule) ? 'flagged' : 'clear';
    const isSpared = ({ language, isMarkup }: Failure): boolean =>
      isMarkup ?? (language !== undefined && (this.audit?.sparedLanguages?.includes(language) ?? false));
    const assessment = { status, ...criterion, signals, ...found } as const;
    if (!isFailure(attempt) || status === 'flagged' || isSpared(attempt)) return assessment;
    return attempt.reason === UNREACHED && signals[0]
      ? { ...assessment, isPending: true }
      : withWarnings(attempt, signals);
  }

  scoreOf(row: Labelled, evidence: Evidence): number {
    const trueClass = this.trueClassOf(row, evidence);
    const given = trueClass === undefined ? undefined : this.detector.scoreGiven?.(row.text, evidence, trueClass);
    // A label that agrees with the victim clears a row of having fooled it. In an audit, the label may have been changed too.
    return this.audit ? Math.max(given ?? -Infinity, evidence.score) : (given ?? evidence.score);
  }

  /** Throws if trusted labels count from 1. The evidence shows which classes the victim has. */
  checkNumbering(labels: readonly string[], evidence: readonly Attempt<Evidence>[]): void {
    const answer = evidence.map((one) => (isFailure(one) ? undefined : answerIn(one))).find(Boolean);
    if (this.subject.trustLabels && answer) checkNumbering(labels, answer, this.classOrder);
  }

  private trueClassOf(row: Labelled, evidence: Evidence): string | undefined {
    const [{ label }, answer] = [row, answerIn(evidence)];
    if (!this.subject.trustLabels || !answer || label === undefined) return undefined;
    const trueClass = classOfRow(row, answer, this.classOrder);
    if (trueClass === undefined) {
      const remedy = needsOrder(label, answer, this.classOrder) ? '' : '. See the "labelMap" option';
      this.warn(
        `Some rows are judged without their labels: ${describeStrangeLabel(label, answer, this.classOrder)}${remedy}.`,
      );
    }
    return trueClass;
  }

  private chooseThreshold(
    { threshold, calibration }: Options,
    victim: Victim | undefined,
  ): Omit<Criterion, 'detector'> {
    if (threshold !== undefined) return { threshold, calibration: 'manual' };
    const { defaultThreshold, strictThreshold = defaultThreshold } = this.detector;
    const fallback = this.audit ? strictThreshold : defaultThreshold;
    if (this.detector === characters) return BY_CHARACTERS;
    if (!calibration) return { threshold: fallback, calibration: 'uncalibrated' };
    const changes = changesSince(calibration, this.subject, victim);
    if (changes.length === 0) {
      const fitted = this.audit ? strictThresholdOf(calibration, strictThreshold) : calibration.threshold;
      return { threshold: fitted, calibration: 'calibrated' };
    }
    this.warn(
      `The calibration is stale, because ${listed(changes)} changed. The default threshold applies until you calibrate again.`,
    );
    return { threshold: fallback, calibration: 'stale' };
  }
}

/** An unchecked text has no signals. No later scan will read one in another language, so its reason names them. */
function withWarnings(failure: Failure, warnings: readonly Signal[]): Failure {
  if (failure.language === undefined || warnings.length === 0) return failure;
  const titles = listed(warnings.map(({ rule }) => rule.title.toLowerCase()));
  return { ...failure, reason: `${failure.reason}; other rules warn of it: ${titles}` };
}
