// The outline as lines, sent as a difference from the last one, and other ways to read the page.

/** Up to this size, reading everything again is as quick as working out what to read. */
const SMALL_PAGE = 600;
/** How much around a target is read again for what `:hover`, `:focus` and `:checked` may show. */
const NEIGHBOURHOOD = 300;

const documentId = Math.random().toString(36).slice(2);
let version = 0;
let shown = { nodes: [], depths: [] };
let lastTarget = null;
let earlierTarget = null;
const fieldValues = new WeakMap();

function flatten(tree, flat = { nodes: [], depths: [] }, depth = 0) {
  for (const node of tree) {
    if (node.actionable) node.ref ??= refOf(node.element);
    flat.nodes.push(node);
    flat.depths.push(depth);
    flatten(node.kids, flat, depth + 1);
  }
  return flat;
}

const rowOf = (node) => [
  node.role,
  node.name.toWellFormed(),
  node.ref ?? null,
  node.value?.toWellFormed() || null,
  node.states?.map((state) => state.toWellFormed()) ?? [],
];
const keyOf = (node) => (node.key ??= JSON.stringify(rowOf(node)));
const linesOf = ({ nodes, depths }, from = 0, to = nodes.length) =>
  nodes.slice(from, to).map((node, at) => [depths[from + at], ...rowOf(node)]);

function noteTarget(target) {
  for (let around of [lastTarget, target]) {
    if (!around?.isConnected) continue;
    while (parentOf(around)?.getElementsByTagName('*').length <= NEIGHBOURHOOD)
      around = parentOf(around);
    changed.add(around);
  }
  earlierTarget = lastTarget;
  lastTarget = target;
}

/** A field's value changes without a mutation. */
function noteFieldChanges() {
  for (const field of selectAll('input, textarea, select')) {
    const chosen = field.multiple && [...(field.selectedOptions ?? [])].map(({ index }) => index);
    const value = `${field.checked} ${chosen} ${field.value}`;
    if (fieldValues.get(field) !== value)
      for (const each of [field, ...(field.labels ?? [])]) changed.add(each);
    fieldValues.set(field, value);
  }
}

function catchUp() {
  delegateSelectors.push(...ask('reveal'));
  noteMutations(observer.takeRecords());
}

/** `have` names the outline that the caller holds. Without `fresh`, only what changed is read. */
function readOutline({ have, fresh }) {
  catchUp();
  const whole = fresh || version === 0 || document.getElementsByTagName('*').length <= SMALL_PAGE;
  if (!whole) noteFieldChanges();
  const rootCount = roots.size;
  let tree = walk(document.documentElement, whole);
  // Selectors have not been tried in the roots that this walk found.
  if (roots.size > rootCount) tree = walk(document.documentElement, true);
  changed.clear();

  const now = flatten(tree);
  const before = have === `${documentId}.${version}` ? shown : { nodes: [], depths: [] };
  const same = (old, at) =>
    before.depths[old] === now.depths[at] &&
    (before.nodes[old] === now.nodes[at] || keyOf(before.nodes[old]) === keyOf(now.nodes[at]));
  const [had, has] = [before.nodes.length, now.nodes.length];
  let [head, tail] = [0, 0];
  while (head < had && head < has && same(head, head)) head++;
  while (head + tail < had && head + tail < has && same(had - 1 - tail, has - 1 - tail)) tail++;
  shown = now;
  const about = {
    document: documentId,
    version: `${documentId}.${++version}`,
    url: location.href,
    broken: /^(chrome-error:|about:(net|cert)error)/.test(document.documentURI),
    status: performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0,
    is_whole: whole,
    title: tidy(document.title).toWellFormed(),
  };
  return { about, head, tail, lines: linesOf(now, head, has - tail) };
}

/** The whole names of the controls that show `name` on its own, beside a date, a count or a shortcut. */
function namesWithPart({ name }) {
  const wanted = tidy(name).toLowerCase();
  const pieces = (node) => [
    ...(node.folded ?? []).map(allText),
    node.name.replace(/ \((\d+|.*\+.*)\)$/, ''),
  ];
  const has = (node) => node.ref && pieces(node).some((part) => part.toLowerCase() === wanted);
  return [...new Set(shown.nodes.filter(has).map((node) => node.name.toWellFormed()))];
}

function isInView(element) {
  const { top, bottom, left, right } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight && right > 0 && left < innerWidth;
}

/** The line where reading should start: an open dialog, or else the longest stretch in view. */
function firstInView() {
  const { nodes } = shown;
  const dialog = nodes.findLastIndex(
    ({ role, element }) => role.endsWith('dialog') && isInView(element),
  );
  if (dialog >= 0) return dialog;
  if (lastTarget === null && scrollY === 0) return 0;
  let [best, bestLength, start] = [0, 0, 0];
  nodes.forEach(({ element }, at) => {
    if (!isInView(element)) start = at + 1;
    else if (at + 1 - start > bestLength) [best, bestLength] = [start, at + 1 - start];
  });
  return best;
}

/** The outline of one element, which need not have a line in the page's. */
function readPart(element) {
  const tree = walk(element, true);
  const own = tree.length === 1 && tree[0].actionable && tree[0].element === element;
  const wrapper = {
    role: roleOf(element) || 'generic',
    name: '',
    element,
    actionable: true,
    kids: tree,
  };
  if (!isShown(element)) wrapper.states = ['hidden'];
  return linesOf(flatten(own ? tree : [wrapper]));
}

function matchesOf(selector) {
  catchUp();
  try {
    return selectAll(selector);
  } catch {
    throw new Refusal(
      'invalid_input',
      `\`${selector}\` is not a CSS selector. Mend it, or use a ref.`,
    );
  }
}

function readHtml({ ref }) {
  const element = ref ? elementOf(ref) : document.documentElement;
  const shadowRoots = [...roots].filter((root) => root !== document);
  const shell = element.cloneNode(false).outerHTML;
  const close = `</${element.localName}>`;
  let html = shell.endsWith(close)
    ? shell.slice(0, -close.length) + element.getHTML({ shadowRoots }) + close
    : shell;
  // Some frameworks mirror what was typed into the attribute.
  for (const input of selectAll('input[value]').filter(isPassword)) {
    const hidden = input.cloneNode();
    hidden.setAttribute('value', '');
    html = html.replaceAll(input.outerHTML, () => hidden.outerHTML);
  }
  return html.toWellFormed();
}

let marks = null;

function drawMarks({ on }) {
  marks?.remove();
  marks = null;
  if (!on) return;
  marks = document.createElement('div');
  const layer = marks.attachShadow({ mode: 'closed' });
  marks.style.cssText =
    'all:initial;position:absolute;left:0;top:0;pointer-events:none;z-index:2147483647';
  for (const { ref, element } of shown.nodes) {
    if (!ref || (isInView(element) && !findPoint(element))) continue;
    const { left, top, width, height } = element.getBoundingClientRect();
    const colour = `hsl(${(ref * 67) % 360} 90% 32%)`;
    const [box, tag] = [document.createElement('div'), document.createElement('div')];
    box.style.cssText = `position:absolute;left:${left + scrollX}px;top:${top + scrollY}px;width:${width}px;height:${height}px;outline:1px solid ${colour}`;
    tag.style.cssText = `position:absolute;right:0;top:${top < 12 ? 0 : -12}px;padding:0 2px;font:bold 11px/12px sans-serif;color:#fff;background:${colour}`;
    tag.textContent = `e${ref}`;
    box.append(tag);
    layer.append(box);
  }
  document.documentElement.append(marks);
  // The top layer is above modal dialogs too.
  marks.popover = 'manual';
  marks.showPopover();
}
