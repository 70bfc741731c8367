/** Parses Markdown a section at a time, so that time is linear, memory is small, and Ctrl+C and hovers are heard. */
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Tree } from '@lezer/common';
import { Autolink, type MarkdownConfig, parser, Strikethrough, Table, TaskList } from '@lezer/markdown';
import { Problem } from '../../core/failure';
import { MOST_NESTING } from '../limits';

export interface Section {
  readonly offset: number;
  /** From that offset on. The tree's positions are in this. */
  readonly source: string;
  readonly tree: Tree;
}

/** About the length of a section, and the most that a paragraph or a table has. Their time grows faster than they do. */
const STEP_CHARACTERS = 20_000;

const shortBlocks: MarkdownConfig = {
  parseBlock: [{ name: 'ShortBlocks', endLeaf: (_, __, leaf) => leaf.content.length > STEP_CHARACTERS }],
};

const github = parser.configure([Table, TaskList, Strikethrough, Autolink, shortBlocks]);

/** A line that is not indented means the same without the lists and quotes above it. */
const FRESH_START = /(> ?)*[^\s>]/y;

/** Each level takes memory, and a line can open millions. */
const TOO_DEEP = new RegExp(String.raw`^(?:[ \t]{0,4}(?:>|[-*+] |\d{1,9}[.)] )){${MOST_NESTING + 1}}`, 'm');

export async function* sectionsOf(markdown: string): AsyncGenerator<Section, void> {
  if (TOO_DEEP.test(markdown)) {
    throw new Problem(`it has quotes or lists that are nested more than ${MOST_NESTING} levels deep`);
  }
  const whole = withShortLines(markdown);
  for (let offset = 0; offset < whole.length;) {
    const source = whole.slice(offset);
    const parse = github.startParse(source);
    let [due, length] = [STEP_CHARACTERS, source.length];
    let tree;
    // Each step takes one block.
    while (!(tree = parse.advance())) {
      if (parse.parsedPos > due) {
        await nextTick();
        due = parse.parsedPos + STEP_CHARACTERS;
      }
      FRESH_START.lastIndex = parse.parsedPos;
      if (parse.parsedPos > STEP_CHARACTERS && FRESH_START.test(source)) parse.stopAt((length = parse.parsedPos) - 1);
    }
    yield { offset, source, tree };
    offset += length;
  }
}

/** A long line is ended at a space or a mark of emphasis, where no other kind of block can start. */
function withShortLines(markdown: string): string {
  const cut = new RegExp(`(.{${STEP_CHARACTERS}}.*?)[ *_~](?=[^\\s\\d#*+<=>\`~_|-])`, 'gsy');
  const lines = markdown.split('\n');
  return lines.map((line) => (line.length > STEP_CHARACTERS ? line.replace(cut, '$1\n') : line)).join('\n');
}
