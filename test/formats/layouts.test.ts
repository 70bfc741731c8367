import assert from 'node:assert/strict';
import { toJsonl } from '../support/files';
import { readAllOf } from '../support/reading';

const [A, B] = ['The kettle boils quickly.', 'The lid cracked at once.'];
const NOTE = 'I read it twice, because the guideline says to judge the whole opinion.';

const factsIn = async (name: string, content: unknown, options = {}) =>
  (await readAllOf(name, content, options)).entries.map(({ text, origin }) => [
    text,
    origin.label,
    origin.id,
    origin.annotator,
  ]);

describe('Label Studio', () => {
  const annotation = (by: number, choice: string, more = {}) => ({
    completed_by: by,
    result: [{ value: { text: [NOTE] } }, { value: { choices: [choice] } }],
    ...more,
  });

  it('takes the ground truth, or else the annotations that were not skipped, and never a prediction', async () => {
    const tasks = [
      { annotations: [annotation(1, 'bad', { was_cancelled: true }), annotation(2, 'good'), annotation(3, 'bad')] },
      { annotations: [annotation(1, 'good'), annotation(3, 'bad', { ground_truth: true })] },
      { annotations: [], predictions: [annotation(4, 'good')] },
    ].map((task, id) => ({ id, ...task, data: { source: 'The shop on the web, in March.', headline: `${A} ${id}` } }));
    assert.deepEqual(await factsIn('a.json', tasks), [
      [`${A} 0`, 'good', '0', undefined],
      [`${A} 1`, 'bad', '1', undefined],
      [`${A} 2`, undefined, '2', undefined],
    ]);
  });

  it('finds a pair among the data, and a label that first comes after 100 tasks', async () => {
    const task = (id: number, annotations) => ({ id, inner_id: id, annotations, data: { premise: A, hypothesis: B } });
    const tasks = [...Array.from({ length: 100 }, (_, id) => task(id, [])), task(100, [annotation(7, 'neutral')])];
    assert.deepEqual((await factsIn('a.json', tasks)).slice(-2), [
      [A, 'neutral', '100', '7'],
      [B, 'neutral', '100', '7'],
    ]);
  });

  it('is read in its flat form too', async () => {
    const source = `annotation_id,annotator,id,lead_time,notes,sentiment,text\n5,ann,1,2.5,"${NOTE}",good,${A}`;
    assert.deepEqual(await factsIn('a.csv', source), [[A, 'good', '1', 'ann']]);
  });
});

describe('Prodigy', () => {
  it('takes "reject" for the other class and "ignore" for no label, even if the field is named', async () => {
    const rows = ['accept', 'reject', 'ignore'].map((answer, row) => {
      return { text: A, label: 'GOOD', answer, _task_hash: row, _annotator_id: 'ann' };
    });
    for (const options of [{}, { labelField: 'label' }]) {
      assert.deepEqual(await factsIn('a.jsonl', toJsonl(rows), options), [
        [A, 'GOOD', '0', 'ann'],
        [A, 'not GOOD', '1', 'ann'],
        [A, undefined, '2', 'ann'],
      ]);
    }
    assert.equal((await factsIn('a.jsonl', toJsonl(rows), { labelField: 'answer' }))[1][1], 'reject');
  });
});

describe('doccano', () => {
  it('gives several labels as one, and none for an empty list or for spans', async () => {
    const rows = [['good', 'short'], [], [[0, 3, 'ORG']]].map((label, id) => ({ id, data: A, label }));
    assert.deepEqual((await readAllOf('a.jsonl', toJsonl(rows))).rows, [`${A}|good, short`, A, A]);
  });
});

describe('Mechanical Turk', () => {
  it('takes the radio button that is on, and no label of a rejected assignment or from a comment', async () => {
    const source = [
      'HITId,Description,AssignmentId,WorkerId,AssignmentStatus,Input.blurb,Answer.comments,Answer.mood.bad,Answer.mood.good,Approve,Reject',
      `h1,"${NOTE}",a1,w1,Approved,${A},ok,false,true`,
      `h2,"${NOTE}",a2,w2,Rejected,${B},ok,true,false`,
    ].join('\n');
    assert.deepEqual(await factsIn('a.csv', source), [
      [A, 'good', 'a1', 'w1'],
      [B, undefined, 'a2', 'w2'],
    ]);
  });

  it('never takes the description for the text', async () => {
    const source = `HITId,Description,Input.text,Answer.mood\nh1,"${NOTE}",,good`;
    assert.match((await readAllOf('a.csv', source)).rows.join(), /^\(no field looks like text/);
  });

  it('takes the answer for the text where the workers wrote it', async () => {
    const source = `HITId,Description,Input.url,Answer.caption\nh1,Describe it.,x.png,${A}\nh2,Describe it.,y.png,${B}`;
    assert.deepEqual((await readAllOf('a.csv', source)).rows, [A, B]);
  });
});

describe('a SageMaker manifest', () => {
  it('gives the names of one class or several', async () => {
    const rows = [
      { source: A, job: [0, 2], 'job-metadata': { 'class-map': { 0: 'good', 2: 'short' } } },
      { source: B, 'job-metadata': { 'failure-reason': 'ClientError' } },
    ];
    assert.deepEqual((await readAllOf('output.manifest', toJsonl(rows))).rows, [`${A}|good, short`, B]);
  });
});
