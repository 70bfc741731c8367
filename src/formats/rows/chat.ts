/** Rows that hold a list of messages, in OpenAI's shape, Anthropic's or ShareGPT's. */

export const ROLE_KEYS = ['role', 'from', 'speaker', 'author.role'];

/** A field also stands for the text within it, since content may be a string or a list of parts. */
export function fieldsWithin(field: string): string[] {
  const within = ['', '[]', '[].text', '[].value', '[].content', '[].content[]', '[].content[].text'];
  return within.map((suffix) => field + suffix);
}

/** Of the innermost message that a value is part of. */
export function roleAt(path: string, spellingAt: (path: string) => string | undefined): string | undefined {
  for (let end = path.length; end > 0 && (end = path.lastIndexOf('].', end - 1)) > 0;) {
    const message = path.slice(0, end + 2);
    const role = ROLE_KEYS.map((key) => spellingAt(message + key)).find((spelling) => spelling !== undefined);
    if (role !== undefined) return role;
  }
  return undefined;
}

const SAME_ROLES: Readonly<Record<string, string>> = { human: 'user', gpt: 'assistant' };

export function isRoleAmong(role: string, wanted: readonly string[]): boolean {
  const plain = (name: string): string => SAME_ROLES[name.trim().toLowerCase()] ?? name.trim().toLowerCase();
  return wanted.map(plain).includes(plain(role));
}
