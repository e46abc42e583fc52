// From the rendered DOM to a tree of { role, name, element, actionable, value, states, kids }.
// Visiting an element adds "pieces" to a list: strings of inline text, nodes, and BREAK.

const BREAK = null;
const SKIPPED = words(
  'script style head template noscript datalist defs title desc metadata symbol area',
);
const LEAVES = words('input textarea select img iframe frame canvas video audio progress meter');
const ALWAYS_ACTIONABLE = words('iframe canvas video audio');
const CELLS = words('cell gridcell columnheader rowheader');
/** Worth a line only with a name. */
const MINOR_ROLES = words('form group region list figure img generic');
const HANDLER_ATTRIBUTES =
  '[onclick], [ondblclick], [onmousedown], [onmouseover], [oncontextmenu], [ondrop]';
const HANDS_ON = /^(pointer|grab|move|.*-resize)$/;
/** Stands for a space that must survive `tidy`. */
const INDENT = '\u0001';
/** How many blocks away a field's label may be. */
const LABEL_REACH = 4;

/** What each block gave last time, so that reporting a change need not read a long page again. */
const memory = new WeakMap();
/** Set for each walk: the ancestors of what changed, and what matches the page's selectors. */
let touched, scripted, decorated, hasForeignSheet;

const textNode = (name, element) => ({ role: '', name, element, kids: [] });
const isText = (node) => node?.role === '' && !node.isMarker;
const isSentence = (text) => / .* .*[.!]"?$/.test(text);
const hasControl = (node) => node.actionable || node.kids.some(hasControl);
const allText = (node) =>
  node.isMarker ? '' : [node.name, ...node.kids.map(allText)].filter(Boolean).join(' ');
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });

/** Joins inline text into lines, and gives nameless fields the text beside them. */
function toNodes(pieces, element) {
  const nodes = [];
  let text = '';
  let seeking = false;
  for (let at = 0; at <= pieces.length; at++) {
    const piece = pieces[at];
    if (typeof piece === 'string') {
      text += piece;
      continue;
    }
    const line = text && tidy(text).replaceAll(INDENT, ' ').trimEnd();
    const onlyParts =
      /^[/|›»·•]$/.test(line) && pieces.slice(at, at + 3).some((it) => it?.role === 'link');
    if (line && !onlyParts) nodes.push(textNode(line, element));
    text = '';
    if (piece) nodes.push(piece);
    seeking ||= piece?.reach > 0;
  }
  if (seeking) adoptLabels(nodes);
  return nodes;
}

function adoptLabels(nodes) {
  for (let at = 0; at < nodes.length; at++) {
    if (!(nodes[at].reach > 0)) continue;
    // A copy, because the block below remembers the original.
    const field = (nodes[at] = { ...nodes[at], reach: nodes[at].reach - 1, key: undefined });
    const isCheck = CHECK_ROLES.has(field.role);
    // What follows a field in a block of their own may be its label, or a unit, and is no other's.
    if (!isCheck && at === 0 && nodes.length === 2 && isText(nodes[1])) {
      nodes[1] = { ...nodes[1], follows: field.element };
      continue;
    }
    const labels = ({ name, follows }, near) => {
      if (name.length > (field.name ? 30 : 80)) return false;
      // A currency sign says less than a placeholder.
      // Nor is the number of an editor's line its name.
      if ((field.name || field.element.isContentEditable) && !/\p{L}/u.test(name)) return false;
      if (isCheck) return near > at || name.endsWith(':');
      return !isSentence(name) && follows === (near > at ? field.element : undefined);
    };
    const steps = isCheck ? [1, -1] : [-1, 1];
    const sides = steps.map((step) => at + (nodes[at + step]?.isMarker ? 2 * step : step));
    const side = sides.find((near) => isText(nodes[near]) && labels(nodes[near], near));
    if (side === undefined) continue;
    field.states = field.states.filter((state) => !state.startsWith('hint='));
    if (field.name && field.name !== nodes[side].name)
      field.states.push(`placeholder=${field.name}`);
    Object.assign(field, { name: nodes[side].name, reach: 0 });
    nodes.splice(side, 1);
    if (side < at) at--;
  }
}

function lastText(pieces) {
  const last = pieces.findLast((piece) => piece !== '');
  return typeof last === 'string' ? last : '';
}

function addText(text, style, look, pieces) {
  if (!text.includes('\n') || style.whiteSpaceCollapse === 'collapse')
    return void pieces.push(signed(text, look));
  text.split('\n').forEach((line, index) => {
    if (index) pieces.push(BREAK, INDENT.repeat(/^[ \t]*/.exec(line)[0].length));
    pieces.push(signed(index ? line.replace(/^[ \t]+/, '') : line, look));
  });
}

function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content, display } = style;
  // What follows a slash is for screen readers.
  const strings = /^(?:"(?:[^"\\]|\\.)*" ?)+(?=$|\/)/.exec(content)?.[0];
  if (!strings || display === 'none' || style.visibility !== 'visible') return '';
  const text = strings.replace(/"((?:[^"\\]|\\.)*)" ?/g, '$1').replace(/\\a ?/g, ' ');
  const font = symbolFontOf(style);
  const letters = text.replace(/\\(.)/g, '$1');
  // Icon fonts draw from the private use area.
  const legible = (font ? inSymbols(letters, font) : letters).replace(/\p{Co}/gu, ' ');
  // A dash that stands off is a bullet, and no minus.
  const side = pseudo === '::before' ? 'Right' : 'Left';
  const gap = parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]);
  return display === 'inline' && !(gap > 3) ? legible : ` ${legible} `;
}

/** Where a style sheet cannot be read, every figure is asked for its sign. */
const isDecorated = (element) =>
  decorated?.has(element) ||
  (hasForeignSheet && !element.firstElementChild && /^[\s\d.,']+$/.test(element.textContent));

/** Children that are all alike, under one listener, are what it listens for. */
function hasItems({ children }) {
  const kind = (child) => `${child.localName}.${child.classList[0]}`;
  if (children.length < 2) return false;
  const all = [...children];
  return (
    all.every(({ localName }) => localName === 'li') ||
    all.every((child) => kind(child) === kind(all[0]))
  );
}

function visitChildren(element, tag, style, pieces, within) {
  const shadow = shadowOf(element);
  if (shadow) {
    watchRoot(shadow);
    within = { ...within, fresh: within.fresh || touched.has(element) };
  }
  const visitChild = (child) => {
    if (tag === 'tr') addFillers(element, child, pieces);
    if (child.nodeType === 1) visit(child, pieces, within);
    else if (child.nodeType === 3 && within.visible)
      addText(shownText(child, within.look, lastText(pieces)), style, within.look, pieces);
  };
  const isAdorned = within.visible && isDecorated(element);
  const adorn = (pseudo) =>
    pieces.push(signed(generatedText(element, pseudo), { ...within.look, style: undefined }));
  if (isAdorned) adorn('::before');
  if (tag === 'math') {
    const gap = /\d$/.test(lastText(pieces)) ? ' ' : '';
    if (within.visible) pieces.push(gap, signed(notated(equation(element)), within.look));
  } else if (tag === 'details' && !element.open) {
    const summary = element.querySelector(':scope > summary');
    if (summary) visitChild(summary);
  } else if (shadow || tag === 'slot') {
    for (const child of childrenOf(element)) visitChild(child);
  } else {
    for (let child = element.firstChild; child; child = child.nextSibling) visitChild(child);
  }
  if (tag === 'tr') addFillers(element, element, pieces);
  if (isAdorned) adorn('::after');
}

function visit(element, pieces, outer) {
  const tag = element.localName;
  // A cell that spans rows is a part of each.
  const isMerged = tag === 'table' && touched.has(element) && element.querySelector('[rowspan]');
  const fresh = outer.fresh || changed.has(element) || Boolean(isMerged);
  const remembered = !fresh && !touched.has(element) && memory.get(element);
  if (remembered) return void addBlock(pieces, remembered);
  if (SKIPPED.has(tag) || isDrawnEquation(element) || twinOf(element)) return;
  if (tag === 'br') return void pieces.push(BREAK);
  const style = getComputedStyle(element);
  const { display } = style;
  const inline = display === 'inline' || display === 'contents' || display === 'math';
  const overflow = inline ? 'visible' : style.overflow;
  const clips = overflow !== 'visible' && tag !== 'html' && tag !== 'body' && !LEAVES.has(tag);
  const collapsed =
    clips && (element.clientHeight === 0 || element.clientWidth === 0) && !escapes(element);
  if (
    display === 'none' ||
    collapsed ||
    element.hidden === 'until-found' ||
    isStandIn(element, style)
  )
    return void memory.delete(element);

  const visible = style.visibility === 'visible';
  const { cursor } = style;
  const control = tag === 'label' ? drawnFor(element.control) : null;
  // A styled label often stands in for an input that is not drawn.
  const standsIn = control && !isShown(control) && !isStandIn(control, style);
  // A hidden cell keeps its place in the row.
  const isGap = display === 'table-cell' && outer.visible;
  let role = visible || isGap ? roleOf(standsIn ? control : element) : '';
  const invites =
    listened.has(element) ||
    scripted.has(element) ||
    (cursor !== outer.cursor && HANDS_ON.test(cursor));
  const clickable =
    visible && tag !== 'html' && tag !== 'body' && !control && (invites || outer.items);
  const scrolls =
    clips &&
    /auto|scroll/.test(overflow) &&
    (element.scrollHeight > element.clientHeight + 1 ||
      element.scrollWidth > element.clientWidth + 1);
  const actionable =
    clickable || (visible && scrolls) || CONTROL_ROLES.has(role) || ALWAYS_ACTIONABLE.has(role);
  if (!role && visible && tag === 'svg' && givenName(element)) role = 'img';
  if (!role && actionable) role = 'generic';
  const items =
    invites && !CONTROL_ROLES.has(role) && tag !== 'body' && tag !== 'html' && hasItems(element);
  const look = lookOf(element, style, outer.look);
  const within = { fresh, visible, cursor, items, look };
  const marker = visible && !actionable && markerOf(element, tag);
  if (marker) pieces.push({ ...textNode(marker, element), isMarker: true });

  const flows = inline || display.startsWith('inline');
  if (flows && !role && !control) {
    memory.delete(element);
    if (!inline) pieces.push(' ');
    if (!LEAVES.has(tag)) visitChildren(element, tag, style, pieces, within);
    if (!inline) pieces.push(' ');
    return;
  }
  const inner = [];
  const isLeaf = LEAVES.has(tag) || (FIELD_ROLES.has(role) && element.isContentEditable);
  if (!isLeaf) visitChildren(element, tag, style, inner, within);
  let nodes = toNodes(inner, element);
  if (control && !standsIn) {
    const name = givenName(control);
    nodes = nodes.filter((node) => !isText(node) || !name.includes(node.name));
  }
  if (role)
    nodes = shape(
      { role, element, actionable, kids: nodes },
      standsIn ? control : element,
      scrolls,
    );
  // A change to slotted content cannot be traced through a closed root, so no shadow tree is kept.
  if (marker) memory.delete(element);
  else if (roots.size === 1 || element.getRootNode() === document) memory.set(element, nodes);
  if (nodes.length || !flows) addBlock(pieces, nodes);
}

/** A box without a size still shows what is positioned out of it. */
function escapes(element) {
  return [...childrenOf(element)].some(
    (child) =>
      child.nodeType === 1 &&
      (/fixed|absolute/.test(getComputedStyle(child).position) ||
        (!child.offsetHeight && escapes(child))),
  );
}

function addBlock(pieces, nodes) {
  pieces.push(BREAK);
  for (const node of nodes) pieces.push(node);
  pieces.push(BREAK);
}

/** Returns what stands for a node. A picture's marker is no part of a name. */
function shape(node, source, scrolls) {
  const markers = node.kids.filter((kid) => kid.isMarker);
  if (!markers.length || !NAMED_BY_CONTENT.has(node.role) || scrolls)
    return fold(node, source, scrolls);
  node.kids = node.kids.filter((kid) => !kid.isMarker);
  const nodes = fold(node, source, scrolls);
  if (!CELLS.has(node.role)) return CONTROL_ROLES.has(node.role) ? nodes : [...markers, ...nodes];
  if (node.kids.length) node.kids = [...markers, ...node.kids];
  else node.name ||= markers[0].name;
  return nodes;
}

/** Names a node and folds its content into as few lines as say the same. */
function fold(node, source, scrolls) {
  const { role, element, actionable } = node;
  node.name = givenName(source);
  node.value = shownValue(source, role);
  node.states = statesOf(source, role, actionable);
  if (scrolls) node.states.push('scrollable');
  if (source.localName === 'select')
    node.kids = [...source.options].map(optionNode).concat(node.kids);
  if (source.localName === 'img') node.kids = areasOf(source).flatMap(areaNode);
  node.kids = node.kids.filter((kid) => !isDecoration(kid, node));
  if (role === 'row') foldRow(node);
  else if (role.endsWith('grid')) node.kids = inOneLayer(node.kids);
  if (node.kids.some(({ index }) => index)) node.kids = inRowOrder(node.kids);
  if (element.hasAttribute('aria-rowcount')) node.states.push(...extentOf(element));
  // Components draw their words in a box that has the pointer's cursor, and is no other control.
  const box = CONTROL_ROLES.has(role) && !node.name && node.kids.find((kid) => kid.name);
  if (box?.role === 'generic' && NAMED_BY_CONTENT.has(role)) {
    const opened = [textNode(box.name, box.element), ...box.kids];
    node.kids = node.kids.flatMap((kid) => (kid === box ? opened : kid));
  }
  const { kids } = node;

  const [only] = kids.length === 1 ? kids : [];
  const isFrame =
    only && role === 'generic' && hasControl(only) && !isText(only) && isQuiet(element);
  const addsNothing = (!node.name || node.name === only?.name) && !node.states.length;
  const wraps = (only?.actionable || isFrame) && addsNothing && (role === 'generic' || !node.name);
  if (wraps && (role === 'generic' || role === 'listitem' || role === 'cell')) return kids;
  if (!actionable && role === 'listitem' && kids.length < 2) return kids;
  if (node.name) {
    node.kids = kids.filter(
      (kid) => hasControl(kid) || kid.role === 'option' || !node.name.includes(allText(kid)),
    );
  } else if (NAMED_BY_CONTENT.has(role) && !scrolls) {
    const hasParts = (kid) =>
      hasControl(kid) || kid.index || kid.role === 'table' || kid.role === 'grid';
    const text = kids.some(hasParts) ? null : kids.map(allText).join(' ');
    // Lines of code stay lines.
    const isShort = text?.length <= 160 && !kids.some((kid) => kid.element.closest('pre'));
    if (kids.length > 1) node.folded = kids;
    if (text !== null && (kids.length === 1 || isShort)) [node.name, node.kids] = [text, []];
    else if (isText(kids[0])) [node.name, node.kids] = [kids[0].name, kids.slice(1)];
  }
  if (!node.name && FIELD_ROLES.has(role)) node.reach = LABEL_REACH;
  if (!node.name && (actionable || role === 'img')) {
    node.name = tidy(source.getAttribute('placeholder') || source.getAttribute('title'));
    if (!node.name && actionable && !node.kids.length) {
      node.name = tidy(generatedText(element, '::before') + generatedText(element, '::after'));
    }
    const hint =
      actionable && !node.name && !scrolls && (node.reach || !node.kids.length) && hintOf(element);
    if (hint) node.states.push(`hint=${hint}`);
  } else if (source.placeholder && !node.value && tidy(source.placeholder) !== node.name) {
    node.states.push(`placeholder=${tidy(source.placeholder)}`);
  }
  const isEmpty = !node.kids.length && !node.value && !CELLS.has(role);
  const hasNoArea = () => !element.firstElementChild && !element.getBoundingClientRect().height;
  if (role === 'generic' && !node.name && isEmpty && hasNoArea()) return [];
  if (!actionable && !node.name && (MINOR_ROLES.has(role) || isEmpty)) return node.kids;
  return [node];
}

/** It listens, and does not invite a click. */
const isQuiet = (element) => !HANDS_ON.test(getComputedStyle(element).cursor);

/** A part of a control that says nothing more, and does nothing of its own. */
function isDecoration(kid, { role, element }) {
  if (kid.role === 'textbox' && role === 'combobox')
    return !isNativeField(kid.element) && Boolean(nativeOf(element));
  if (kid.role !== 'generic' || kid.name || kid.kids.length) return false;
  if (role === 'columnheader' || role === 'row')
    return /resize/.test(`${kid.element.className} ${getComputedStyle(kid.element).cursor}`);
  return (role === 'button' || role === 'link') && kid.element.getRootNode() !== document;
}

/** Components keep such a field for their form's sake, and no person can use it. */
const isStandIn = (element, style) =>
  element.localName === 'input' &&
  element.tabIndex < 0 &&
  roleOf(element) === 'textbox' &&
  (style.opacity === '0' || element.getBoundingClientRect().width <= 1 || element.hidden);

function areasOf(image) {
  const name = CSS.escape(image.useMap.slice(1));
  return name ? [...image.getRootNode().querySelectorAll(`map[name=${name}] area[href]`)] : [];
}

const areaNode = (area) => shape({ role: 'link', element: area, actionable: true, kids: [] }, area);

function optionNode(option) {
  const states = [];
  if (option.selected && option.closest('select').multiple) states.push('selected');
  if (option.disabled) states.push('disabled');
  return {
    role: 'option',
    name: tidy(option.label),
    element: option.closest('select'),
    states,
    kids: [],
  };
}

function prepareWalk() {
  const sheets = [...roots].flatMap((each) => [...each.styleSheets]).map(selectorsOf);
  hasForeignSheet = sheets.some(({ isForeign }) => isForeign);
  decorated = new Set(sheets.flatMap(({ decorating }) => decorating).flatMap(selectIfValid));
  noteRestyled(sheets);
  const selectors = [HANDLER_ATTRIBUTES, '[draggable=true], [tabindex="0"]', ...delegateSelectors];
  scripted = new Set(selectors.flatMap(selectIfValid));
  fillers.clear();
  touched = new Set();
  for (let element of changed) {
    for (
      ;
      element && !touched.has(element);
      element = element.parentElement ?? element.parentNode?.host
    ) {
      touched.add(element);
    }
  }
}

function walkPart(root, fresh = true) {
  const pieces = [];
  const outer = { fresh, visible: true, cursor: 'auto', items: false };
  knownLooks = new Map();
  try {
    if (root) visit(root, pieces, { ...outer, look: lookAround(root) });
  } finally {
    knownLooks = null;
  }
  return toNodes(pieces, root);
}

function walk(root, fresh) {
  prepareWalk();
  return walkPart(root, fresh);
}
