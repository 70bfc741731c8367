import { buffer, text } from 'node:stream/consumers';
import { fromBufferPromise } from 'yauzl';
import { ZipFile } from 'yazl';

export function zipOf(members: Record<string, string | Buffer>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(members)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

export async function unzipped(bytes: Buffer): Promise<Record<string, string>> {
  const [zip, members] = [await fromBufferPromise(bytes), {}];
  for await (const entry of zip.eachEntry()) {
    members[entry.fileName] = await text(await zip.openReadStreamPromise(entry));
  }
  return members;
}

/** The least that is a workbook. Every cell is a string. */
export function workbookOf(sheets: Record<string, string[][]>): Promise<Buffer> {
  const each = (xmlOf: (name: string) => string) => Object.keys(sheets).map(xmlOf).join('');
  const rowOf = (cells: string[]) =>
    `<row>${cells.map((cell) => `<c t="inlineStr"><is><t>${cell}</t></is></c>`).join('')}</row>`;
  return zipOf({
    'xl/workbook.xml': `<workbook>${each((name) => `<sheet name="${name}" r:id="${name}"/>`)}</workbook>`,
    'xl/_rels/workbook.xml.rels': `<all>${each((name) => `<Relationship Id="${name}" Type="/worksheet" Target="${name}.xml"/>`)}</all>`,
    ...Object.fromEntries(
      Object.entries(sheets).map(([name, rows]) => [
        `xl/${name}.xml`,
        `<sheetData>${rows.map(rowOf).join('')}</sheetData>`,
      ]),
    ),
  });
}
