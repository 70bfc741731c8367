import { setImmediate as nextTick } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { bisectRight } from 'd3-array';
import { itemAt } from '../../core/failure';
import { Column } from './columns';
import { Shelf } from './shelf';
import { cellsIn, type StoredFinding } from './stored-finding';

/** A search pauses after so many bytes, so that it holds up neither a hover nor the scan. A small index needs no file. */
const STRETCH = 2 ** 22;

/** All that a person may look for in one log, end to end and in lower case, so that a search parses nothing. */
export class SearchIndex {
  private readonly texts: Shelf;
  private readonly ends = new Column(Float64Array);
  /** A place is found only by its whole name, or every row would have "line". */
  private readonly places = new Column(Uint32Array);

  constructor(path: string | undefined) {
    // The log itself says so if the disk is full.
    this.texts = new Shelf(path, () => undefined, 0, STRETCH);
  }

  add(findings: readonly StoredFinding[]): void {
    const texts = findings.map((stored) => {
      const { panelText, row, reason } = stored;
      const own = [panelText?.text, panelText?.pair?.text, reason, (panelText?.anchor ?? row)?.id];
      const cells = Object.values(cellsIn(stored)).filter(
        (cell) => !panelText?.text.startsWith(cell.replace(/…$/, '')),
      );
      return `${plain([...own, ...cells].join('\0'))}\0`;
    });
    let end = this.texts.size;
    for (const [index, text] of texts.entries()) {
      this.ends.push((end += Buffer.byteLength(text)));
      this.places.push(crc32(plain(itemAt(findings, index).place ?? '')));
    }
    this.texts.append(texts.join(''));
  }

  /** The positions of the findings that hold a text, in any letter case, or are at the place that it names. */
  async find(text: string, isGone: () => boolean): Promise<Set<number>> {
    const [sought, { ends, places }] = [Buffer.from(plain(text)), this];
    const [found, place, { length }] = [new Set<number>(), crc32(sought), ends];
    for (let first = 0; first < length && !isGone();) {
      const start = first > 0 ? ends.at(first - 1) : 0;
      const last = Math.min(length - 1, bisectRight(ends.values, start + STRETCH, first, length));
      const bytes = itemAt(this.texts.read([[start, ends.at(last) - start]]), 0);
      for (let at = 0, position = first; (at = bytes.indexOf(sought, at)) >= 0; at = ends.at(position) - start) {
        found.add((position = bisectRight(ends.values, start + at, position, length)));
      }
      for (; first <= last; first++) if (places.at(first) === place) found.add(first);
      await nextTick();
    }
    return found;
  }

  remove(): void {
    this.texts.remove();
  }
}

function plain(text: string): string {
  return text.toWellFormed().toLowerCase().normalize();
}
