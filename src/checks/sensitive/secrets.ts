/** Keys and tokens: those of the services that secretlint knows, and any random string that a text calls a key. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintRuleReportDescriptor, SecretLintSourceCode } from '@secretlint/types';
import { type Span, textOf } from '../../core/span';
import type { SensitiveValue } from './kinds';

/** Every key has such a run, and hardly any word has. */
const LONG_RUN = /[!-~]{20}/;

/** Google's keys and JSON Web Tokens, for which secretlint has no rule. */
const BY_PREFIX = /\b(?:AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}|sk-[\w-]{32,})(?![\w-])/g;
const BY_NAME =
  /(?:(?:api|access|secret|private|auth|license)[ _-]?key|secret|(?<!(?:page|next|sync|cursor)[ _-]?)token|passw(?:or)?d|bearer)(?:["'`]? ?(?:[:=]| is| )\s?["'`]?)(?<value>[\w+/.~-]{20,}={0,2})(?![\w(])/dgi;

const PLACEHOLDER =
  /example|sample|placeholder|dummy|redacted|changeme|your[_-]?[a-z]{3}|xxxx|\*{4}|(\w)\1{7}|abcdefg|01234567|12345678|[<{$]\w+[>}]|:pass(word)?@/i;

export function secretsIn(text: string): SensitiveValue[] {
  if (!LONG_RUN.test(text)) return [];
  const guessed = [...text.matchAll(BY_PREFIX), ...text.matchAll(BY_NAME)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.value ?? [match.index, match.index + match[0].length];
    return isRandom(text.slice(start, end)) ? { start, end } : [];
  });
  // The lines of a private key are long enough to hold any word by chance.
  const isReal = (value: string): boolean => value.startsWith('-----') || !PLACEHOLDER.test(value);
  return [...lint(text), ...guessed]
    .filter((span) => isReal(textOf(text, span)))
    .map((span) => ({ ...span, type: 'secret' }));
}

/** A name in code has a digit here and there. A key changes between letters and digits all along. */
function isRandom(value: string): boolean {
  return (value.match(/[a-z]\d|\d[a-z]/gi) ?? []).length >= 3;
}

const reports: SecretLintRuleReportDescriptor[] = [];

const context: SecretLintRuleContext = {
  sharedOptions: {},
  createTranslator: () => (id, data) => ({ message: '', messageId: String(id), data }),
  report: (report) => reports.push(report),
  ignore: () => undefined,
};

/** secretlint's own runner is asynchronous, but its rules for text are not. Its filter is left out, by which a text could exempt itself. */
const SCANNERS = rules
  .filter(({ meta }) => meta.type === 'scanner')
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

function lint(text: string): Span[] {
  for (const scanner of SCANNERS) void scanner.file?.({ content: text, ext: '' } as SecretLintSourceCode);
  return reports.splice(0).flatMap(({ range: [from, to], message: { messageId, data } }) => {
    if (messageId === 'AWSAccountID') return [];
    // For an AWS secret, the range has the length of the key, but begins at its name.
    const start = messageId === 'AWSSecretAccessKey' ? text.indexOf((data as { KEY: string }).KEY, from) : from;
    return { start, end: start + to - from };
  });
}
