// What a page says when it does not accept a form.

const ERROR_TEXTS =
  '.errorlist, .errornote, .error, .errors, .invalid-feedback, .field-error, .error-message, ' +
  '[class*=item__error], .form-error, .field-validation-error, .validation-summary-errors, .alert-danger';

const invalidFields = () => selectAll('[aria-invalid=true]');
const errorTexts = () =>
  selectAll(ERROR_TEXTS).filter(
    (it) =>
      it.closest('form, [role=alert]') &&
      !it.querySelector(`${FIELDS}, ${ERROR_TEXTS}`) &&
      isShown(it) &&
      it.textContent.trim(),
  );

/** What is wrong before a press on this button, and so is no answer to it. */
function knownObjections(button) {
  const sends = /^(save|submit|send|create|continue|next|confirm|update|ok)\b/i;
  const form = sends.test(button.textContent.trim()) && button.closest('form');
  return [...invalidFields(), ...errorTexts()].filter((it) => !form || !holds(form, it));
}

const sendsForm = (element) =>
  Boolean(element.closest('button, input')?.form) &&
  /^(submit|image)$/.test(element.closest('button, input').type);

function objections(known) {
  const wording = (elements) =>
    elements.filter((it) => it && isShown(it)).map((it) => tidy(textOf(it)));
  const fields = invalidFields().filter((field) => !known.includes(field));
  const told = fields.flatMap((field) => {
    const drawn = twinOf(field) ?? field;
    if (!isShown(drawn)) return [];
    const ids = field.getAttribute('aria-errormessage') ?? field.getAttribute('aria-describedby');
    const about = (ids?.split(/\s+/) ?? []).map((id) => field.getRootNode().getElementById(id));
    const message = wording(about).join(' ').trim() || 'It is marked as invalid.';
    return `${labelOf(drawn)} [e${refOf(drawn)}]: ${clip(message, 200)}`;
  });
  const texts = wording(errorTexts().filter((it) => !known.includes(it)));
  const others = texts.filter((text) => text.length > 3 && !told.some((it) => it.includes(text)));
  return [...told, ...others.map((text) => clip(text, 200))]
    .slice(0, 8)
    .map((it) => it.toWellFormed());
}
