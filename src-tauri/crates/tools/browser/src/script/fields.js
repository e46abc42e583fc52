// Form fields: what kind one is, and the parts of filling it in that input events cannot do.

const FIELDS =
  'input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])';

/** The field that a label or a wrapper stands for. */
function fieldOf(element) {
  const labelled =
    element.control ??
    (element.localName === 'label' && element.getRootNode().getElementById(element.htmlFor));
  if (labelled) return fieldOf(labelled);
  if (isNativeField(element)) return drawnFor(element);
  if (element.isContentEditable || nativeOf(element) || element === document.body) return element;
  if (roleOf(element) === 'radiogroup') return element;
  const inner = (shadowOf(element) ?? element).querySelectorAll(FIELDS);
  if (inner.length === 1) return fieldOf(inner[0]);
  // A component may keep a second field out of sight, for its form.
  const boxes = shadowOf(element)?.querySelectorAll('[role=combobox], [role=radiogroup]') ?? [];
  return boxes.length === 1 ? boxes[0] : element;
}

/** Components that set the attribute keep it right, whatever their input holds. */
const isChecked = (field) =>
  field.ariaChecked ? field.ariaChecked === 'true' : Boolean(field.checked);
const numberIn = (field, name) => parseFloat(field.getAttribute(`aria-value${name}`));

function kindOfField(field, role) {
  if (field.localName === 'select') return 'select';
  if (CHECK_ROLES.has(role)) return 'check';
  if (field.type === 'file') return 'file';
  if (field.localName === 'input' && VALUE_FORMS.has(field.type)) return 'value';
  if ((isNativeField(field) && role !== 'button') || field.isContentEditable) return 'text';
  if (Number.isFinite(numberIn(field, 'now'))) return 'slider';
  if (role === 'combobox' || role === 'listbox' || field.ariaHasPopup === 'listbox')
    return 'choice';
  if (role === 'gridcell') return 'cell';
  if (!role.endsWith('group')) return 'other';
  return radiosIn(field).length ? 'radios' : datePartsOf(field) ? 'parts' : 'other';
}

/** Typing in it brings up options. Those of a search box would run the search. */
const suggests = (field) =>
  (field.getAttribute('role') === 'combobox' ||
    /list|both/.test(field.ariaAutoComplete) ||
    /autocomplete-input|typeahead/.test(field.className)) &&
  !field.closest('search, [role=search]') &&
  !/^(q|query|search)$/.test(field.name);

function readField({ ref }) {
  const field = fieldOf(elementOf(ref));
  const role = roleOf(field);
  const kind = kindOfField(field, role);
  const editor = Boolean(field.isContentEditable);
  let value;
  if (kind === 'check') value = isChecked(field);
  else if (kind === 'slider') value = numberIn(field, 'now');
  else if (kind === 'cell' || kind === 'parts') value = tidy(textOf(field));
  else if (kind === 'text') value = editor ? field.innerText : field.value;
  else value = shownValue(field, role);
  return {
    ref: refOf(field),
    kind,
    value: String(value).toWellFormed(),
    selected: kind === 'text' ? selectedIn(field).toWellFormed() : '',
    multiline: field.localName === 'textarea' || editor,
    editor,
    is_whole_editor: editor && isEditor(field),
    has_marks: editor && field.querySelector('b, strong, a[href]') !== null,
    readonly: isReadOnly(field),
    most: field.maxLength > 0 ? field.maxLength : null,
    suggests: suggests(field),
    is_list: Boolean(nativeOf(field) ?? twinAround(field)),
    takes_tags: Boolean(storeOf(field)),
    is_number: role === 'spinbutton' || /decimal|numeric/.test(field.inputMode),
    placeholder: field.placeholder?.toWellFormed() ?? '',
  };
}

/** What typing into it must know, which comes with its place and so saves a round trip. */
function textFieldAt(element) {
  if (!/^(input|textarea)$/.test(element.localName) || isPassword(element)) return null;
  const field = readField({ ref: refOf(element) });
  return field.kind === 'text' ? field : null;
}

/**
 * Gives it the focus. With `select` it selects what it holds, and with `caret` it goes to the end
 * unless the caret is in it. Returns null if it does not take the focus, or else whether it had it.
 */
function focusField({ ref, select, caret }) {
  const field = elementOf(ref);
  const selection = selectionAt(field);
  let had = focused() === field || (field.isContentEditable && holds(field, selection.anchorNode));
  // An app that opens a file puts the caret at its start, where nobody has asked for it.
  if (had && caret && !holds(field, earlierTarget) && isAtStart(field)) had = false;
  field.focus({ preventScroll: true });
  const active = focused();
  if (active !== field && !(field.isContentEditable && holds(active, field))) return null;
  if (!select && (had || !caret)) return had;
  if (!isNativeField(field)) {
    selection.selectAllChildren(field);
    if (!select) selection.collapseToEnd();
  } else {
    field.select();
    if (!select && field.selectionStart !== null) field.selectionStart = field.selectionEnd;
  }
  return had;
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

function takesFiles({ ref, count }) {
  const input = elementOf(ref);
  if (input.disabled) throw new Refusal('failed', 'Nothing was done: the file field is disabled.');
  if (count > 1 && !input.multiple)
    throw new Refusal('invalid_input', 'Nothing was done: the field takes one file.');
}
