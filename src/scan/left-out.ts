import { listed, plural } from '../core/wording/phrases';

export interface LeftOutPart {
  /** Such as `the field "notes"`. It quotes none of the text. */
  readonly what: string;
  readonly files: readonly string[];
}

/** A folder may have a file for each example, and all of them the same field. */
const MOST_NAMED_FILES = 3;

/** The prose that a scan met, and neither checked nor counted as unchecked. */
export class LeftOut {
  private readonly filesByPart = new Map<string, Set<string>>();

  add(file: string, what: string): void {
    this.filesByPart.set(what, (this.filesByPart.get(what) ?? new Set<string>()).add(file));
  }

  get parts(): LeftOutPart[] {
    return Array.from(this.filesByPart, ([what, files]) => ({ what, files: [...files] }));
  }

  get lines(): string[] {
    return this.parts.map(({ what, files }) => {
      const others = files.length - MOST_NAMED_FILES;
      const named = [...files.slice(0, MOST_NAMED_FILES), ...(others > 0 ? [plural(others, 'other file')] : [])];
      return `${listed(named)}: ${what}`;
    });
  }
}
