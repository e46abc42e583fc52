// A password that the model may not see: typing it, and keeping it where it was typed.

let wasGivenPassword = false;

function passwordOrigin({ ref }) {
  const field = elementOf(ref);
  if (field.localName !== 'input' || !isPassword(field))
    throw new Refusal('invalid_input', `Nothing was typed: ${labelOf(field)} takes no password.`);
  return self.origin;
}

function typePassword({ ref, origin, text }) {
  const field = elementOf(ref);
  if (passwordOrigin({ ref }) !== origin || focused() !== field)
    throw new Refusal('failed', 'Nothing was typed: the page changed meanwhile.');
  if (field.maxLength >= 0 && text.length > field.maxLength)
    throw new Refusal(
      'failed',
      `Nothing was typed: the password is too long for ${labelOf(field)}.`,
    );
  wasGivenPassword = true;
  keepMasked(field);
  document.execCommand('insertText', false, text);
  if (field.value !== text) {
    field.value = '';
    throw new Refusal('failed', `${labelOf(field)} did not take the password as it is.`);
  }
}

/** In the clear it could be pictured or copied, and a selector could test an attribute's letters. */
function keepMasked(field) {
  const mask = () => {
    if (field.type !== 'password') field.type = 'password';
    if (field.value && field.getAttribute('value')) field.removeAttribute('value');
  };
  new MutationObserver(mask).observe(field, { attributeFilter: ['type', 'value'] });
  mask();
  // With one letter changed, it would no longer be recognised where a page repeats it.
  field.addEventListener('beforeinput', selectWhole);
}

const selectWhole = ({ currentTarget }) => currentTarget.select();

/** The texts in which a page may repeat a password: those that show, or all that a script can read. */
function passwordPlaces({ shown }) {
  const fields = selectAll('input, textarea').filter(
    (field) => !shown || (field.type !== 'password' && isShown(field)),
  );
  const tops = [...roots].flatMap((root) => [...root.children]);
  const texts = shown
    ? tops.map((top) => top.innerText ?? '')
    : [
        ...tops.map((top) => top.outerHTML),
        ...(window.navigation?.entries() ?? []).map((entry) => entry.url ?? ''),
        location.href,
        document.referrer,
      ];
  return [...texts, ...fields.map((field) => field.value)].map((text) => text.toWellFormed());
}
