import { type Disposable, workspace } from 'vscode';
import { Problem } from '../../core/failure';
import { RECORD_IS_GONE, RECORD_SCHEME, toServer } from '../../protocol';
import type { Server } from '../language-server';

/** Shows a finding as a small read-only document, which the server checks as it does any other. */
export function provideRecords(server: Server): Disposable {
  return workspace.registerTextDocumentContentProvider(RECORD_SCHEME, {
    async provideTextDocumentContent(uri) {
      const panelText = await server.request(toServer.recordAt, { uri: uri.toString() });
      if (!panelText) throw new Problem(RECORD_IS_GONE);
      return panelText.text;
    },
  });
}
