import { window } from 'vscode';
import { DEFAULT_VICTIM } from '../core/options';
import { updateSetting } from './settings';

const TITLE = 'Connect a Classifier';

const SOURCES = [
  {
    label: '$(cloud-download) A model on the Hugging Face hub',
    detail: 'It is downloaded once, and runs on this machine.',
    ask: () =>
      window.showInputBox({
        title: TITLE,
        prompt: 'The id of a text classifier',
        placeHolder: 'org/name',
        validateInput: (id) =>
          /^[\w.-]+(\/[\w.-]+)?(@\S+)?$/.test(id.trim()) ? undefined : 'An id looks like org/name.',
      }),
  },
  {
    label: '$(folder) A model in a folder',
    detail: 'What save_pretrained wrote: config.json, the weights and the tokenizer.',
    ask: async () =>
      (await window.showOpenDialog({ title: TITLE, canSelectFolders: true, canSelectFiles: false }))?.[0]?.fsPath,
  },
  {
    label: '$(beaker) The demonstration',
    detail: 'It judges the sentiment of film reviews.',
    ask: () => Promise.resolve(DEFAULT_VICTIM),
  },
];

export async function chooseVictim(): Promise<void> {
  const source = await window.showQuickPick(SOURCES, {
    title: TITLE,
    placeHolder: 'Which classifier might someone want to fool?',
  });
  const victim = await source?.ask();
  if (victim !== undefined) await updateSetting('victim', victim.trim());
}
