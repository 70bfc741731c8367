import { isUtf8 } from 'node:buffer';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';

export interface Decoded {
  readonly text: string;
  /** Why the text cannot be trusted to be what the file means. */
  readonly fault?: string;
}

/** What Excel and Notepad save in the West. */
const USUAL = 'windows-1252';
/** What another encoding needs to beat it: bytes beyond ASCII, confidence, and a lead in that. */
const TO_BEAT = { bytes: 16, confidence: 30, lead: 12 };

/** Decodes a line at a time, so that a damaged one costs only itself. */
export class LineDecoder {
  private isSurelyUtf8 = false;
  private guessed: string | undefined;

  constructor(
    private readonly named: string | undefined,
    private readonly onNote: (encoding: string) => void,
  ) {}

  /** @param surroundings more of the file, to guess from. */
  decode(bytes: Buffer, surroundings: Buffer): Decoded {
    if (bytes.includes(0)) {
      const fault = 'NUL bytes: the file is binary, or UTF-16 with no byte order mark. See the "encoding" option';
      return { text: bytes.toString(), fault };
    }
    if (this.named !== undefined && !/^utf-?(8|16)/i.test(this.named)) return decodeAs(this.named, bytes);
    if (isUtf8(bytes)) {
      const text = bytes.toString();
      this.isSurelyUtf8 ||= text.length < bytes.length;
      return { text };
    }
    if (this.guessed === undefined && this.named === undefined && !this.isSurelyUtf8) {
      const guess = guessEncoding(surroundings.length > bytes.length ? surroundings : bytes);
      if (guess === undefined) this.isSurelyUtf8 = true;
      else this.onNote((this.guessed = guess));
    }
    if (this.guessed !== undefined) return decodeAs(this.guessed, bytes);
    return { text: bytes.toString(), fault: 'the line is not valid UTF-8, although other lines are' };
  }
}

function decodeAs(encoding: string, bytes: Buffer): Decoded {
  const text = iconv.decode(bytes, encoding);
  return text.includes('\uFFFD') ? { text, fault: `not valid ${encoding}. See the "encoding" option` } : { text };
}

/** Undefined for UTF-8 that is only damaged. */
function guessEncoding(sample: Buffer): string | undefined {
  const asUtf8 = sample.toString().replace(/[\0-\x7F]+/g, '');
  if (asUtf8.replaceAll('\uFFFD', '').length > asUtf8.length / 2) return undefined;
  if (sample.filter((byte) => byte >= 0x80).length < TO_BEAT.bytes) return USUAL;
  const matches = analyse(sample).filter(({ name }) => !name.startsWith('UTF') && iconv.encodingExists(name));
  const western = matches.find(({ name }) => [USUAL, 'ISO-8859-1'].includes(name))?.confidence ?? 0;
  const [best] = matches;
  return best && best.confidence > Math.max(TO_BEAT.confidence, western + TO_BEAT.lead) ? best.name : USUAL;
}
