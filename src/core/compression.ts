/** The extensions that may follow a text format's own, as in "rows.jsonl.zst". */
export const COMPRESSIONS = ['gz', 'zst', 'bz2', 'xz'];

export const COMPRESSED = new RegExp(`\\.(${COMPRESSIONS.join('|')})$`, 'i');
