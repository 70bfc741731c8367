/** The questions of "Connect a Classifier". Each answers undefined if the user backs out. */
import { window } from 'vscode';
import { declared, messageOf } from '../../core/failure';
import { isRemote, urlOf } from '../../core/network/hosts';
import { DEFAULT_VICTIM, NO_VICTIM, type OptionLayer } from '../../core/options';
import catalogue from '../catalogue.json';
import { askForPython } from './python';
import { askFor, TITLE } from './questions';

export type Choice = OptionLayer & { victim: string };

const SOURCES = [
  {
    label: '$(cloud-download) A model on the Hugging Face hub',
    detail: 'It is downloaded once, and runs on this machine.',
    ask: askForHubModel,
  },
  {
    label: '$(folder) A model in a folder',
    detail: 'What save_pretrained wrote, a LoRA adapter, or a stand-in that you fitted.',
    ask: askForFolder,
  },
  { label: '$(server) A model server', detail: 'Your text is sent to it, with your consent.', ask: askForServer },
  {
    label: '$(code) A model in Python',
    detail: 'scikit-learn, SetFit, fastText, spaCy, zero-shot or a function of your own. It runs with your consent.',
    ask: askForPython,
  },
  {
    label: '$(circle-slash) No classifier',
    detail: 'Only the words are judged, which suits documents.',
    ask: () => Promise.resolve({ victim: NO_VICTIM }),
  },
  {
    label: '$(beaker) The demonstration',
    detail: 'It judges the sentiment of film reviews.',
    ask: () => Promise.resolve({ victim: DEFAULT_VICTIM }),
  },
];

/** For the options that a protocol asks for: the question, and what to do where the answer is not needed. */
const QUESTIONS: Readonly<Record<string, readonly [prompt: string, ifOptional?: string]>> = {
  labels: [
    'The classes, from number 0 up and parted by commas',
    'Leave it empty if the server and your data both name them',
  ],
  servedModel: ["The model's name", 'Leave it empty if the server has only one'],
  scores: ['Type "logits" if it returns those', 'Leave it empty for probabilities'],
  requestTemplate: ['The request as JSON, such as {"inputs": "{{texts}}"} or {"input": "{{text}}"}'],
  scoresPath: ['Where the reply has its scores, such as results[].scores', 'Leave it empty for all of it'],
};

export async function chooseVictim(fitStandIn: () => Promise<Choice | undefined>): Promise<Choice | undefined> {
  const standIn = {
    label: '$(tag) None, but my dataset has labels',
    detail: 'A stand-in is trained on them, on this machine.',
    ask: fitStandIn,
  };
  return (
    await window.showQuickPick(SOURCES.toSpliced(-2, 0, standIn), {
      title: TITLE,
      placeHolder: 'Which classifier might someone want to fool?',
    })
  )?.ask();
}

async function askForHubModel(): Promise<Choice | undefined> {
  const victim = await askFor('The id of a text classifier', {
    placeHolder: 'org/name',
    faultIn: (id) => (/^[\w.-]+(\/[\w.-]+)?(@\S+)?$/.test(id) ? undefined : 'An id looks like org/name.'),
  });
  return victim === undefined ? undefined : { victim };
}

async function askForFolder(): Promise<Choice | undefined> {
  const [folder] = (await window.showOpenDialog({ title: TITLE, canSelectFolders: true, canSelectFiles: false })) ?? [];
  return folder && { victim: folder.fsPath };
}

async function askForServer(): Promise<Choice | undefined> {
  const items = catalogue.protocols.map((protocol) => ({
    ...protocol,
    label: protocol.title,
    description: protocol.name,
  }));
  const server = await window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'What kind of server is it?',
    matchOnDescription: true,
  });
  const victim = server && (await askFor("The server's URL", { placeHolder: server.example, faultIn: faultInUrl }));
  if (!server || victim === undefined) return undefined;
  const answers: Record<string, unknown> = { protocol: server.name };
  for (const key of [...server.requires, ...server.accepts]) {
    const question = declared(QUESTIONS[key]);
    const answer = await (server.accepts.some((optional) => optional === key)
      ? askFor(question.join('. '))
      : askFor(question[0], { faultIn: (text) => (text === '' ? 'This kind of server needs it.' : undefined) }));
    if (answer === undefined) return undefined;
    if (answer !== '') answers[key] = key === 'labels' ? answer.split(/\s*,\s*/) : answer;
  }
  return { ...answers, victim };
}

function faultInUrl(text: string): string | undefined {
  if (!isRemote(text)) return 'It starts with http:// or https://.';
  try {
    urlOf(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
