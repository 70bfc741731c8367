import type { Span } from '../../core/span';

/** The kinds of sensitive value, as a message names them. */
export const KINDS = {
  secret: { one: 'a key or token', several: 'keys or tokens' },
  mail: { one: 'a mail address', several: 'mail addresses' },
  phone: { one: 'a phone number', several: 'phone numbers' },
  card: { one: 'a card number', several: 'card numbers' },
  bank: { one: 'a bank number', several: 'bank numbers' },
} as const;

export interface SensitiveValue extends Span {
  readonly type: keyof typeof KINDS;
}
