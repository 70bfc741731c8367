import { parse } from 'jsonc-parser';
import { type Attempt, Problem } from '../../core/failure';
import type { Place } from '../../core/source-map';
import type { Span } from '../../core/span';
import { NoRows } from '../fields/choice';
import { MOST_ROW_CHARACTERS, TOO_LONG } from '../limits';
import type { Line } from '../text/lines';

/** A list or an object that was walked into. */
export interface Container {
  /** The indices that lead to it, such as `2/0/`. Unlike keys, they are the same in every encoding. */
  readonly address: string;
  readonly key: string | undefined;
  readonly isList: boolean;
  readonly parent: Container | undefined;
  /** How many members it has had so far. */
  length: number;
}

/** A member of a container, taken whole. */
export interface Item {
  readonly parent: Container;
  readonly index: number;
  readonly key: string | undefined;
  readonly start: Place;
  /** Among the characters that were fed, with its key and without the space around it. */
  readonly span: Span;
  readonly json: Attempt<{ readonly text: string }>;
}

/** An item, or a key, whose end has not come yet. */
interface Open {
  readonly start: Place;
  readonly offset: number;
  text: string;
  /** Where it goes on in the present line. */
  from: number;
  /** How many of its own brackets are open. */
  depth: number;
  fault: string | undefined;
}

/**
 * Cuts a JSON file into items as it streams by. It follows only brackets and quotes, and leaves each item to a real
 * parser. Streaming parsers stop for good at the first bad row, at NaN too, and give no lines and columns.
 */
export class JsonWalker {
  private container: Container | undefined;
  private key: { readonly name: string; readonly offset: number } | undefined;
  private open: Open | undefined;
  private state: 'outside' | 'string' | 'escape' = 'outside';
  private hasBegun = false;
  /** How many characters came before the present line, and up to the last one that was not a space. */
  private fed = 0;
  private inked = 0;
  /** The place of the present line's first character. */
  private origin: Place = { line: 1, column: 1 };

  /** @param enters says whether to walk into a list or an object, or to take it as one item. The outermost is always entered. */
  constructor(private readonly enters: (container: Container) => boolean) {}

  /** One that walks to some containers, and takes their members whole. */
  static toward(addresses: Iterable<string>): JsonWalker {
    const ways = new Set<string>();
    for (const address of addresses) {
      for (const { index } of address.matchAll(/\//g)) ways.add(address.slice(0, index + 1));
    }
    return new JsonWalker(({ address }) => ways.has(address));
  }

  *feed(line: Line): Generator<Item, void> {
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
    if (!this.container) return;
    const line = this.open ? `, or the row on line ${this.open.start.line} is never closed` : '';
    throw new Problem(`the file is cut short${line}`);
  }

  private step(character: string, line: Line, at: number): Item | undefined {
    const { container, open } = this;
    const [opens, closes] = [character === '[' || character === '{', character === ']' || character === '}'];
    if (character === '"') this.state = 'string';
    if (!container) return void this.begin(character, at);
    if (open && open.depth > 0) return void (open.depth += Number(opens) - Number(closes));
    if (character === ',' || closes) {
      if (closes) this.container = container.parent;
      return this.take(container, line, at);
    }
    if (character === ':' && open && !container.isList && !this.key) {
      extend(open, line, at, '');
      [this.key, this.open] = [{ name: String(parse(open.text)), offset: open.offset }, undefined];
    } else if (!(opens && !open && this.enter(character, container))) {
      this.open ??= { start: this.placeAt(at), offset: this.fed + at, text: '', from: at, depth: 0, fault: undefined };
      this.open.depth += Number(opens);
    }
    return undefined;
  }

  private begin(character: string, at: number): void {
    const { line, column } = this.placeAt(at);
    if (this.hasBegun) {
      throw new Problem(`its JSON ends before line ${line}, column ${column}, and the rest is not read`);
    }
    if (!'[{'.includes(character)) throw new NoRows('it is not a JSON list or object');
    this.hasBegun = true;
    this.container = { address: '', key: undefined, isList: character === '[', parent: undefined, length: 0 };
  }

  private enter(bracket: string, parent: Container): boolean {
    const address = `${parent.address}${parent.length}/`;
    const inner = { address, key: this.key?.name, isList: bracket === '[', parent, length: 0 };
    if (!this.enters(inner)) return false;
    parent.length++;
    [this.container, this.key] = [inner, undefined];
    return true;
  }

  private take(parent: Container, line: Line, end: number): Item | undefined {
    const { open, key } = this;
    this.open = this.key = undefined;
    if (!open) return undefined;
    extend(open, line, end, '');
    return {
      parent,
      index: parent.length++,
      key: key?.name,
      start: open.start,
      span: { start: (key ?? open).offset, end: this.inked },
      json: open.fault === undefined ? { text: open.text } : { reason: open.fault },
    };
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
