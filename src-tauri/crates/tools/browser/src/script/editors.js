// Rich text: how it reads, and the caret and the selection in it.

/** Only what the markup says counts. Code editors colour and embolden through style sheets. */
function markFor(element) {
  if (element.matches('b, strong') || /^(bold|[6-9]00)$/.test(element.style?.fontWeight))
    return '**';
  if (element.matches('i, em') || element.style?.fontStyle === 'italic') return '*';
  if (element.matches('s, del, strike')) return '~~';
  return '';
}

/** An editor's content, with its formatting as Markdown has it. */
function formatted(editor) {
  const read = (node) => {
    if (node.nodeType === 3) {
      const keepsLines = getComputedStyle(node.parentElement).whiteSpaceCollapse !== 'collapse';
      return keepsLines ? node.data : node.data.replace(/[ \t\n]+/g, ' ');
    }
    if (node.nodeType !== 1 || NO_TEXT.has(node.localName)) return '';
    const { display } = getComputedStyle(node);
    const tag = node.localName;
    if (display === 'none') return '';
    if (tag === 'br') return node.nextSibling ? '\n' : '';
    if (tag === 'img') return node.width ? `![${node.alt}]` : '';
    const inner = [...node.childNodes].map(read).join('');
    const around = (before, after) => inner.replace(/\S(.*\S)?/g, (it) => before + it + after);
    if (tag === 'a' && node.hasAttribute('href'))
      return around('[', `](${node.getAttribute('href')})`);
    if (tag === 'u' || node.style?.textDecorationLine === 'underline') return around('<u>', '</u>');
    if (tag === 'sup' || tag === 'sub') return around(tag === 'sup' ? '^(' : '_(', ')');
    if (display.startsWith('inline') || display === 'contents')
      return around(markFor(node), markFor(node));
    if (display === 'table-cell') return `${inner.replaceAll('\0', ' ').trim()} | `;
    const isNumbered = node.parentElement.localName === 'ol' && node.dataset.list !== 'bullet';
    const number = () => [...node.parentElement.children].indexOf(node) + 1;
    let lead = { blockquote: '> ' }[tag] ?? '';
    if (tag === 'li') lead = isNumbered ? `${number()}. ` : '- ';
    if (/^h\d$/.test(tag)) lead = `${'#'.repeat(tag[1])} `;
    // An empty paragraph is a line too.
    return `\0${lead}${inner.replace(/^\0+/, '') || '\u200b'}\0`;
  };
  const text = [...editor.childNodes].map(read).join('');
  return text
    .replace(/ ?\0[\0 ]*\0|\0/g, '\n')
    .replace(/[\u200b\ufeff]/g, '')
    .replaceAll('\u00a0', ' ')
    .trim();
}

/** Inside a shadow root, Chromium keeps a selection of its own. */
const selectionAt = (element) => element.getRootNode().getSelection?.() ?? getSelection();

function selectedIn(field) {
  if (isNativeField(field))
    return isPassword(field)
      ? ''
      : field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
  const selection = selectionAt(field);
  return holds(field, selection.anchorNode) ? String(selection) : '';
}

function isAtStart(field) {
  if (isNativeField(field)) return field.selectionEnd === 0;
  const [selection, before] = [selectionAt(field), new Range()];
  if (!selection.isCollapsed || !holds(field, selection.anchorNode)) return false;
  before.setStart(field, 0);
  before.setEnd(selection.anchorNode, selection.anchorOffset);
  return !String(before);
}

/** Where `text` stands in `all`, whatever its spaces. Whole words and the same case go first. */
function placesOf(text, all) {
  const pattern = text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    .replace(/\s+/g, '\\s+');
  const whole = `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`;
  for (const [source, flags] of [
    [whole, 'gu'],
    [whole, 'giu'],
    [pattern, 'gu'],
  ]) {
    const found = [...all.matchAll(new RegExp(source, flags))];
    if (found.length) return found.map(({ index, 0: { length } }) => [index, index + length]);
  }
  return [];
}

function rangesOf(text, element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const blockOf = (node) =>
    getComputedStyle(node).display === 'inline' ? blockOf(parentOf(node)) : node;
  const pieces = [];
  let [all, block] = ['', null];
  for (let node; (node = texts.nextNode());) {
    if (!isShown(node.parentElement)) continue;
    const own = blockOf(node.parentElement);
    if (own !== block || node.previousSibling?.localName === 'br') all += '\n';
    pieces.push({ node, start: all.length });
    [all, block] = [all + node.data, own];
  }
  return placesOf(text, all).map(([from, to]) => {
    const range = new Range();
    const first = pieces.findLast(({ start }) => start <= from);
    const last = pieces.findLast(({ start }) => start < to);
    range.setStart(first.node, from - first.start);
    range.setEnd(last.node, to - last.start);
    return range;
  });
}

async function selectText({ ref, text, occurrence }) {
  const element = fieldOf(elementOf(ref));
  if (isPassword(element)) throw new Refusal('invalid_input', 'A password cannot be searched.');
  const found = isNativeField(element) ? placesOf(text, element.value) : rangesOf(text, element);
  const where = element === document.body ? 'the page' : labelOf(element);
  if (!found.length) throw new Refusal('not_found', `"${text}" is not in ${where}.`);
  const place = found[(occurrence ?? 1) - 1];
  if (!place || (found.length > 1 && !occurrence)) {
    const count = found.length === 1 ? 'once' : `${found.length} times`;
    throw new Refusal(
      'invalid_input',
      `"${text}" is in ${where} ${count}. Give \`occurrence\`, or more of the words around it.`,
    );
  }
  element.focus({ preventScroll: true });
  // Editors put their own caret back when they get the focus.
  await nextFrame();
  if (isNativeField(element)) element.setSelectionRange(...place);
  else {
    const { startContainer, startOffset, endContainer, endOffset } = place;
    selectionAt(element).setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    startContainer.parentElement.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  }
  await nextFrame();
  const squeezed = (words) => words.replace(/\s/g, '').toLowerCase();
  if (squeezed(selectedIn(element)) !== squeezed(text))
    throw new Refusal('failed', `The page does not let "${text}" be selected.`);
}

/** Enter would send the message in a chat. Editors either hear this or see what it does. */
async function startParagraph() {
  // Some draw what was typed in the next frame, and move the caret then.
  await nextFrame();
  const editor = focused();
  const selection = selectionAt(editor);
  const event = new InputEvent('beforeinput', {
    inputType: 'insertParagraph',
    targetRanges: selection.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [],
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (editor.dispatchEvent(event)) document.execCommand('insertParagraph');
  await nextFrame();
  await nextTask();
}
