import type { Span } from '../../../core/span';
import { isFunctionWord } from '../../../rewording/words';
import type { Corpus, Dictionary } from './corpus';
import { tokensIn } from './spelling';
import { Usage } from './usage';

/** The words that a dataset's readers know. Its own stand in for what the dictionary lacks: jargon, names and other languages. */
export class Lexicon {
  private usage: Usage | undefined;

  constructor(
    private readonly dictionary: Dictionary,
    private readonly corpus: Corpus,
  ) {}

  countOf(word: string): number {
    return this.corpus.vocabulary.countOf(word);
  }

  isListed(word: string): boolean {
    return this.dictionary.knows(word);
  }

  isWord(word: string): boolean {
    return this.isListed(word) || this.countOf(word) >= (word.length > 4 ? 1 : 3);
  }

  /** The dictionary also has abbreviations and the names of gods, but gives each only a meaning or two. */
  isEveryday(word: string): boolean {
    return isFunctionWord(word) || this.dictionary.meaningsOf(word) > 2;
  }

  /** Whether the dataset has it elsewhere between the same two tokens, or beside one of them that is no function word. */
  fits(word: string, text: string, { start, end }: Span): boolean {
    const { vocabulary, rows } = this.corpus;
    const id = vocabulary.find(word);
    if (id === undefined) return false;
    this.usage ??= Usage.of(vocabulary, rows, ({ tokens }) => tokens);
    const [before = '', after = ''] = [
      tokensIn(text.slice(Math.max(0, start - 30), start)).at(-1),
      tokensIn(text.slice(end, end + 30))[0],
    ];
    const follows = this.usage.countOf(vocabulary.find(before), id) > 0;
    const leads = this.usage.countOf(id, vocabulary.find(after)) > 0;
    const tells = (token: string): boolean => /^\p{L}{2}/u.test(token) && !isFunctionWord(token.toLowerCase());
    return (follows && leads) || (follows && tells(before)) || (leads && tells(after));
  }
}
