import assert from 'node:assert/strict';
import { findingsIn, findingsInRow } from '../../src/server/results/indexed-finding';
import { ScanLog } from '../../src/server/results/scan-log';
import { recorder } from '../support/fakes';
import { folderWith } from '../support/files';

describe("a log's index", () => {
  it('gives back every anchor and score, also after it has grown', () => {
    const ids = [undefined, '', 'null', '\ud83d', '名前 🙂'];
    const anchors = Array.from({ length: 500 }, (_, index) => ({
      ...{ key: index.toString(16).padStart(32, '0'), row: 1 + (index >> 1), id: ids[index % ids.length] },
      ...{ label: index % 3 ? `class ${index % 7}` : undefined, labelNumber: undefined, field: index % 2 ? 'b' : 'a' },
      ...{
        partKey: index % 5 ? undefined : 'f'.repeat(32),
        isShared: index % 10 ? undefined : true,
        split: index % 4 ? undefined : 'test',
        mentions: index % 6 ? undefined : ['class 1', 'class 2'],
      },
    }));
    const log = ScanLog.begin(folderWith(), { uri: 'file:///rows.jsonl' }, recorder());
    log.append([
      ...anchors.map((anchor, index) => ({ panelText: { anchor }, score: index / 7 })),
      { reason: 'cut off' },
    ]);

    const findings = [...findingsIn([log])];
    const last = findings.pop();
    assert.deepEqual(
      findings.map(({ anchor, score }) => [anchor, score]),
      anchors.map((anchor, index) => [anchor, index / 7]),
    );
    assert.deepEqual([last.key, last.anchor.row, last.kind.cause], ['', undefined, 'cut off']);
    assert.deepEqual(
      ScanLog.storedOf(findingsInRow(log, 200)).map(({ score }) => score),
      [398 / 7, 399 / 7],
    );
  });
});
