import { Problem } from '../../core/failure';

/** A pickle can name any function. This reader calls nothing but what its user supplies here. */
export interface PickleResolver {
  /** What takes the place of `module.name`. It throws for a name that is not allowed. */
  global(name: string): unknown;
  persistent(id: unknown): unknown;
}

/** The only thing that a pickle can call. */
export class Callable {
  constructor(readonly call: (args: readonly unknown[]) => unknown) {}
}

const STOP = 0x2e;

/** Reads the opcodes that PyTorch writes. Tuples and lists become arrays, and dicts become maps. */
export class PickleReader {
  private stack: unknown[] = [];
  private readonly markedStacks: unknown[][] = [];
  private readonly memo = new Map<number, unknown>();
  /** Where the next pickle, or whatever follows the last, begins. */
  position = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly resolver: PickleResolver,
  ) {}

  next(): unknown {
    this.memo.clear();
    for (let opcode; (opcode = this.unsigned(1)) !== STOP;) {
      const step = this.opcodes[opcode];
      if (!step) {
        throw new Problem(`its pickle has the opcode 0x${opcode.toString(16)}, which plain weights do not need`);
      }
      step();
    }
    return this.pop();
  }

  private readonly opcodes: Readonly<Record<number, () => unknown>> = {
    0x80: /* PROTO */ () => this.take(1),
    0x95: /* FRAME */ () => this.take(8),
    0x28: /* MARK */ () => this.mark(),

    0x4e: /* NONE */ () => this.push(null),
    0x88: /* NEWTRUE */ () => this.push(true),
    0x89: /* NEWFALSE */ () => this.push(false),
    0x4b: /* BININT1 */ () => this.push(this.unsigned(1)),
    0x4d: /* BININT2 */ () => this.push(this.unsigned(2)),
    0x4a: /* BININT */ () => this.push(this.take(4).readInt32LE()),
    0x8a: /* LONG1 */ () => this.push(this.long()),
    0x47: /* BINFLOAT */ () => this.push(this.take(8).readDoubleBE()),
    0x58: /* BINUNICODE */ () => this.push(this.string(4)),
    0x8c: /* SHORT_BINUNICODE */ () => this.push(this.string(1)),
    0x55: /* SHORT_BINSTRING */ () => this.push(this.string(1)),

    0x29: /* EMPTY_TUPLE */ () => this.push([]),
    0x85: /* TUPLE1 */ () => this.push(this.popMany(1)),
    0x86: /* TUPLE2 */ () => this.push(this.popMany(2)),
    0x87: /* TUPLE3 */ () => this.push(this.popMany(3)),
    0x74: /* TUPLE */ () => this.push(this.popToMark()),
    0x5d: /* EMPTY_LIST */ () => this.push([]),
    0x61: /* APPEND */ () => this.append(this.popMany(1)),
    0x65: /* APPENDS */ () => this.append(this.popToMark()),
    0x7d: /* EMPTY_DICT */ () => this.push(new Map()),
    0x73: /* SETITEM */ () => this.setItems(this.popMany(2)),
    0x75: /* SETITEMS */ () => this.setItems(this.popToMark()),

    0x71: /* BINPUT */ () => this.remember(this.unsigned(1)),
    0x72: /* LONG_BINPUT */ () => this.remember(this.unsigned(4)),
    0x94: /* MEMOIZE */ () => this.remember(this.memo.size),
    0x68: /* BINGET */ () => this.push(this.memo.get(this.unsigned(1))),
    0x6a: /* LONG_BINGET */ () => this.push(this.memo.get(this.unsigned(4))),

    0x63: /* GLOBAL */ () => this.push(this.resolver.global(`${this.line()}.${this.line()}`)),
    0x93: /* STACK_GLOBAL */ () => this.push(this.resolver.global(this.popMany(2).join('.'))),
    0x51: /* BINPERSID */ () => this.push(this.resolver.persistent(this.pop())),
    0x52: /* REDUCE */ () => this.reduce(),
    0x62: /* BUILD: a state dict's _metadata, which holds no weights */ () => this.pop(),
  };

  private take(count: number): Buffer {
    if (this.position + count > this.bytes.length) throw new Problem('the file is cut short');
    return this.bytes.subarray(this.position, (this.position += count));
  }

  private unsigned(size: number): number {
    return this.take(size).readUIntLE(0, size);
  }

  private long(): number {
    const digits = this.take(this.unsigned(1));
    const unsigned = digits.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
    return Number(BigInt.asIntN(digits.length * 8, unsigned));
  }

  private string(lengthSize: number): string {
    return this.take(this.unsigned(lengthSize)).toString();
  }

  private line(): string {
    const end = this.bytes.indexOf('\n', this.position);
    return this.take(end < 0 ? Infinity : end + 1 - this.position)
      .toString()
      .trimEnd();
  }

  private push(value: unknown): void {
    this.stack.push(value);
  }

  private pop(): unknown {
    return this.popMany(1)[0];
  }

  private popMany(count: number): unknown[] {
    if (this.stack.length < count) throw this.malformed();
    return this.stack.splice(-count);
  }

  private mark(): void {
    this.markedStacks.push(this.stack);
    this.stack = [];
  }

  private popToMark(): unknown[] {
    const [items, outer] = [this.stack, this.markedStacks.pop()];
    if (!outer) throw this.malformed();
    this.stack = outer;
    return items;
  }

  private remember(key: number): void {
    this.memo.set(key, this.stack.at(-1));
  }

  private append(items: readonly unknown[]): void {
    const list = this.stack.at(-1);
    if (!Array.isArray(list)) throw this.malformed();
    for (const item of items) list.push(item);
  }

  private setItems(keysAndValues: readonly unknown[]): void {
    const dict = this.stack.at(-1);
    if (!(dict instanceof Map)) throw this.malformed();
    for (let index = 0; index < keysAndValues.length; index += 2) {
      dict.set(keysAndValues[index], keysAndValues[index + 1]);
    }
  }

  private reduce(): void {
    const [callee, args] = this.popMany(2);
    if (!(callee instanceof Callable) || !Array.isArray(args)) throw this.malformed();
    this.push(callee.call(args));
  }

  private malformed(): Problem {
    return new Problem(`its pickle is malformed at byte ${this.position}`);
  }
}
