/** The order and the headings of every command's `--help`. A flag goes by its name in camel case, without "no". */
import { type Command, Help, type HelpConfiguration } from 'commander';
import { group, sort } from 'd3-array';
import { ENDPOINT_OPTIONS, MODEL_OPTIONS, optionsSchema, READING_OPTIONS, TRAFFIC_OPTIONS } from '../core/options';

/** The flags that no group has come first, with as many of these as there is room for. */
const MOST_NEEDED = ['victim', 'field', 'labelField', 'check', 'skip', 'against', 'failOn'];
const FIRST_FLAGS = 10;
/** These say where a command's result goes, and lead with those that it requires. */
const LEADING = ['kept', 'quarantine'];

const DETECTION = 'Detecting rewording:';

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  'Reading the data:': ['inputFormat', ...READING_OPTIONS, 'groupField'],
  'Rules and sign-off:': ['against', 'check', 'skip', 'audit', 'scan', 'failOn', 'tolerance'],
  'The report:': ['all', 'text'],
  /** It also takes every option that no group names. */
  [DETECTION]: [],
  'Models:': MODEL_OPTIONS,
  'Speed and storage:': ['fast', 'device', 'precision', 'threads', 'cacheDir', 'cacheSize', 'cache'],
  'A classifier on a server or in Python:': ['allowHost', ...ENDPOINT_OPTIONS, ...TRAFFIC_OPTIONS],
};

const FIRST = 'Options:';
const HEADINGS = [FIRST, ...Object.keys(GROUPS)];

/** Commander would go by the order in which the flags were added, and the shared ones are added first. */
const IN_ORDER: HelpConfiguration = {
  visibleOptions: (command) =>
    sort(
      new Help().visibleOptions(command),
      (option) => !option.mandatory && !LEADING.includes(option.attributeName()),
    ),
  groupItems: (_, items, headingOf) =>
    group(
      sort(items, (item) => HEADINGS.indexOf(headingOf(item))),
      headingOf,
    ),
};

/** Call it once the command has all its flags and subcommands. */
export function groupFlags(command: Command): void {
  const names = command.options.map((option) => option.attributeName());
  const room = FIRST_FLAGS - names.filter((name) => groupOf(name) === undefined).length;
  const needed = MOST_NEEDED.filter((name) => names.includes(name)).filter((_, place) => place < room);
  for (const option of command.options) {
    const name = option.attributeName();
    option.helpGroup((needed.includes(name) ? undefined : groupOf(name)) ?? FIRST);
  }
  command.configureHelp(IN_ORDER).commands.forEach(groupFlags);
}

function groupOf(name: string): string | undefined {
  const named = Object.entries(GROUPS).find(([, names]) => names.includes(name))?.[0];
  return named ?? (name in optionsSchema.shape ? DETECTION : undefined);
}
