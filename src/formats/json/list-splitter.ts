import { parse } from 'jsonc-parser';
import { type Attempt, Problem } from '../../core/failure';
import type { Place } from '../../core/source-map';
import type { Span } from '../../core/span';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import { NoRows } from '../rows/fields';
import type { Line } from '../text/lines';

/** An item of the file's own list, or of a list under one of its keys. */
export interface ListElement {
  readonly key: string | undefined;
  readonly start: Place;
  /** Among the characters that were fed, without the space around it. */
  readonly span: Span;
  readonly json: Attempt<{ readonly text: string }>;
}

/** An item, or a top-level key, whose end has not come yet. */
interface Open {
  readonly start: Place;
  readonly offset: number;
  text: string;
  /** Where it goes on in the present line. */
  from: number;
  fault: string | undefined;
}

/**
 * Finds the rows of a JSON file as it streams by. It follows only brackets and quotes, and leaves each row to a real
 * parser. Streaming parsers stop for good at the first bad row, at NaN too, and give no lines and columns.
 */
export class JsonSplitter {
  private depth = 0;
  /** The depth of the items, while a list of rows is open. */
  private listDepth: number | undefined;
  private key: string | undefined;
  private open: Open | undefined;
  private state: 'outside' | 'string' | 'escape' = 'outside';
  private hasBegun = false;
  private rows = 0;
  /** How many characters came before the present line, and up to the last one that was not a space. */
  private fed = 0;
  private inked = 0;
  /** The place of the present line's first character. */
  private origin: Place = { line: 1, column: 1 };

  *feed(line: Line): Generator<ListElement, void> {
    const { text, goesOn } = line;
    for (let at = 0; at < text.length; at++) {
      const character = text.charAt(at);
      if (this.state === 'escape') this.state = 'string';
      else if (this.state === 'string') {
        if (character === '\\') this.state = 'escape';
        else if (character === '"') this.state = 'outside';
      } else if (character > ' ') {
        const item = this.step(character, line, at);
        if (item) yield item;
      }
      if (character > ' ') this.inked = this.fed + at + 1;
    }
    this.fed += text.length;
    // No string holds a raw line end, so a lost quote does no harm beyond its line.
    if (!goesOn) this.state = 'outside';
    if (this.open) extend(this.open, line, text.length, goesOn ? '' : '\n');
    this.origin = goesOn ? this.placeAt(text.length) : { line: line.number + 1, column: 1 };
  }

  end(): void {
    if (this.depth > 0) {
      const line = this.open ? `, or the row on line ${this.open.start.line} is never closed` : '';
      throw new Problem(`the file is cut short${line}`);
    }
    if (this.rows === 0) throw new NoRows('it has no list of rows, at its top or under a top-level key');
  }

  private step(character: string, line: Line, at: number): ListElement | undefined {
    const [opens, closes] = ['[{'.includes(character), ']}'.includes(character)];
    if (this.depth === 0) this.checkStart(opens, at);
    let item;
    if (this.depth === this.listDepth && (character === ',' || closes)) {
      item = this.take(line, at);
      if (item) this.rows++;
      if (closes) this.listDepth = undefined;
    } else if (this.listDepth !== undefined) {
      this.open ??= this.openAt(at);
    } else if (this.depth <= 1) {
      this.stepAboveRows(character, line, at);
    }
    if (character === '"') this.state = 'string';
    this.depth += Number(opens) - Number(closes);
    return item;
  }

  private stepAboveRows(character: string, line: Line, at: number): void {
    const before = this.take(line, at)?.json;
    if (character === ':' && before && 'text' in before) this.key = String(parse(before.text));
    if (character === '"') this.open = this.openAt(at);
    if (character === '[') this.listDepth = this.depth + 1;
  }

  private checkStart(opens: boolean, at: number): void {
    const { line, column } = this.placeAt(at);
    if (this.hasBegun) {
      throw new Problem(`its JSON ends before line ${line}, column ${column}, and the rest is not read`);
    }
    if (!opens) throw new NoRows('it is not a JSON list or object');
    this.hasBegun = true;
  }

  private take(line: Line, end: number): ListElement | undefined {
    const { open, key } = this;
    if (!open) return undefined;
    this.open = undefined;
    extend(open, line, end, '');
    const span = { start: open.offset, end: this.inked };
    return {
      key,
      start: open.start,
      span,
      json: open.fault === undefined ? { text: open.text } : { reason: open.fault },
    };
  }

  private openAt(at: number): Open {
    return { start: this.placeAt(at), offset: this.fed + at, text: '', from: at, fault: undefined };
  }

  private placeAt(offset: number): Place {
    return { line: this.origin.line, column: this.origin.column + offset };
  }
}

function extend(open: Open, { text, fault }: Line, end: number, ending: string): void {
  open.fault ??= fault;
  if (open.fault === undefined) open.text += text.slice(open.from, end) + ending;
  if (open.text.length > MOST_ROW_CHARACTERS) open.fault = TOO_LONG.reason;
  open.from = 0;
}
