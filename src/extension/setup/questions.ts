import { window } from 'vscode';

export const TITLE = 'Connect a Classifier';

interface Hints {
  readonly placeHolder?: string;
  readonly value?: string;
  readonly faultIn?: (answer: string) => string | undefined;
}

/** Undefined if the user backs out. */
export async function askFor(prompt: string, { faultIn, ...hints }: Hints = {}): Promise<string | undefined> {
  const validateInput = (answer: string): string | undefined => faultIn?.(answer.trim());
  return (await window.showInputBox({ title: TITLE, prompt, ...hints, validateInput, ignoreFocusOut: true }))?.trim();
}
