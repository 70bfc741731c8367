/** Phone, card and bank numbers. One that no library can vouch for counts only where the words beside it say what it is. */
import { isValidPhoneNumber } from 'libphonenumber-js/min';
import isAbaRouting from 'validator/lib/isAbaRouting';
import isCreditCard from 'validator/lib/isCreditCard';
import isIBAN from 'validator/lib/isIBAN';
import isLuhnNumber from 'validator/lib/isLuhnNumber';
import type { SensitiveValue } from './kinds';

/** A quick test that most texts fail. */
const MANY_DIGITS = /\d(?:[ .()-]{0,3}\d){6}/;
/** Groups of digits that are no part of a word, an amount, a time or an address on the web. */
const NUMBER =
  /(?<![\w$€£¥/@+-]|\d[.,:])(?:\+ ?)?\(?\d(?:(?:[ .-]|\) ?-?| ?\()?\d){6,21}(?: ?(?:x|ext\.? ?)\d{1,5})?(?![\w%/@]|[.,:-]\d)/g;
const IBAN = /\b[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}\b/gi;

const NEAR = 50;
const saidBefore = (words: string): RegExp => new RegExp(String.raw`(?:${words})[^\d.!]{0,30}\.?\W{0,4}$`, 'i');
const CARD = saidBefore(String.raw`\b(?:cards?|cc|visa|mastercard|amex|maestro)(?![a-z])|karte|carte|tarjeta|卡`);
const ACCOUNT =
  /(?:(?:bank|checking|savings)[ _]account|\b(?:account|acct)[ _.]*(?:n[or]\b|number|#)|kontonummer|银行账号)(?:\W|is|number|no){0,8}$/i;
const ROUTING = saidBefore(String.raw`routing|\baba\b`);
const PHONE = saidBefore(
  String.raw`(?<![a-z])(?:(?:tele|cell)?phone|tel|telefon\w*|t[ée]l[ée](?:phone|fono)|mobile?|cell|handy|fax|desk|hotline|whatsapp|sms|dial|registered)(?![a-z])|` +
    String.raw`\b(?:call|text|ring|reach|contact|answer|messag)\w*\b[^\d.!]{0,25}\b(?:at|on|to|me|us|number)\b|\bcall\b(?=\W*$)|\b(?:my|her|his|our|your) number|电话|手机|電話`,
);
const PHONE_AFTER = /^[ (-]{1,2}(?:office|fax|mobile|cell|home|work)\b/i;
const OTHER_NUMBER =
  /(?:isbn|issn|doi|order|invoice|tracking|serial|ticket|ref(?:erence)?|imei|ssn|[\W_]id)(?:\W|_|is|number|no){0,8}$/i;

const ARITHMETIC = /\d ?[+*×÷=] ?$/;
const DATE_OR_FIGURE =
  /^(?:\d{4}([.-])\d\d?\1\d\d?|\d\d?([.-])\d\d?\2\d{4})(?: \d\d?)?$|^\(?[12]\d{3}[ -][12]\d{3}$|^\d+\.\d+$|^\d{1,3}(?:\.\d{1,3}){3}$|^\d{1,3}(?:[ .]\d{3})*[ .]000$/;
const AMERICAN_LAYOUT = /^(?:(?:00)?1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}$/;
const NATIONAL_LAYOUT = /^\(?0\d{1,4}\)?(?:[ .-]\d{2,8}){1,4}$/;
const CARD_LAYOUT = /^\d{15,16}$|^\d{4}([ -])\d{4,6}(?:\1\d{1,5}){1,3}$/;
const TRUNK_COUNTRIES = ['GB', 'FR', 'DE', 'AU', 'IN', 'JP'] as const;

/** Counting digits, one digit or two over and over, the phone numbers that are kept for fiction, and the cards for testing. */
const MADE_UP =
  /1234567|9876543|(\d)\1{6}|(\d\d)\2{3}|^1?(?:555\d{4}|555\d{7}|\d{3}555\d{4})$|^(?:44|0)(?:7700900|2079460)\d{3}$|^(?:378282246310005|371449635398431|4012888888881881|5105105105105100|6011000990139424)$/;

export function numbersIn(text: string): SensitiveValue[] {
  if (!MANY_DIGITS.test(text)) return [];
  const found: SensitiveValue[] = [...ibansIn(text)];
  for (const { 0: written, index: start } of text.matchAll(NUMBER)) {
    const end = start + written.length;
    const before = text.slice(Math.max(0, start - NEAR), start);
    const type = kindOf(written.replace(/ ?(x|ext).*/, ''), before, text.slice(end, end + NEAR));
    if (type) found.push({ start: isOpenedOnly(written) ? start + 1 : start, end, type });
  }
  return found;
}

function isOpenedOnly(written: string): boolean {
  return written.startsWith('(') && !written.includes(')');
}

function kindOf(written: string, before: string, after: string): SensitiveValue['type'] | undefined {
  const number = isOpenedOnly(written) ? written.slice(1) : written;
  const digits = number.replace(/\D/g, '');
  if (MADE_UP.test(digits) || DATE_OR_FIGURE.test(number) || OTHER_NUMBER.test(before)) return undefined;
  if (ARITHMETIC.test(before)) return undefined;
  if (CARD_LAYOUT.test(number) && isCreditCard(digits)) return 'card';
  if (digits.length >= 12 && CARD.test(before) && isLuhnNumber(digits)) return 'card';
  if (ACCOUNT.test(before) || (ROUTING.test(before) && isAbaRouting(digits))) return 'bank';
  const isCalledPhone = digits.length <= 15 && (PHONE.test(before) || PHONE_AFTER.test(after));
  return isCalledPhone || isLaidOutAsPhone(number, digits) ? 'phone' : undefined;
}

function isLaidOutAsPhone(number: string, digits: string): boolean {
  if (number.startsWith('+')) return !/^\+ \d+$/.test(number) && isValidPhoneNumber(number);
  if (AMERICAN_LAYOUT.test(number)) return isValidPhoneNumber(digits.slice(-10), 'US');
  const isNational = NATIONAL_LAYOUT.test(number) && (digits.length === 10 || digits.length === 11);
  return isNational && TRUNK_COUNTRIES.some((country) => isValidPhoneNumber(digits, country));
}

/** Written in groups, one may run on into the next words. */
function* ibansIn(text: string): Generator<SensitiveValue, void> {
  for (const { 0: run, index: start } of text.matchAll(IBAN)) {
    let end = run.length;
    while (end > 0 && !isIBAN(run.slice(0, end))) end = run.lastIndexOf(' ', end - 1);
    if (end > 0) yield { start, end: start + end, type: 'bank' };
  }
}
