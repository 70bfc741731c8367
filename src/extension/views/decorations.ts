import { DecorationRangeBehavior, Disposable, ThemeColor, window } from 'vscode';
import type { DocumentStates } from '../document-states';
import { fromWire } from '../ranges';

/** From faint to strong. Themes and users can recolour them as rtdGuard.suspect1 to rtdGuard.suspect4. */
const SHADES = 4;

/** Shades the suspect words in the editors that are on screen. */
export class Decorations implements Disposable {
  private readonly shades = Array.from({ length: SHADES }, (_, index) =>
    window.createTextEditorDecorationType({
      backgroundColor: new ThemeColor(`rtdGuard.suspect${index + 1}`),
      color: new ThemeColor('editor.foreground'), // A theme's colour for strings may be the shade's own.
      outlineColor: new ThemeColor('rtdGuard.suspectBorder'),
      outlineStyle: 'solid',
      outlineWidth: '1px',
      borderRadius: '2px',
      rangeBehavior: DecorationRangeBehavior.ClosedClosed,
    }),
  );
  private readonly listeners: Disposable;

  constructor(private readonly states: DocumentStates) {
    this.listeners = Disposable.from(
      ...this.shades,
      states.onDidChange(() => this.paint()),
      window.onDidChangeVisibleTextEditors(() => this.paint()),
    );
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private paint(): void {
    for (const editor of window.visibleTextEditors) {
      const state = this.states.of(editor.document);
      // After an edit the editor has moved the old decorations along, which is more right than our old positions.
      if (state && state.version !== editor.document.version) continue;
      for (const [index, shade] of this.shades.entries()) {
        const suspects = state?.suspects.filter(
          ({ probability }) => Math.min(SHADES - 1, Math.floor(probability * SHADES)) === index,
        );
        editor.setDecorations(shade, suspects?.map(({ range }) => fromWire(range)) ?? []);
      }
    }
  }
}
