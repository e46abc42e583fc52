// Lists to choose from: the browser's own, and those that a page draws itself.

const OPTIONS =
  '[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]';
const BOXES = '[role=combobox], [role=listbox]';
/** How far a drawn list's parts lie from the one that has its role. */
const WIDGET_REACH = 4;
const MOST_LIST_SCROLLS = 200;

/** Libraries put a `select` out of sight and out of the tab order, and draw a twin beside it. */
function twinOf(select) {
  if (select?.localName !== 'select') return null;
  const isAside = select.getAttribute('tabindex') < 0 || select.ariaHidden === 'true';
  if (!isAside || (select.offsetWidth > 1 && isShown(select))) return null;
  const next = select.nextElementSibling;
  const beside = next?.matches(BOXES) ? next : next?.querySelector(BOXES);
  return select.parentElement?.closest(BOXES) ?? beside ?? null;
}

function nativeOf(twin) {
  if (!twin.matches(BOXES)) return null;
  const near = [twin.querySelector('select')];
  for (let at = twin; at && near.length <= WIDGET_REACH; at = at.parentElement)
    near.push(at.previousElementSibling);
  return near.find((select) => twinOf(select) === twin) ?? null;
}

/** The input, out of sight after a box of tags, where the tags that are typed in `field` are kept. */
function storeOf(field) {
  const [box, store] = [field.parentElement, field.parentElement?.nextElementSibling];
  const isStore =
    store?.localName === 'input' &&
    store.type === 'text' &&
    /(^|[^a-z])tag/i.test(box.getAttribute('class')) &&
    roleOf(field) === 'textbox' &&
    field.ariaMultiLine !== 'true' &&
    store.getBoundingClientRect().width <= 1;
  return isStore ? store : null;
}

/** What a person uses in the place of this field, which is mostly itself. */
function drawnFor(field) {
  const before = field?.localName === 'input' ? field.previousElementSibling : null;
  return twinOf(field) ?? [...(before?.children ?? [])].find(storeOf) ?? field;
}

function optionLabel(option) {
  if (option.localName === 'option') return tidy(option.label);
  // A style sheet may add a hint such as "Press to select".
  const hint = isDecorated(option) ? generatedText(option, '::after') : '';
  return givenName(option) || tidy(textOf(option).replace(hint, ''));
}

/** The drawn list that a field for searching it is a part of. */
function twinAround(field) {
  const around = field.parentElement?.closest(BOXES);
  return around && nativeOf(around) ? around : null;
}

const isOffer = (label) => /^(add|create|new|press enter)\b/i.test(label);

/** By its text, its value, or in any case. With `loosely`, also by a part that marks set off. */
function matchOption(options, wanted, loosely = true) {
  const lower = tidy(wanted).toLowerCase();
  // An option is found without the signs for struck and raised text too.
  const forms = (label) => [label, label.replace(/[_^]\(([^)]*)\)|~~|[_^]/g, '$1')];
  const parts = (label) => label.split(/[,:] | [-–—·|/] | \(|\)/).map((part) => part.trim());
  const tests = [
    (label) => label === tidy(wanted),
    (_, option) => option.localName === 'option' && option.value === wanted,
    (label) => forms(label.toLowerCase()).includes(lower),
    (label) => loosely && lower && parts(label.toLowerCase()).includes(lower),
    (label) => loosely && !isOffer(label) && label.toLowerCase().startsWith(`${lower} `),
  ];
  const labels = options.map(optionLabel);
  for (const fits of tests) {
    const found = options.filter((option, at) => fits(labels[at], option));
    // A native list may have its usual choices at the top as well.
    const meanings = new Set(found.map((it) => (it.localName === 'option' ? it.value : it)));
    if (meanings.size === 1) return found[0];
    if (found.length) {
      const named = (option) =>
        `"${optionLabel(option)}" ` +
        (option.localName === 'option' ? `(value "${option.value}")` : `[e${refOf(option)}]`);
      const some = found.slice(0, 8).map(named).join(', ');
      throw new Refusal('invalid_input', `${found.length} options fit "${wanted}": ${some}.`);
    }
  }
  return null;
}

function noSuchOption(wanted, labels) {
  const some =
    labels
      .slice(0, 40)
      .map((label) => `"${label}"`)
      .join(', ') + (labels.length > 40 ? ', …' : '');
  return new Refusal(
    'not_found',
    `There is no option "${wanted}". ${some ? `There are: ${some}.` : 'No options are showing.'}`,
  );
}

function requireOption(options, wanted) {
  const option = matchOption(options, wanted);
  if (option) return option;
  throw noSuchOption(wanted, options.map(optionLabel));
}

function choose({ ref, values }) {
  const select = elementOf(ref);
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  if (!select.multiple && values.length !== 1) {
    throw new Refusal(
      'invalid_input',
      `Nothing was done: ${labelOf(select)} takes exactly one value.`,
    );
  }
  const chosen = values.map((wanted) => requireOption(options, wanted));
  select.focus({ preventScroll: true });
  if (select.multiple)
    for (const option of select.options) option.selected = chosen.includes(option);
  else select.selectedIndex = chosen[0].index;
  announce(select);
}

const radiosIn = (group) => descendants(group).filter((it) => roleOf(it) === 'radio');

function findRadio({ ref, wanted }) {
  const radios = radiosIn(elementOf(ref));
  const named = (radio) => shown.nodes.find(({ element }) => element === radio)?.name === wanted;
  const byLine = radios.filter(named);
  return refOf(byLine.length === 1 ? byLine[0] : requireOption(radios, wanted));
}

const isReadOnly = (field) =>
  Boolean(field.readOnly) || (field.inputMode === 'none' && suggests(field));

const isTypable = (element) =>
  (/^(input|textarea)$/.test(element.localName) || Boolean(storeOf(element))) &&
  /^(textbox|searchbox|combobox)$/.test(roleOf(element)) &&
  !isReadOnly(element) &&
  element.ariaHidden !== 'true' &&
  isShown(element);

/** The largest box around it that holds no other field and no label. */
function widgetOf(owner) {
  const isOther = (part) =>
    !holds(owner, part) &&
    !part.closest('[role=listbox]') &&
    (part.matches('label, legend, [role=combobox], [type=submit]') ||
      (isNativeField(part) && isShown(part) && part.offsetWidth > 1 && part.tabIndex >= 0));
  let widget = owner;
  for (let step = 0; step < WIDGET_REACH; step++) {
    const around = parentOf(widget);
    if (!around || around.matches('body, form, td, tr') || descendants(around).some(isOther)) break;
    widget = around;
  }
  return widget;
}

function listOf(owner) {
  const ids = owner.getAttribute('aria-controls') ?? owner.getAttribute('aria-owns');
  const list = ids && owner.getRootNode().getElementById(ids.split(' ')[0]);
  return list || (roleOf(owner) === 'listbox' ? owner : null);
}

/** What is chosen, each with the button that takes it away. */
function chipsOf(widget) {
  const removes = (part) =>
    isShown(part) &&
    /remove|delete|dismiss|cancel|close/i.test(
      ['class', 'aria-label', 'title', 'part'].map((name) => part.getAttribute(name)).join(' '),
    );
  const wording = (part) => tidy(textOf(part).replace(/[×✕✖]/g, ''));
  const chips = new Map();
  // A tag that was refused may show for a moment.
  const isRefused = (part) => part.closest('[aria-invalid=true]')?.querySelector(FIELDS) === null;
  const isTags = [...widget.querySelectorAll(FIELDS)].some(storeOf);
  const parts = descendants(widget).filter((part) => !isTags || !isRefused(part));
  const buttons = parts.filter(removes);
  // Some mark the whole widget as one with such buttons.
  for (const button of buttons.filter((it) => wording(it).length < 2 || roleOf(it) === 'button')) {
    let chip = parentOf(button);
    while (chip !== widget && wording(chip) === wording(button)) chip = parentOf(chip);
    const label = wording(chip).replace(wording(button), '').trim();
    if (chip !== widget && !chips.has(label)) chips.set(label, button);
  }
  const isChip = (part) => /(^|[\s_-])(chip|tag|selection)(\s|$)/.test(part.getAttribute('class'));
  const plain = parts.filter((it) => isChip(it) && !it.querySelector(FIELDS) && isShown(it));
  for (const chip of plain.filter(
    (it) => !buttons.some((button) => holds(it, button) && wording(button).length > 1),
  )) {
    const label = wording(chip).replace(/,$/, '');
    if (label && !/^\+\s*\d/.test(label) && !chips.has(label)) chips.set(label, null);
  }
  return chips;
}

/** The controls that were there before a list opened. One without roles is told by what is new. */
let beforeOpening = new Set();

function readChoice({ ref, first }) {
  const owner = twinAround(elementOf(ref)) ?? elementOf(ref);
  if (first) beforeOpening = new Set(shown.nodes.map(({ element }) => element));
  const [native, list, widget] = [nativeOf(owner), listOf(owner), widgetOf(owner)];
  const chips = chipsOf(widget);
  const marked = (list ? descendants(list) : []).filter(
    (it) => it.matches(OPTIONS) && it.ariaSelected === 'true',
  );
  const multiple = native
    ? native.multiple
    : list?.ariaMultiSelectable === 'true' ||
      marked.length > 1 ||
      Boolean(storeOf(owner)) ||
      [...chips.values()].some(Boolean) ||
      Boolean(owner.closest('[class*=--multiple], [class*=-multi]'));
  // In a list with one choice, that mark may only say where the keyboard is.
  const chosen = native
    ? [...native.selectedOptions].map(optionLabel)
    : multiple
      ? [...new Set([...chips.keys(), ...marked.map(optionLabel)])]
      : [];
  const active = focused();
  const search =
    [owner, ...descendants(widget)].find(isTypable) ??
    (!first && active && isTypable(active) && !beforeOpening.has(active) ? active : null);
  const lists = descendants(widget).filter((it) => it !== owner && roleOf(it) === 'listbox');
  const text = lists.reduce((all, own) => all.replace(tidy(textOf(own)), ''), tidy(textOf(widget)));
  const selected = roleOf(owner) === 'listbox' ? owner.querySelector('[aria-selected=true]') : null;
  return {
    multiple,
    chosen,
    removers: Object.fromEntries(
      [...chips].flatMap(([label, button]) => (button ? [[label, refOf(button)]] : [])),
    ),
    shows: (selected ? optionLabel(selected) : `${owner.value ?? ''} ${text}`).toWellFormed(),
    always_open: roleOf(owner) === 'listbox',
    open:
      roleOf(owner) === 'listbox' ||
      owner.ariaExpanded === 'true' ||
      Boolean(list?.offsetHeight && isShown(list)),
    search: search && refOf(search),
    has_typed: Boolean(search && (search.value ?? search.textContent).trim()),
    takes_tags: Boolean(storeOf(owner)),
    handle: refOf(getComputedStyle(owner).opacity === '0' ? parentOf(owner) : owner),
  };
}

function optionsOf(owner) {
  const usable = (option) => isShown(option) && !isDisabled(option);
  const list = listOf(owner);
  const own = list ? descendants(list).filter((it) => it.matches(OPTIONS) && usable(it)) : [];
  if (own.length) return own;
  const marked = matchesOf(OPTIONS).filter((it) => usable(it) && !beforeOpening.has(it));
  if (marked.length || list?.querySelector(OPTIONS) || storeOf(owner)) return marked;
  const { nodes } = flatten(walk(document.documentElement, true));
  const isNew = ({ actionable, element, role, name }) =>
    actionable && name && !FIELD_ROLES.has(role) && !beforeOpening.has(element);
  const unmarked = nodes.filter(isNew).map(({ element }) => element);
  if (unmarked.length || beforeOpening.size === 0) return unmarked;
  // The list was open already.
  return list ? [] : matchesOf(OPTIONS).filter(usable);
}

/** The option of a drawn list, or else the labels that it has. A long one is scrolled through. */
async function findOption({ ref, wanted, loosely, scrolls }) {
  const owner = elementOf(ref);
  let options = optionsOf(owner);
  const labels = new Set(options.map(optionLabel));
  let option = matchOption(options, wanted, false);
  const scroller = scrolls && !option && options.length && scrollerFor(options[0], false);
  if (scroller && scroller !== document.scrollingElement && !holds(parentOf(scroller), owner)) {
    let steps = 0;
    await sweep(scroller, 'top', () => {
      options = optionsOf(owner);
      for (const each of options) labels.add(optionLabel(each));
      option = matchOption(options, wanted, false);
      return option || ++steps === MOST_LIST_SCROLLS;
    });
  }
  if (loosely && labels.size <= options.length) option ??= matchOption(options, wanted);
  if (option) return { found: { ref: refOf(option), label: optionLabel(option).toWellFormed() } };
  const why = noSuchOption(wanted, [...labels]).message.toWellFormed();
  return { missing: { why, is_empty: labels.size === 0 } };
}

/** Whether Enter in a list's search field would choose one of its options, and not add a tag. */
function hasHighlight({ ref }) {
  const active = focused()?.getAttribute('aria-activedescendant');
  const isLit = (option) =>
    (active && option.id === active) ||
    /highlight|hover|(^|[\s_-])(active|focus(ed)?)(\s|$)/.test(option.getAttribute('class'));
  return optionsOf(elementOf(ref)).some((it) => isLit(it) && !isOffer(optionLabel(it)));
}

/** As a click beside it would. Escape could close the dialog that it is in. */
function leaveField({ ref }) {
  const field = elementOf(ref);
  focused()?.blur();
  let outside = field;
  while (parentOf(outside) && !outside.matches('form, dialog, [role=dialog], body'))
    outside = parentOf(outside);
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup'])
    outside.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}
