import type { Response } from 'undici';
import { Problem } from '../../core/failure';

/** The hub answered, and the answer was no. Unlike an outage, this does not pass by waiting. */
export class Refusal extends Problem {
  /** @param code the hub's `X-Error-Code`, which mirrors leave out. */
  constructor(
    answer: string,
    readonly status: number,
    readonly code: string | undefined,
  ) {
    super(answer);
  }

  get isForMissingFile(): boolean {
    return this.status === 404 && (this.code ?? 'EntryNotFound') === 'EntryNotFound';
  }

  get advice(): string {
    return (
      ADVICE.get(this.code) ??
      'No folder has that name either. Check the name, and set HF_TOKEN if the model is private or gated.'
    );
  }
}

/** The hub could not be reached, or broke off. */
export class Outage extends Problem {}

const ADVICE = new Map<string | undefined, string>([
  [
    'GatedRepo',
    'The model is gated. Ask for access on its page at the hub, and set HF_TOKEN to a token of the account that was granted it.',
  ],
  [
    'RepoNotFound',
    'No folder has that name either. Check the name, and that your token may read the model if it is private.',
  ],
  ['RevisionNotFound', 'Check the branch, tag or commit after the @.'],
  ['EntryNotFound', 'It has no config.json, so it is not a model that transformers saved.'],
]);

/** Only the hub itself can refuse a model. A no from its CDN is an expired link or a firewall. */
export function errorFor({ url, status, headers }: Response, endpoint: string): Problem {
  const [code, message] = ['x-error-code', 'x-error-message'].map((name) => headers.get(name) ?? undefined);
  const details = [code, message?.replace(/\.$/, '')].filter(Boolean).join(': ');
  const { host, origin } = new URL(url);
  const answer = `${host} answered ${status}${details && ` (${details})`}`;
  if (origin !== new URL(endpoint).origin || ![401, 403, 404].includes(status)) return new Outage(answer);
  return new Refusal(answer, status, code);
}
