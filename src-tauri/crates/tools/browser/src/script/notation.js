// What plain text would lose, in the notation of `formats/documents/src/notation.rs`.
// Text carries signs around what is struck, raised or lowered, until a whole line is known.

/** Unicode sets these aside for use inside programs. */
const [STRUCK, UNSTRUCK, RAISED, UNRAISED, LOWERED, UNLOWERED] =
  '\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5';
const SIGNS = /[\ufdd0-\ufdd5]/g;
const PLAIN = { struck: false, place: '' };
/** A smaller picture is an icon or a spacer. */
const PICTURE_SIDE = 48;

/** How an element's text looks, given how the text around it does. */
function lookOf(element, style, outer) {
  const struck =
    (outer.struck && !isOutOfLine(style)) ||
    /^(s|del|strike)$/.test(element.localName) ||
    style.textDecorationLine.includes('line-through');
  const place = placeOf(element, style) || outer.place;
  return { struck, place, style };
}

/** A line through text leaves out such boxes, as the button in a task that is done. */
const isOutOfLine = ({ display, position, float }) =>
  display.startsWith('inline-') || /absolute|fixed/.test(position) || float !== 'none';

/** Only during a walk, in which the page cannot change: the look of the text in each element. */
let knownLooks = null;

function lookAround(node) {
  const parent = parentOf(node);
  if (parent?.nodeType !== 1) return PLAIN;
  const look =
    knownLooks?.get(parent) ?? lookOf(parent, getComputedStyle(parent), lookAround(parent));
  knownLooks?.set(parent, look);
  return look;
}

function placeOf(element, style) {
  if (element.localName === 'sup') return RAISED;
  if (element.localName === 'sub') return LOWERED;
  if (!style.display.startsWith('inline')) return '';
  const align = style.verticalAlign;
  if (align === 'super') return RAISED;
  if (align === 'sub') return LOWERED;
  // Shops lift the cents of a price in other ways, which elsewhere only line things up.
  if (element.firstElementChild || !/^\s*\d{1,3}\s*$/.test(element.textContent)) return '';
  const size = parseFloat(style.fontSize);
  const lift = style.position === 'relative' ? -parseFloat(style.top) : parseFloat(align);
  const before = element.previousSibling;
  const beside = before?.nodeType === 1 ? before : element.parentElement;
  const isSmall = beside && size < 0.9 * parseFloat(getComputedStyle(beside).fontSize);
  return isSmall && (align.endsWith('top') || lift > 0.2 * size) ? RAISED : '';
}

/** A text node that follows `before`. Digits that only meet in the markup are kept apart. */
function shownText(node, look, before) {
  const meet = !look.place && /^\d/.test(node.data) && /\d\ufdd1?$/.test(before.slice(-2));
  return meet && isApart(node) ? ` ${node.data}` : node.data;
}

/** Whether a gap, another size or a fraction's figures set it off from the letter before it. */
function isApart(node) {
  const boxOf = (text, at) => {
    const range = new Range();
    range.setStart(text, at);
    range.setEnd(text, at + 1);
    return range.getBoundingClientRect();
  };
  const styleOf = (text) => getComputedStyle(text.parentElement ?? text.parentNode.host);
  const texts = document.createTreeWalker(node.getRootNode(), NodeFilter.SHOW_TEXT);
  texts.currentNode = node;
  const isDrawn = (text) =>
    text.length && styleOf(text).visibility === 'visible' && boxOf(text, text.length - 1).width;
  let last = texts.previousNode();
  while (last && !isDrawn(last)) last = texts.previousNode();
  if (!/\d$/.test(last?.data ?? '') || !isDrawn(node)) return false;
  const [left, right] = [boxOf(last, last.length - 1), boxOf(node, 0)];
  const [its, own] = [styleOf(last), styleOf(node)];
  const isFraction = (style) => style.fontVariantNumeric.includes('fractions');
  return (
    Math.abs(right.left - left.right) > 0.12 * left.height ||
    Math.abs(parseFloat(own.fontSize) / parseFloat(its.fontSize) - 1) > 0.05 ||
    isFraction(its) !== isFraction(own)
  );
}

function signed(text, { struck, place, style }) {
  // The font is the dearest of all to ask for.
  const font = style && /\S/.test(text) && symbolFontOf(style);
  if (font) text = inSymbols(text, font);
  if (place) text = place + text + (place === RAISED ? UNRAISED : UNLOWERED);
  return struck ? STRUCK + text + UNSTRUCK : text;
}

/** `~~900~~950`, `$19^99`, `H_(2)O`. Neighbours that look the same share their marks. */
function notated(text) {
  if (text.search(SIGNS) < 0) return text;
  const around = (inner, mark) => inner.replace(/\S(.*\S)?/s, mark);
  const lifted = (whole, sign, inner, at, all) => {
    const before = all.slice(Math.max(0, at - 3), at) + inner.match(/^\s*/)[0];
    const after = inner.match(/\s*$/)[0] + all.slice(at + whole.length, at + whole.length + 6);
    const [last, next] = [before, after].map((side) => side.replace(SIGNS, ''));
    return around(inner, (words) => placed(words, sign === RAISED ? '^' : '_', last, next));
  };
  const fraction = (_, whole, above, below) => `${whole && `${whole} `}${above}/${below}`;
  return text
    .replaceAll(UNSTRUCK + STRUCK, '')
    .replaceAll(UNRAISED + RAISED, '')
    .replaceAll(UNLOWERED + LOWERED, '')
    .replace(/(\d?)\ufdd2(\d+)\ufdd3[/⁄]\ufdd4(\d+)\ufdd5/g, fraction)
    .replace(/([\ufdd2\ufdd4])([^\ufdd3\ufdd5]*)[\ufdd3\ufdd5]/g, lifted)
    .replace(/\ufdd0([^\ufdd1]*)\ufdd1/g, (_, inner) => around(inner, (words) => `~~${words}~~`))
    .replace(SIGNS, '');
}

/** Brackets are left out where nothing could be taken for a part of it. */
function placed(words, sign, before, after) {
  const isOrdinal = /\d$/.test(before) && /^(st|nd|rd|th|er|re|ème|º|ª)$/.test(words);
  if (isOrdinal || /^\[.*\]$/.test(words) || !/[\p{L}\p{N}]/u.test(words)) return words;
  const isBare = /^[\p{L}\p{N}]+$/u.test(words) && !/^([\p{L}\p{N}]|[.,]\d)/u.test(after);
  return isBare ? sign + words : `${sign}(${words})`;
}

/** MathML on one line: `(a+b)/2`, `√(x)`, `∑_(i=1)^n`. */
function equation(element) {
  if (element.localName === 'mspace') return ' ';
  if (element.localName === 'mtext') return element.textContent;
  // Times and the like have signs of their own that show nothing.
  if (element.textContent === '\u2062' && /^\d/.test(element.nextElementSibling?.textContent))
    return '·';
  if (!element.firstElementChild)
    return element.textContent
      .trim()
      .replace('\u2061', ' ')
      .replace(/[\u2062\u2063]/g, '');
  const parts = [...element.children].map(equation);
  const [first = '', second = '', third = ''] = parts.map((part) => notated(part).trim());
  const group = (part) => (/^(.|[\d.]*|\([^()]*\))$/u.test(part) ? part : `(${part})`);
  const script = (part, place) => signed(part, { place });
  switch (element.localName) {
    case 'mfrac': {
      if (parseFloat(element.getAttribute('linethickness')) === 0)
        return `${group(first)} over ${group(second)}`;
      // Without brackets, two and a half would read as 21/2.
      const fraction = `${group(first)}/${group(second)}`;
      return standsAlone(element) ? fraction : `(${fraction})`;
    }
    case 'msqrt':
      return `√(${parts.join('')})`;
    case 'mroot':
      return `root(${second}, ${first})`;
    case 'msup':
    case 'mover':
      return first + script(second, RAISED);
    case 'msub':
    case 'munder':
      return first + script(second, LOWERED);
    case 'msubsup':
    case 'munderover':
      return first + script(second, LOWERED) + script(third, RAISED);
    case 'mfenced': {
      const given = (name, usual) => element.getAttribute(name) ?? usual;
      return (
        given('open', '(') + parts.join(given('separators', ',')[0] ?? '') + given('close', ')')
      );
    }
    case 'mtable':
      return parts.join('; ');
    case 'mtr':
    case 'mmultiscripts':
      return parts.join(', ');
    case 'semantics':
    case 'maction':
      return first;
    case 'menclose': {
      const struck = /strike/.test(element.getAttribute('notation'));
      return signed(parts.join(''), { struck });
    }
    case 'mphantom':
      return '';
    default:
      return parts.join('');
  }
}

const standsAlone = (part) =>
  part.matches(':only-child, semantics > *') &&
  (!part.parentElement.matches('mrow, mstyle, mpadded') || standsAlone(part.parentElement));

/** Libraries draw an equation beside its MathML, in pieces that make no sense as text. */
const isDrawnEquation = (element) =>
  element.getAttribute('aria-hidden') === 'true' &&
  [element.previousElementSibling, element.nextElementSibling].some(
    (side) => side?.firstElementChild?.localName === 'math',
  );

/** What stands for a picture without a name, or for an embedded object. */
function markerOf(element, tag) {
  if (tag === 'object' || tag === 'embed') {
    const address = element.getAttribute('data') ?? element.getAttribute('src') ?? '';
    const file = address.startsWith('data:')
      ? ''
      : address
          .replace(/[?#].*/, '')
          .split('/')
          .pop();
    const about = tidy(element.title || file || element.type);
    return about ? `[Embedded object: ${about}]` : '[Embedded object]';
  }
  if ((tag !== 'img' && tag !== 'svg') || givenName(element) || element.title) return '';
  const { width, height } = element.getBoundingClientRect();
  // Alone in a cell, even an icon says something.
  const isCell = element.matches('td > :only-child') && !element.parentElement.textContent.trim();
  return Math.min(width, height) >= (isCell ? 8 : PICTURE_SIDE) ? '[Picture]' : '';
}
