import assert from 'node:assert/strict';
import { assistant, auditOf, call, reply, user } from '../../support/chats';
import { projectWith } from '../../support/projects';

const [ASK, SAY] = [user('Is it cold in Oslo?'), assistant('It is, rather.')];
const SYSTEM = { role: 'system', content: 'Be brief.' };
const chats = (all: object[][], field = 'messages') => all.map((messages) => ({ [field]: messages }));

/** The valid rows come first, and none of them may be listed. */
async function faultsOf(valid: object[], broken: object[]) {
  const { rowsByRule, signalsOf } = await auditOf([...valid, ...broken], 'malformed');
  assert.deepEqual(rowsByRule.malformed?.filter((row) => row <= valid.length) ?? [], []);
  return broken.map((_, index) => signalsOf(valid.length + index + 1)[0]?.message.replace('The row has ', ''));
}

describe('the rule malformed', () => {
  it("holds chats to OpenAI's format", async () => {
    const both = { ...call(), tool_calls: [...call().tool_calls, ...call('c2').tool_calls] };
    const valid = [
      [ASK, SAY],
      [{ role: 'developer', content: 'Be brief.' }, ASK, { ...SAY, weight: 0 }, ASK, SAY],
      [ASK, call()],
      [ASK, call(), reply(), SAY],
      [ASK, both, reply('c2'), reply('c1', ''), SAY],
      [ASK, assistant('Let me look.'), call(), reply(), SAY],
      [
        ASK,
        { role: 'assistant', function_call: { name: 'f', arguments: '{}' } },
        { role: 'function', content: '4' },
        SAY,
      ],
      [user([{ type: 'image_url', image_url: { url: 'a.png' } }]), assistant([{ type: 'text', text: 'A cat.' }])],
      [
        { role: 'User', content: 'Hello there' },
        { role: 'ASSISTANT', content: 'Hello' },
      ],
      [ASK, assistant('<tool_call>{"name": "weather"}</tool_call>'), { role: 'tool', content: '4' }, SAY],
    ];
    const broken = {
      'no answer.': [SYSTEM, ASK],
      'an empty answer, in messages[1].': [ASK, assistant(' ')],
      'an empty answer, in messages[2].': [SYSTEM, ASK, assistant(null), ASK, SAY],
      'an empty answer, in messages[3].': [ASK, SAY, ASK, assistant([{ type: 'text', text: '' }])],
      'an empty prompt, in messages[0].': [user(''), SAY],
      'a message with the unknown role "asistant", in messages[1].': [ASK, { role: 'asistant', content: 'Yes.' }],
      'a message without a role, in messages[1].': [ASK, { content: 'Yes.' }],
      'an answer before any prompt, in messages[0].': [SAY, ASK, SAY],
      "two of the user's turns in a row, in messages[1].": [ASK, ASK, SAY],
      "two of the assistant's turns in a row, in messages[2].": [ASK, SAY, SAY],
      'a system message after the chat has begun, in messages[1].': [ASK, SYSTEM, SAY],
      'a last turn that gets no answer, in messages[2].': [ASK, SAY, ASK],
      "a tool's reply that no call asked for, in messages[1].": [ASK, reply(), SAY],
      "a tool's reply that no call asked for, in messages[2].": [ASK, call(), reply('other'), SAY],
      'a call of a tool that gets no reply, in messages[1].': [ASK, call(), SAY],
      'a call of a tool whose arguments are no JSON, in messages[1].': [ASK, call('c1', '{city: Oslo'), reply(), SAY],
    };
    assert.deepEqual(await faultsOf(chats(valid), chats(Object.values(broken))), Object.keys(broken));
  });

  it("knows the tools of Anthropic's, Gemini's and ShareGPT's formats", async () => {
    const lacking = (field: string) => [`a tool's reply that no call asked for, in ${field}[2].`];
    const use = assistant([{ type: 'tool_use', id: 't1', name: 'weather', input: { city: 'Oslo' } }]);
    const result = user([{ type: 'tool_result', tool_use_id: 't1', content: 'Four degrees.' }]);
    assert.deepEqual(
      await faultsOf(chats([[ASK, use, result, SAY]]), chats([[ASK, SAY, result, SAY]])),
      lacking('messages'),
    );

    const gemini = (role: string, part: object) => ({ role, parts: [part] });
    const [ask, say] = [gemini('user', { text: 'Is it cold?' }), gemini('model', { text: 'It is.' })];
    const response = gemini('user', { functionResponse: { name: 'weather', response: { low: 4 } } });
    const valid = [ask, gemini('model', { functionCall: { name: 'weather', args: {} } }), response, say];
    assert.deepEqual(
      await faultsOf(chats([valid], 'contents'), chats([[ask, say, response, say]], 'contents')),
      lacking('contents'),
    );

    const shared = (args: string) =>
      Object.entries({ human: 'Is it cold?', function_call: args, observation: '4', gpt: 'It is.' }).map(
        ([from, value]) => ({ from, value }),
      );
    assert.deepEqual(
      await faultsOf(
        chats([shared('{"name": "weather"}')], 'conversations'),
        chats([shared('{name')], 'conversations'),
      ),
      ['a call of a tool whose arguments are no JSON, in conversations[1].'],
    );
  });

  it('finds an instruction without its answer, and quarantines it', async () => {
    const rowOf = (output: unknown) => ({ instruction: 'Add two and two.', input: '', output });
    assert.deepEqual(
      await faultsOf([rowOf('Four.'), rowOf(4)], [rowOf(''), rowOf(null), rowOf(undefined)]),
      Array(3).fill('an empty answer, in output.'),
    );
    assert.deepEqual(await projectWith({ 'a.jsonl': [rowOf('Four.'), rowOf('')] }).quarantined('a.jsonl'), [2]);
  });

  for (const [shape, pairOf] of Object.entries({
    'plain fields': (chosen, rejected) => ({ prompt: 'Is it cold?', chosen, rejected }),
    'a prompt of messages': (chosen, rejected) => ({
      prompt: [ASK],
      chosen: [assistant(chosen)],
      rejected: [assistant(rejected)],
    }),
    'whole chats': (chosen, rejected) => ({
      prompt: ASK.content,
      chosen: [ASK, assistant(chosen)],
      rejected: [ASK, assistant(rejected)],
    }),
    "OpenAI's fields": (chosen, rejected) => ({
      input: { messages: [ASK] },
      preferred_output: [assistant(chosen)],
      non_preferred_output: [assistant(rejected)],
    }),
    "LLaMA-Factory's fields": (chosen, rejected) => ({
      conversations: [{ from: 'human', value: 'Is it cold?' }],
      chosen: { from: 'gpt', value: chosen },
      rejected: { from: 'gpt', value: rejected },
    }),
  })) {
    it(`finds equal and empty sides of a pair in ${shape}`, async () => {
      const [same, empty] = await faultsOf(
        [pairOf('It is.', 'It is not.')],
        [pairOf('It is.', 'It  is. '), pairOf('It is.', '')],
      );
      assert.equal(same, 'the same answer as chosen and as rejected.');
      assert.match(empty, /^an empty answer/);
    });
  }

  it("takes a file's dialect, and a set of prompts, to be meant, and says so once", async () => {
    const greeting = [assistant('How can I help?'), ASK, SAY];
    const dialect = await auditOf(chats([greeting, greeting, greeting, [ASK, assistant('')]]), 'malformed');
    assert.deepEqual(dialect.rowsByRule, { malformed: [4] });
    assert.deepEqual(dialect.summary.remarks, [
      '3 of the 4 rows of rows.jsonl have an answer before any prompt, which is taken to be meant.',
    ]);
    assert.deepEqual((await auditOf(chats([[ASK], [ASK], [ASK, SAY, ASK]]), 'malformed')).rowsByRule, {});
  });

  it('is no gap in an audit of other data, unless it was asked for', async () => {
    const { summary } = await auditOf(['A plain text.']);
    assert.deepEqual(['malformed' in summary.rules, 'malformed' in summary.notRun], [false, false]);
    assert.match(
      (await auditOf(['A plain text.'], 'malformed')).stderr,
      /malformed, as it does not apply to documents/,
    );
  });
});
