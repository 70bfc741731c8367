import { window } from 'vscode';
import { capitalised, type Outcomes } from '../core/wording/phrases';

/** Shows a notification. Those turn `[text](command:…)` into a live link, and a message may quote a user's file. */
export function tell(
  level: 'info' | 'warning' | 'error',
  message: string,
  ...buttons: string[]
): Thenable<string | undefined> {
  const show = { info: 'showInformationMessage', warning: 'showWarningMessage', error: 'showErrorMessage' } as const;
  return window[show[level]](message.replaceAll('](', '] ('), ...buttons);
}

export function asSentences(lines: Outcomes): string[] {
  return lines.map(([topic, outcome]) => `${capitalised(topic)}: ${outcome}`);
}
