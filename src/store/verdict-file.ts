/** The file of a folder's verdicts. docs/reviewing.md describes its format. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { sort } from 'd3-array';
import { z } from 'zod';
import { codeOf, describeFileError, Problem } from '../core/failure';
import type { Observer } from '../core/observer';
import { VERDICTS, VERDICTS_FILE } from '../core/review';
import { SPLITS } from '../core/splits';
import { jsonLine } from '../core/wording/inert';
import { plural } from '../core/wording/phrases';
import { replaceFile } from '../disk/draft';
import { waitForLock } from '../disk/lock';
import { stampOf } from '../disk/stamp';

/** A line of version 1 is one of version 2 that has no `rules`, so the two can be merged, and none is rewritten. */
const VERSION = 2;
const headerSchema = z.object({ format: z.literal('rtd-guard verdicts'), version: z.int() });

const recordSchema = z.object({
  key: z.string(),
  label: z.string().optional(),
  verdict: z.enum(VERDICTS).optional(),
  rules: z.array(z.string()).optional(),
  /** Set if it answers an overlap with a test set: the names of those beside the data, which it leaves alone. */
  testSets: z.array(z.string()).optional(),
  note: z.string().optional(),
  correction: z.string().optional(),
  /** The seeds of the spot checks in which it was given. */
  draws: z.array(z.int()).optional(),
  /** Its name, when the verdict was given. */
  file: z.string(),
  split: z.enum(SPLITS).optional(),
  row: z.int().optional(),
  field: z.string().optional(),
  id: z.string().optional(),
  /** The starts of the keys of the two rows above and the two below, and a sketch of its wording. See lineage.ts. */
  near: z.array(z.string()).optional(),
  sketch: z.string().optional(),
  /** That someone has seen that it lapsed, so that nobody is told again. */
  dismissed: z.literal(true).optional(),
  at: z.string(),
});

/** A line that names its type is no verdict, but something else that is kept with them. */
const otherSchema = z.object({ type: z.string() });

const drawSchema = z.object({
  type: z.literal('draw'),
  seed: z.int(),
  /** A digest of all the examples that it is drawn from. */
  population: z.string(),
  size: z.int().min(1),
  tolerance: z.number().gt(0).lt(1).optional(),
  /** The name of their first file. */
  file: z.string(),
  at: z.string(),
});

/** The random order of a spot check, and how far it goes. */
export type Draw = Omit<z.output<typeof drawSchema>, 'type'>;

/** It is written back as its `line`, so nothing in it changes or is lost, understood or not. */
export type Recorded = z.output<typeof recordSchema> & { readonly line: string };

export type Records = ReadonlyMap<string, readonly Recorded[]>;

export function recorded(fields: z.output<typeof recordSchema>): Recorded {
  const ordered = recordSchema.parse(fields);
  return { ...ordered, line: jsonLine(ordered) };
}

/** It still holds if its row returns. */
export function dismissed(record: Recorded): Recorded {
  return { ...record, dismissed: true, line: jsonLine({ ...(JSON.parse(record.line) as object), dismissed: true }) };
}

interface Contents {
  readonly stamp: string;
  readonly records: Records;
  readonly strays: readonly string[];
}

/** Any number of processes can share one, and any of them can be killed. */
export class VerdictFile {
  readonly path: string;
  private known: Contents | undefined;

  constructor(
    folder: string,
    private readonly observer: Observer,
  ) {
    this.path = join(folder, VERDICTS_FILE);
  }

  /** By key. It is the same object until the file changes. */
  get records(): Records {
    return this.read().records;
  }

  /** The earliest first. A merge may leave two lines of one, of which the larger counts. */
  get draws(): Draw[] {
    const all = this.read().strays.flatMap((line) => drawIn(line) ?? []);
    const bySeed = new Map(sort(all, ({ size }) => size).map((draw) => [draw.seed, draw]));
    return sort(
      bySeed.values(),
      ({ at }) => at,
      ({ seed }) => seed,
    );
  }

  /** A draw never shrinks. */
  saveDraw(draw: Draw): Promise<void> {
    return this.change((_, strays) => {
      const size = Math.max(draw.size, this.draws.find(({ seed }) => seed === draw.seed)?.size ?? 0);
      const others = strays.filter((line) => drawIn(line)?.seed !== draw.seed);
      strays.splice(0, Infinity, ...others, jsonLine(drawSchema.parse({ ...draw, type: 'draw', size })));
    });
  }

  /** Edits what the file holds now, and resolves once that is on the disk. */
  async change<T>(edit: (records: Map<string, readonly Recorded[]>, strays: string[]) => T): Promise<T> {
    let release;
    try {
      release = await waitForLock(this.path, { maxRetryTime: 15_000 });
      const before = this.read();
      const [records, strays] = [new Map(before.records), [...before.strays]];
      const result = edit(records, strays);
      this.write(records, strays);
      this.known = { stamp: stampOf(this.path), records, strays };
      return result;
    } catch (error) {
      throw error instanceof Problem
        ? error
        : new Problem(`The verdict was not saved in ${this.path}: ${describeFileError(error)}.`);
    } finally {
      await release?.();
    }
  }

  private read(): Contents {
    const stamp = stampOf(this.path);
    if (this.known?.stamp === stamp) return this.known;
    const records = new Map<string, Recorded[]>();
    const strays: string[] = [];
    let damaged = 0;
    for (const line of linesIn(this.text())) {
      const json = parseOrNull(line);
      const { data } = recordSchema.safeParse(json);
      const version = data ? undefined : headerSchema.safeParse(json).data?.version;
      if (data) records.set(data.key, [...(records.get(data.key) ?? []), { ...data, line }]);
      else if (version === undefined) {
        strays.push(line);
        if (!otherSchema.safeParse(json).success) damaged++;
      } else if (version > VERSION) {
        throw new Problem(
          `${this.path} has version ${version}, and this release reads version ${VERSION}. Update RTD-Guard.`,
        );
      }
    }
    if (damaged > 0) {
      const message = `${this.path} has ${plural(damaged, 'line')} that cannot be read as a verdict. They are kept, but not used.`;
      this.observer.notice({ kind: 'warning', message });
    }
    return (this.known = { stamp, records, strays });
  }

  private text(): string {
    try {
      // PowerShell's redirection, by which two such files may have been joined, writes UTF-16.
      return decode(readFileSync(this.path));
    } catch (error) {
      if (['ENOENT', 'ENOTDIR'].includes(String(codeOf(error)))) return '';
      if (codeOf(error) === 'EISDIR') {
        throw new Problem(
          `${this.path} is a folder, but verdicts are kept in a file of that name. Rename or remove it.`,
        );
      }
      throw new Problem(`Cannot read the verdicts in ${this.path}: ${describeFileError(error)}.`);
    }
  }

  private write(records: Records, strays: readonly string[]): void {
    const lines = [...records.values()].flatMap((same) => same.map(({ line }) => line)).sort();
    const header = JSON.stringify({ format: headerSchema.shape.format.value, version: VERSION });
    replaceFile(this.path, `${[header, ...lines, ...strays].join('\n')}\n`);
  }
}

/** Both sides of a merge conflict are kept. What diff3 shows between them is their ancestor, which both have replaced. */
function linesIn(text: string): Set<string> {
  const merged = text.replace(/^\|{7}[^]*?^={7}/gm, '').replace(/^[<=>]{7}.*$/gm, '');
  return new Set(
    merged
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean),
  );
}

function drawIn(line: string): Draw | undefined {
  return drawSchema.safeParse(parseOrNull(line)).data;
}

function parseOrNull(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}
