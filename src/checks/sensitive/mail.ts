import isEmail from 'validator/lib/isEmail';
import type { SensitiveValue } from './kinds';

const ADDRESS = /(?<![\w.%+-])\w[\w.%+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![\w-])/gi;

/** The names that RFC 2606 reserves, and those that writers make up. */
const MADE_UP_DOMAIN =
  /[@.](example\w*|(your|my|some|fake|the)?-?(domain|company|site|website|server|business|org)|your\w+|test|sample|foo|bar|abc|xyz|acme)\.[a-z.]+$|\.(example|test|invalid|local|localhost)$/i;
const MADE_UP_NAME =
  /^((your|my|some)[._-]?(e?mail|name|user(name)?|address|one|body)\w*|you|user(name)?\d?|name|e?mail|example|test|foo|x+|(john|jane)[._]?doe|first(name)?[._]last(name)?|no-?reply|git)@/i;
/** Such as logo@2x.png. */
const FILE_NAME = /\.(png|jpe?g|gif|svg|webp|[cm]?[jt]sx?|css|json|html?|txt|pdf)$/i;

export function addressesIn(text: string): SensitiveValue[] {
  if (!text.includes('@')) return [];
  return [...text.matchAll(ADDRESS)]
    .filter(({ 0: address }) => isEmail(address))
    .filter(({ 0: address }) => ![MADE_UP_DOMAIN, MADE_UP_NAME, FILE_NAME].some((kind) => kind.test(address)))
    .filter(({ index }) => !/:\/\/([^\s/]*:)?$/.test(text.slice(Math.max(0, index - 60), index)))
    .map(({ 0: address, index }) => ({ start: index, end: index + address.length, type: 'mail' }));
}
