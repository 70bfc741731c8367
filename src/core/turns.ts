/** An example as a model is trained on it: who says what in which order, without the words. */

export const AUTHORS = ['system', 'user', 'assistant', 'tool'] as const;

export type Author = (typeof AUTHORS)[number];

export interface Turn {
  /** Undefined if its role is missing, or is none that a chat format knows. */
  readonly author: Author | undefined;
  /** As it is written. */
  readonly role: string | undefined;
  /** The path of a message, such as `messages[2]`, or a field that holds a plain text. */
  readonly place: string;
  /** Whether it has no text, picture or the like. It may still call a tool. */
  readonly isEmpty: boolean;
  readonly calls: readonly ToolCall[];
  /** Whether its text seems to hold a call, as a chat template would write one. */
  readonly mayCall?: true;
  /** The ids of the calls that it replies to, as far as it gives them. */
  readonly replies: readonly (string | undefined)[];
}

export interface ToolCall {
  readonly id: string | undefined;
  /** Only where they are JSON within a string. */
  readonly arguments: string | undefined;
}

/** A preference pair has two, which begin alike. */
export type Conversation = readonly Turn[];
