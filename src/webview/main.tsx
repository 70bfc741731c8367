import { render } from 'preact';
import type { PanelText } from '../protocol';
import { DeskModel } from './desk/desk-model';
import { DeskView } from './desk/desk-view';
import { listen, send } from './host';
import { SingleView } from './single-view';
import { spareChords, tameClicks } from './use-keys';

/** While there is one, it is shown in place of the desk. */
let single: PanelText | undefined;
/** It changes when the verdicts may have. */
let revision = 0;
/** It changes when the settings may have. */
let settings = 0;
const desk = new DeskModel(draw);

listen((message) => {
  if (message.type === 'answer') return;
  if (message.type === 'show') single = message.panelText;
  else if (message.type === 'showQueue') showQueue(message.id);
  else if (message.type === 'configured') settings++;
  else {
    revision++;
    desk.follow(message.activity);
  }
  draw();
});
for (const type of ['keydown', 'pointerdown', 'wheel']) window.addEventListener(type, () => desk.takeOver());
tameClicks();
spareChords();
send({ type: 'ready' });

function showQueue(id?: string): void {
  single = undefined;
  desk.open(id);
}

function draw(): void {
  const hasQueue = (desk.page?.overview.files.length ?? 0) > 0;
  render(
    single ? (
      <SingleView
        panelText={single}
        revision={revision}
        settings={settings}
        onBack={hasQueue ? () => showQueue() : undefined}
      />
    ) : (
      <DeskView desk={desk} settings={settings} />
    ),
    document.body,
  );
}
