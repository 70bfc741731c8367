import { statSync } from 'node:fs';
import { Problem } from '../core/failure';
import type { Options } from '../core/options';
import { pythonFunctionIn } from '../core/python/reference';
import { Outputs } from '../disk/output';
import { stampOf } from '../disk/stamp';
import { neighboursOf } from '../formats/text/neighbours';
import { textFile } from '../formats/text/read';
import type { Discovery } from './discovery';
import type { Input } from './input';

/** All the files that an operation reads, as they were when it began. */
export class Sources {
  /** For what the operation writes. */
  readonly outputs: Outputs;
  private readonly stamps: ReadonlyMap<string, string>;

  constructor(discoveries: readonly Discovery[], optionsFor: (file: string) => Pick<Options, 'victim'>) {
    const inputs = discoveries.flatMap((discovery) => discovery.inputs).filter(({ stream }) => !stream);
    const unreadable = discoveries.flatMap((discovery) => discovery.unreadable).map(({ origin }) => origin.file);
    const programs = new Set(inputs.flatMap(({ file }) => pythonFunctionIn(optionsFor(file).victim)?.file ?? []));
    this.outputs = new Outputs([...inputs.flatMap(filesBehind), ...unreadable, ...programs]);
    const onDisk = inputs.filter(({ text }) => text === undefined).flatMap(filesBehind);
    this.stamps = new Map(onDisk.map((file) => [file, strictStampOf(file)]));
  }

  /**
   * What one reading says of a file's rows must not be applied to those of another.
   * @param only without it, all are looked at.
   */
  checkUnchanged(only?: Input): void {
    for (const file of only ? filesBehind(only) : this.stamps.keys()) {
      const stamp = this.stamps.get(file);
      if (stamp !== undefined && stamp !== strictStampOf(file)) {
        throw new Problem(`${file} changed while it was being read, so the results would not hold. Run this again.`);
      }
    }
  }
}

function filesBehind({ file, format }: Input): string[] {
  const labelsFile = format.title === textFile.title ? neighboursOf(file).labelsFile : undefined;
  return labelsFile === undefined ? [file] : [file, labelsFile];
}

/** A copy can bring its own time of modification along, but not this one. */
function strictStampOf(file: string): string {
  return `${stampOf(file)} ${statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? ''}`;
}
