export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const [headings = [], ...body] = rows;
  const lines = [headings, headings.map((_, column) => (column === 0 ? '---' : '--:')), ...body];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

export function figure(value: number | null, digits = 2): string {
  return value?.toFixed(digits) ?? '-';
}
