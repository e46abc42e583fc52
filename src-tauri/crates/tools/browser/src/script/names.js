// Roles, names and states, after ARIA.

const words = (text) => new Set(text.split(' '));
const tidy = (text) =>
  notated(text ?? '')
    .replace(/[\s\u200b\ufeff]+/g, ' ')
    .trim();
const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const FIELD_ROLES = words(
  'textbox searchbox combobox listbox spinbutton slider checkbox radio switch',
);
const CHECK_ROLES = words('checkbox radio switch menuitemcheckbox menuitemradio');
const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...CHECK_ROLES,
  ...words('button link menuitem option tab treeitem scrollbar'),
]);
const NAMED_BY_CONTENT = new Set([
  ...CHECK_ROLES,
  ...words('button link menuitem option tab treeitem heading cell gridcell columnheader rowheader'),
  ...words('tooltip alert status generic listitem'),
]);
const ROLES = new Set([
  ...CONTROL_ROLES,
  ...NAMED_BY_CONTENT,
  ...words('alertdialog application article banner complementary contentinfo dialog figure form'),
  ...words(
    'grid group img list log main menu menubar meter navigation progressbar radiogroup region',
  ),
  ...words('row search table tablist tabpanel toolbar tree treegrid'),
]);

const pairs = (text) => new Map(text.split(' ').map((pair) => pair.split(':')));
const TAG_ROLES = pairs(
  'button:button summary:button textarea:textbox img:img nav:navigation main:main aside:complementary ' +
    'dialog:dialog form:form fieldset:group table:table tr:row td:cell th:columnheader li:listitem ' +
    'article:article search:search progress:progressbar meter:meter output:status canvas:canvas ' +
    'iframe:iframe frame:iframe video:video audio:audio ' +
    'h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading',
);
const INPUT_ROLES = pairs(
  'button:button submit:button reset:button image:button file:button checkbox:checkbox radio:radio ' +
    'range:slider number:spinbutton search:searchbox',
);
/** Inputs that take a value in a fixed form rather than keys. */
const VALUE_FORMS = new Map([
  ['date', '2031-12-24'],
  ['time', '18:30'],
  ['datetime-local', '2031-12-24T18:30'],
  ['month', '2031-12'],
  ['week', '2031-W52'],
  ['color', '#3366cc'],
  ['range', '50'],
]);

const isEditor = (element) =>
  element.isContentEditable && !element.parentElement?.isContentEditable;
const isNativeField = ({ localName }) =>
  localName === 'input' || localName === 'textarea' || localName === 'select';

function roleOf(element, tag = element.localName) {
  const given = element.getAttribute('role');
  const explicit = given && given.split(' ').find((role) => ROLES.has(role));
  // Some grids call the cell in their corner a row.
  const isMistaken = tag === 'th' ? explicit === 'row' : TAG_ROLES.get(tag) === 'iframe';
  if (explicit && !isMistaken) return explicit;
  if (tag === 'table' && given === 'presentation' && element.closest('[aria-rowcount]')) return '';
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') ? 'link' : '';
  if (tag === 'input')
    return INPUT_ROLES.get(element.type) ?? (element.list ? 'combobox' : 'textbox');
  if (tag === 'select') return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if ((tag === 'body' || element.hasAttribute('contenteditable')) && isEditor(element))
    return 'textbox';
  return TAG_ROLES.get(tag) ?? '';
}

const NO_TEXT = words('script style select textarea template noscript');

function textOf(node, outer = lookAround(node), before = '') {
  if (node.nodeType === 3) return signed(shownText(node, outer, before), outer);
  if (node.nodeType !== 1 || NO_TEXT.has(node.localName) || isDrawnEquation(node)) return '';
  if (node.localName === 'img') return node.alt;
  if (node.localName === 'math') return notated(equation(node));
  const style = getComputedStyle(node);
  const look = lookOf(node, style, outer);
  let text = '';
  for (const child of childrenOf(node)) {
    const { display, visibility } =
      child.nodeType === 1 ? getComputedStyle(child) : { display: 'inline' };
    // A label that is hidden as a whole still names its field.
    if (visibility === 'hidden' && style.visibility === 'visible') text += ' ';
    else if (display === 'inline' && child.localName !== 'br')
      text += textOf(child, look, text || before);
    else if (display !== 'none') text += ` ${textOf(child, look)} `;
  }
  if (!isDecorated(node)) return text;
  return generatedText(node, '::before') + text + generatedText(node, '::after');
}

function childrenOf(element) {
  const slotted = element.localName === 'slot' ? element.assignedNodes() : [];
  return slotted.length ? slotted : (shadowOf(element) ?? element).childNodes;
}

/** All that it holds as that is drawn, through shadow roots and slots. */
function descendants(element, found = []) {
  for (const child of childrenOf(element)) {
    if (child.nodeType !== 1) continue;
    found.push(child);
    descendants(child, found);
  }
  return found;
}

/** The name that the author gave, as opposed to the element's content. */
function givenName(element, tag = element.localName) {
  const native = element.hasAttribute('role') && (nativeOf(element) ?? storeOf(element));
  if (native && givenName(native)) return givenName(native);
  const ids = element.getAttribute('aria-labelledby');
  const labels = ids?.split(/\s+/).map((id) => element.getRootNode().getElementById?.(id));
  const aria =
    (labels &&
      tidy(labels.map((label) => (label ? label.ariaLabel || textOf(label) : '')).join(' '))) ||
    tidy(element.getAttribute('aria-label'));
  if (aria) return aria;
  if (tag === 'img' || tag === 'area') return tidy(element.alt);
  if (tag === 'input' && /^(button|submit|reset|image)$/.test(element.type)) {
    return (
      tidy(element.alt || element.value) || { submit: 'Submit', reset: 'Reset' }[element.type] || ''
    );
  }
  if (isNativeField(element) || tag === 'progress' || tag === 'meter') {
    return tidy([...(element.labels ?? [])].map((label) => textOf(label)).join(' '));
  }
  const isOwnField = element.id && /^(textbox|combobox)$/.test(element.getAttribute('role'));
  const label =
    isOwnField && element.getRootNode().querySelector?.(`label[for="${CSS.escape(element.id)}"]`);
  if (label) return tidy(textOf(label));
  const caption = { fieldset: 'legend', table: 'caption', svg: 'title' }[tag];
  const child = caption && [...element.children].find(({ localName }) => localName === caption);
  return child ? tidy(textOf(child)) : '';
}

/** What a nameless icon's markup gives away: "trash" from `class="fa fa-trash"`. */
function hintOf(element) {
  const picture = element.matches('img, use') ? element : element.querySelector('img, use');
  const source = picture?.getAttribute('src') ?? picture?.getAttribute('href') ?? '';
  const inner = element.querySelector('[class]');
  const clues = [
    element.getAttribute('name'),
    element.id,
    source.startsWith('data:') ? '' : source.replace(/\?.*/, '').split(/[/#]/).pop(),
    element.getAttribute('class'),
    inner?.getAttribute('class'),
    element.getAttribute('fill'),
    element.style?.backgroundColor,
  ];
  return clip([...new Set(tidy(clues.join(' ')).split(' '))].join(' '), 60);
}

// A "show password" button makes it a text field, but no less a secret.
const passwords = new WeakSet();

function isPassword(element) {
  if (element.type === 'password' || /-password$/.test(element.autocomplete ?? ''))
    passwords.add(element);
  return passwords.has(element);
}

function shownValue(element, role) {
  const tag = element.localName;
  const native = (role === 'combobox' || role === 'listbox') && nativeOf(element);
  if (native) return shownValue(native, role);
  if (tag === 'select')
    return [...element.selectedOptions].map(({ label }) => tidy(label)).join(', ');
  if (tag === 'input' && element.type === 'file')
    return [...element.files].map(({ name }) => name).join(', ');
  if (isNativeField(element)) {
    return isPassword(element) || role === 'button' || CHECK_ROLES.has(role) ? '' : element.value;
  }
  if (tag === 'progress' || tag === 'meter') return String(element.value);
  if (element.isContentEditable && FIELD_ROLES.has(role)) return formatted(element);
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
}

const isDisabled = (element) =>
  element.matches(':disabled') || element.closest('[aria-disabled=true]') !== null;

function statesOf(element, role, actionable) {
  const tag = element.localName;
  const aria = (name) => element.getAttribute(`aria-${name}`);
  const states = [];
  const add = (condition, state) => condition && states.push(state);
  if (role === 'heading') states.push(`level=${aria('level') ?? (/^h\d$/.test(tag) ? tag[1] : 2)}`);
  add(role === 'row' && !actionable && aria('selected') === 'true', 'selected');
  add(/^(a|de)scending$/.test(aria('sort')), aria('sort'));
  if (!actionable) return states;
  if (role === 'textbox' && (element.isContentEditable || tag === 'textarea')) {
    const selected = tidy(selectedIn(element));
    add(selected, `selection=${clip(selected, 80)}`);
  }
  add(role === 'combobox' && nativeOf(element)?.multiple, 'multiple');
  if (CHECK_ROLES.has(role)) {
    const mixed = element.indeterminate || aria('checked') === 'mixed';
    add(mixed || isChecked(element), mixed ? 'mixed' : 'checked');
  }
  const expanded = tag === 'summary' ? String(element.parentElement?.open) : aria('expanded');
  add(expanded === 'true', 'expanded');
  add(expanded === 'false', 'collapsed');
  add(aria('selected') === 'true', 'selected');
  add(aria('pressed') === 'true', 'pressed');
  add(aria('current') && aria('current') !== 'false', 'current');
  add(role !== 'link' ? isDisabled(element) : aria('disabled') === 'true', 'disabled');
  add(element.getAttribute('draggable') === 'true', 'draggable');
  if (role === 'canvas') {
    const { width, height } = element.getBoundingClientRect();
    states.push(`size=${Math.round(width)}x${Math.round(height)}`);
  }
  if (role === 'slider') {
    states.push(
      `range=${aria('valuemin') ?? (element.min || 0)}..${aria('valuemax') ?? (element.max || 100)}`,
    );
  }
  if (!isNativeField(element)) return states;
  if (isPassword(element)) states.push('password', ...(element.value ? ['filled'] : []));
  add(
    element.type === 'file' || (role !== 'slider' && VALUE_FORMS.has(element.type)),
    `type=${element.type}`,
  );
  add(element.multiple, 'multiple');
  add(element.required || aria('required') === 'true', 'required');
  add(element.readOnly, 'readonly');
  add(aria('invalid') === 'true' || element.matches(':user-invalid'), 'invalid');
  return states;
}
