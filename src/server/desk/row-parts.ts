/** The parts of a row, as the desk shows them. */
import { range, sort } from 'd3-array';
import { itemAt } from '../../core/failure';
import { plural } from '../../core/wording/phrases';
import { paragraphsOf } from '../../core/wording/snippet';
import { stemOf } from '../../formats/fields/slots';
import type { RowDetails, ShownPart } from '../../protocol';
import { type IndexedFinding, rulesOf, sideOf } from '../results/indexed-finding';
import type { IndexedRow } from '../results/indexed-row';
import { ScanLog } from '../results/scan-log';
import type { StoredFinding } from '../results/stored-finding';

/** A chat may have thousands. */
const MOST = { noted: 20, shown: 40, characters: 1500, ofLead: 6000 };

export function partsOf(row: IndexedRow, threshold: number | undefined): Pick<RowDetails, 'otherParts' | 'parts'> {
  const { parts, lead, decision } = row;
  if (parts.length === 1) return { otherParts: [], parts: [] };
  const noted = parts.filter((part) => part !== lead && (rulesOf(part, threshold)[0] ?? part.kind.cause));
  // The first part with each rule comes first, so that no rule is among those that are cut off.
  const firsts = decision.rules.flatMap(
    ({ id }) => noted.find((part) => rulesOf(part, threshold).some((rule) => rule.id === id)) ?? [],
  );
  const named = new Set([...new Set([...firsts, ...noted])].slice(0, MOST.noted));
  const [centre, isNamed] = [parts.indexOf(lead), (position: number): boolean => named.has(itemAt(parts, position))];
  const nearest = sort(range(parts.length), (position) => (isNamed(position) ? 0 : Math.abs(position - centre)));
  const positions = sort(nearest.slice(0, MOST.shown));
  const stored = ScanLog.storedOf(positions.map((position) => itemAt(parts, position)));

  const remarks = positions.map((position, index) =>
    remarkOn(itemAt(parts, position), itemAt(stored, index), threshold),
  );
  const ofLead = remarks[positions.indexOf(centre)];
  const otherParts = positions.flatMap((position, index) => {
    const remark = remarks[index];
    return remark === undefined || remark === ofLead ? [] : { name: itemAt(parts, position).kind.field ?? '', remark };
  });
  if (noted.length > named.size) {
    otherParts.push({ name: '…', remark: `And ${plural(noted.length - named.size, 'more part')}.` });
  }
  // The halves of a pair are shown with the victim's answer.
  if (stored.some(({ panelText }) => panelText?.pair)) return { otherParts, parts: [] };

  const sides = sidesAmong(stored);
  return {
    otherParts,
    parts: positions.map((position, index): ShownPart => {
      const { panelText, part = 'text', role, marks = [], reason } = itemAt(stored, index);
      const field = itemAt(parts, position).kind.field ?? '';
      const isLead = position === centre;
      return {
        role: part,
        side: sides.get(stemOf(field)),
        speaker: part === 'tool' && role !== undefined && role !== part ? `${role}, tool` : (role ?? field),
        field,
        text: paragraphsOf(panelText?.text ?? '', marks, isLead ? MOST.ofLead : MOST.characters),
        remark: reason === undefined ? undefined : remarks[index],
        skipped: position - (positions[index - 1] ?? -1) - 1,
        isLead,
      };
    }),
  };
}

function remarkOn(part: IndexedFinding, { signals, reason }: StoredFinding, threshold?: number): string | undefined {
  if (reason !== undefined && !signals) return `Not checked: ${reason}`;
  const briefs = signals?.[sideOf(part, threshold)].briefs ?? [];
  const remarks = rulesOf(part, threshold).map(({ title }, position) => `${title}: ${briefs[position] ?? ''}`);
  return remarks.join(' ') || undefined;
}

/** By field. Each side of a pair may be a whole chat, with prompts of its own. */
function sidesAmong(stored: readonly StoredFinding[]): Map<string, ShownPart['side']> {
  return new Map(
    stored.flatMap(({ part, panelText, row }) =>
      part === 'chosen' || part === 'rejected' ? [[stemOf((panelText?.anchor ?? row)?.field ?? ''), part]] : [],
    ),
  );
}
