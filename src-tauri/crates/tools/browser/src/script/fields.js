// Form fields: what kind one is, and the parts of filling it in that input events cannot do.

const FIELDS =
  'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** The field that a label or a wrapper stands for. */
function fieldOf(element) {
  if (element.control) return element.control;
  if (isNativeField(element) || element.isContentEditable) return element;
  const inner = (shadowOf(element) ?? element).querySelectorAll(FIELDS);
  return inner.length === 1 && element !== document.body ? inner[0] : element;
}

const isChecked = (field) => field.checked ?? field.getAttribute('aria-checked') === 'true';
const numberIn = (field, name) => parseFloat(field.getAttribute(`aria-value${name}`));

function readField({ ref }) {
  const element = elementOf(ref);
  const field = fieldOf(element);
  const role = roleOf(field);
  let kind = 'other';
  if (field.localName === 'select') kind = 'select';
  else if (CHECK_ROLES.has(role)) kind = 'check';
  else if (field.type === 'file') kind = 'file';
  else if (field.localName === 'input' && VALUE_FORMS.has(field.type)) kind = 'value';
  else if ((isNativeField(field) && role !== 'button') || field.isContentEditable) kind = 'text';
  else if (Number.isFinite(numberIn(field, 'now'))) kind = 'slider';
  else if (role === 'combobox' || role === 'listbox') kind = 'choice';
  const value = { check: () => isChecked(field), slider: () => numberIn(field, 'now') }[kind];
  return {
    ref: refOf(field),
    kind,
    value: String(
      value ? value() : isPassword(field) ? field.value : shownValue(field, role),
    ).toWellFormed(),
    multiline: field.localName === 'textarea' || Boolean(field.isContentEditable),
    readonly: Boolean(field.readOnly),
    most: field.maxLength > 0 ? field.maxLength : null,
    open: role === 'listbox' || field.getAttribute('aria-expanded') === 'true',
  };
}

/** Gives it the focus, and with `select` selects what it holds. Says whether it took the focus. */
function focusField({ ref, select }) {
  const field = elementOf(ref);
  field.focus({ preventScroll: true });
  const active = focused();
  if (active !== field && !(field.isContentEditable && holds(active, field))) return false;
  if (select && isNativeField(field)) field.select();
  else if (select) getSelection().selectAllChildren(field);
  return true;
}

function announce(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Pickers for dates, colours and options are the browser's own windows, out of reach of input. */
function setValue({ ref, text }) {
  const field = elementOf(ref);
  const wanted = text.trim().replace(/^(\d{4}-\d\d-\d\d) (?=\d)/, '$1T');
  const trial = field.cloneNode();
  trial.value = wanted;
  const isRange = field.type === 'range';
  const fits = isRange
    ? wanted !== '' && Number(trial.value) === Number(wanted)
    : trial.value.toLowerCase() === wanted.toLowerCase();
  if (!fits) {
    const form = isRange
      ? `a number from ${field.min || 0} to ${field.max || 100} in steps of ${field.step || 1}`
      : `a value like ${VALUE_FORMS.get(field.type)}`;
    throw new Refusal('invalid_input', `Nothing was done: ${labelOf(field)} takes ${form}.`);
  }
  field.focus({ preventScroll: true });
  field.value = wanted;
  announce(field);
}

/** By its exact text, then its value, then in any case, then by a part that only one has. */
function matchOption(options, wanted, labelFor) {
  const lower = tidy(wanted).toLowerCase();
  // An option is found without the signs for struck and raised text too.
  const forms = (option) => {
    const label = labelFor(option).toLowerCase();
    return [label, label.replace(/[_^]\(([^)]*)\)|~~|[_^]/g, '$1')];
  };
  const partly = options.filter(
    (option) => lower && forms(option).some((form) => form.includes(lower)),
  );
  return (
    options.find((option) => labelFor(option) === tidy(wanted)) ??
    options.find((option) => option.value === wanted) ??
    options.find((option) => labelFor(option).toLowerCase() === lower) ??
    options.find((option) => forms(option).includes(lower)) ??
    (partly.length === 1 ? partly[0] : null)
  );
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

function choose({ ref, values }) {
  const select = elementOf(ref);
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  const labelFor = ({ label }) => tidy(label);
  if (!select.multiple && values.length !== 1) {
    throw new Refusal(
      'invalid_input',
      `Nothing was done: ${labelOf(select)} takes exactly one value.`,
    );
  }
  const chosen = values.map((wanted) => {
    const option = matchOption(options, wanted, labelFor);
    if (option) return option;
    throw noSuchOption(wanted, options.map(labelFor));
  });
  select.focus({ preventScroll: true });
  if (select.multiple)
    for (const option of select.options) option.selected = chosen.includes(option);
  else select.selectedIndex = chosen[0].index;
  announce(select);
}

/** The option of a list that the page draws itself. */
function findOption({ ref, wanted }) {
  const owner = elementOf(ref);
  const visible = matchesOf(
    '[role=option], [role=menuitem], [role=menuitemradio], [role=treeitem]',
  ).filter(isShown);
  const list = owner.getRootNode().getElementById(owner.getAttribute('aria-controls')) ?? owner;
  const own = visible.filter((option) => holds(list, option));
  const options = own.length ? own : visible;
  const labelFor = (option) => givenName(option) || tidy(textOf(option));
  const option = matchOption(options, wanted, labelFor);
  if (option) return refOf(option);
  throw noSuchOption(wanted, options.map(labelFor));
}

function takesFiles({ ref, count }) {
  const input = elementOf(ref);
  if (input.disabled) throw new Refusal('failed', 'Nothing was done: the file field is disabled.');
  if (count > 1 && !input.multiple)
    throw new Refusal('invalid_input', 'Nothing was done: the field takes one file.');
}
