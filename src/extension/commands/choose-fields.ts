import { type QuickPickItem, QuickPickItemKind, type Uri, window, workspace } from 'vscode';
import { succeeded } from '../../core/failure';
import { NO_FIELD } from '../../core/options';
import { taskNamed, TASKS } from '../../core/tasks';
import { type FieldChoice, type FieldPreview, toServer } from '../../protocol';
import type { Server } from '../language-server';
import { tell } from '../messages';

const ROLES = [
  { key: 'task', label: 'Task', question: 'What kind of data do the rows hold?' },
  { key: 'field', label: 'Text', question: 'Which fields hold the text to check?' },
  {
    key: 'pairField',
    label: 'Second text of a pair',
    question: 'Which field does the classifier read after the text?',
  },
  { key: 'labelField', label: 'Label', question: "Which field holds a row's label?" },
  { key: 'idField', label: 'Id', question: "Which field holds a row's id?" },
] as const;

type Role = (typeof ROLES)[number];

/** Shows a dataset's fields with their first values, and saves what the user confirms. Says whether that changed anything. */
export async function chooseFields(server: Server, dataset: Uri): Promise<boolean> {
  const uri = dataset.toString();
  const preview = succeeded(await server.request(toServer.previewFields, { uri }));
  const title = `Fields of ${workspace.asRelativePath(dataset)}`;
  let { chosen } = preview;
  for (;;) {
    const placeHolder = 'Confirm these fields, or pick one to change it';
    const picked = await window.showQuickPick(overviewOf(preview, chosen), {
      title,
      placeHolder,
      ignoreFocusOut: true,
    });
    if (!picked) return false;
    if (!picked.role) break;
    chosen = { ...chosen, ...(await askFor(picked.role, preview, chosen, title)) };
  }
  const { task, field, pairField = NO_FIELD, idField = NO_FIELD, labelField = NO_FIELD } = chosen;
  const choice = { task, field, pairField, idField, labelField };
  const saved = succeeded(await server.request(toServer.saveFields, { uri, choice }));
  void tell('info', `RTD-Guard saved the fields in ${workspace.asRelativePath(saved.path)}.`);
  return JSON.stringify(chosen) !== JSON.stringify(preview.chosen);
}

function overviewOf(preview: FieldPreview, chosen: FieldChoice): (QuickPickItem & { role?: Role })[] {
  const save = [
    { label: '$(check) Save to rtd-guard.json', description: 'for this file' },
    { label: '', kind: QuickPickItemKind.Separator },
  ];
  const roles = ROLES.map((role) => {
    if (role.key === 'task') {
      const description =
        chosen.task === undefined ? `${preview.recognised}, going by the fields` : taskNamed(chosen.task).title;
      return { role, label: role.label, description };
    }
    const names = [chosen[role.key] ?? []].flat();
    const shown = preview.fields.find(({ name }) =>
      names.some((other) => name === other || name.startsWith(`${other}[`)),
    );
    return {
      role,
      label: role.label,
      description: literal(names.join(', ') || 'none'),
      detail: shown && examplesOf(shown),
    };
  });
  return chosen.field.length > 0 ? [...save, ...roles] : roles;
}

async function askFor(
  { key, question }: Role,
  { fields }: FieldPreview,
  chosen: FieldChoice,
  title: string,
): Promise<Partial<FieldChoice>> {
  const options = { title, placeHolder: question, ignoreFocusOut: true };
  if (key === 'task') {
    const picked = await window.showQuickPick(
      TASKS.map(({ name, title }) => ({ name, label: title, description: name })),
      options,
    );
    return picked ? { task: picked.name } : {};
  }
  const items = fields.map((field) => ({ name: field.name, label: literal(field.name), detail: examplesOf(field) }));
  if (key === 'field') {
    const ticked = items.map((item) => ({ ...item, picked: chosen.field.includes(item.name) }));
    const picked = await window.showQuickPick(ticked, { ...options, canPickMany: true });
    return picked ? { field: picked.map(({ name }) => name) } : {};
  }
  const picked = await window.showQuickPick([{ name: undefined, label: '$(circle-slash) None' }, ...items], options);
  return picked ? { [key]: picked.name } : {};
}

function examplesOf({ examples }: FieldPreview['fields'][number]): string {
  return literal(examples.join('  ·  '));
}

/** A quick pick turns `$(name)` into an icon. */
function literal(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
