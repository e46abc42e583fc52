interface Kind {
  words: string;
  /** What it is given, where it takes something. */
  takes?: { label: string; example: string };
}

const PATH = { label: 'Folder or file', example: '~/Documents' };

export const RULE_KINDS = {
  write: { words: 'changing files in', takes: PATH },
  read: { words: 'reading files in', takes: PATH },
  run: { words: 'running', takes: { label: 'Command', example: 'git log *' } },
  sandboxed: { words: 'any sandboxed command' },
  host: { words: 'visiting the site', takes: { label: 'Site', example: 'example.com' } },
  app: { words: 'operating the app', takes: { label: 'App', example: 'mousepad' } },
  sql: {
    words: 'writing to the database',
    takes: { label: 'File or connection', example: 'shop.db' },
  },
  screen: { words: 'capturing the screen' },
  clipboard: { words: 'using the clipboard' },
} satisfies Record<string, Kind>;

export type RuleKind = keyof typeof RULE_KINDS;

export function takes(kind: RuleKind): Kind['takes'] {
  return (RULE_KINDS[kind] as Kind).takes;
}

/** A rule that was typed out in full is passed on as it is. */
export function ruleText(kind: RuleKind, given: string): string {
  const text = given.trim();
  if (!takes(kind)) return kind;
  return /^(read|write|run|host|app|sql|mcp)\(/.test(text) ? text : `${kind}(${text})`;
}

const TOPICS: [heading: string, kinds: string[]][] = [
  ['Folders and files', ['read', 'write']],
  ['Sites', ['host']],
  ['Apps, the screen and the clipboard', ['app', 'screen', 'clipboard']],
  ['Commands', ['run', 'sandboxed']],
  ['Databases and MCP servers', ['sql', 'mcp']],
];

/** By what they cover. */
export function byTopic<Rule extends { rule: string }>(rules: Rule[]): [string, Rule[]][] {
  return TOPICS.flatMap(([heading, kinds]): [string, Rule[]][] => {
    const own = rules.filter(({ rule }) => kinds.includes(rule.split('(')[0] ?? ''));
    return own.length ? [[heading, own]] : [];
  });
}
