// Markdown is read into tokens, and the tokens are drawn as elements. No HTML string is ever made,
// so there is nothing for a sanitiser to miss.

import { Marked, type MarkedToken, type Token } from 'marked';
import { MATHS, type MathsToken } from './maths';

const marked = new Marked({
  breaks: true,
  extensions: MATHS,
  tokenizer: { html: () => undefined, tag: () => undefined },
});

export function known(tokens: Token[] = []): (MarkedToken | MathsToken)[] {
  return tokens as (MarkedToken | MathsToken)[];
}

/** More text can still change this many blocks at the end: a list takes in what follows a gap. */
const OPEN_BLOCKS = 4;

/** Of a text that has grown since `earlier`, only the last blocks are read and drawn again. */
export function parseMarkdown(text: string, earlier: Token[] = []): Token[] {
  if (defines(earlier)) return marked.lexer(text);
  const settled = earlier.slice(0, earlier.slice(0, -OPEN_BLOCKS).findLastIndex(isGap) + 1);
  const start = settled.map((block) => block.raw).join('');
  const kept = text.startsWith(start) ? settled : [];
  const rest = marked.lexer(text.slice(kept.length && start.length));
  if (defines(rest)) return marked.lexer(text);
  return [...kept, ...rest].map((block, index) =>
    earlier[index]?.raw === block.raw ? earlier[index] : block,
  );
}

/** A link's definition changes the meaning of every block. */
const defines = (blocks: Token[]) =>
  'links' in blocks && Object.keys(blocks.links ?? {}).length > 0;
const isGap = (block: Token) => block.type === 'space';

/** By its first letter. `dir="auto"` would pass over the paragraphs inside, which have their own. */
export function directionOf(text: string): 'ltr' | 'rtl' {
  const first = /\p{L}/u.exec(text)?.[0] ?? '';
  return /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(first) ? 'rtl' : 'ltr';
}

export function decodeEntities(text: string): string {
  return text.replace(
    /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/gi,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, 'text/html').body.textContent,
  );
}

export interface Target {
  url: string;
  /** The host or the mail address. */
  place: string;
}

/** Only http, https and mailto are links. */
export function linkTarget(href: string): Target | undefined {
  try {
    const url = new URL(href);
    if (url.protocol === 'mailto:') return { url: url.href, place: url.pathname };
    return /^https?:$/.test(url.protocol) ? { url: url.href, place: url.host } : undefined;
  } catch {
    return undefined;
  }
}

/** The path that a link's address gives, if it names no other kind of place. */
export function linkedPath(href: string): string | undefined {
  const path = href.replace(/^file:\/\/(?=\/)/, '');
  try {
    return /^([a-z][a-z\d+.-]+:|#|[/\\]{2}|$)/i.test(path) ? undefined : decodeURIComponent(path);
  } catch {
    return path;
  }
}
