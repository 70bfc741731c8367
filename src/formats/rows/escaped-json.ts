import { itemAt } from '../../core/failure';
import { type MappedText, MappedTextBuilder, partsOf } from '../../core/source-map';

const ESCAPE = /\\u[\da-f]{4}|\\./gi;

/** A tool's arguments and replies are JSON within a string. What they say shows only once their own escapes are decoded too. */
export function unescapedIfJson(source: MappedText): MappedText {
  const { text, map } = source;
  if (!/^\s*[[{]/.test(text) || !text.includes('\\') || !isJson(text)) return source;
  const decode = (escape: string): string => String(JSON.parse(`"${escape}"`));
  if (map.length === 0) return { text: text.replace(ESCAPE, decode), map };

  const builder = new MappedTextBuilder();
  let [copied, firstRun] = [0, 0];
  const runsUpTo = (end: number): MappedText['map'] => {
    if (end === copied) return [];
    while (itemAt(map, firstRun).end <= copied) firstRun++;
    const near = { text, map: map.slice(firstRun, firstRun + end - copied) };
    return partsOf(near, [{ start: copied, end }]).map;
  };
  const copyUpTo = (end: number): void => {
    for (const run of runsUpTo(end)) builder.append(text.slice(copied + run.start, copied + run.end), run, run.width);
    copied = end;
  };
  for (const { 0: escape, index } of text.matchAll(ESCAPE)) {
    copyUpTo(index);
    const runs = runsUpTo(index + escape.length);
    const width = runs.reduce((sum, run) => sum + run.width, 0);
    builder.append(decode(escape), itemAt(runs, 0), width);
    copied += escape.length;
  }
  copyUpTo(text.length);
  return builder.build();
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
