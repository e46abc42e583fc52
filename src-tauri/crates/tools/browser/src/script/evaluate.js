// Runs the model's script, and turns whatever it gives into JSON.
async function run(script) {
  const plain = (_, value) => {
    if (value instanceof Node) return value.outerHTML ?? value.textContent;
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection)
      return [...value];
    if (typeof value === 'string') return value.toWellFormed();
    return typeof value === 'bigint' ? String(value) : value;
  };
  const passwordsIn = (root) =>
    [...root.querySelectorAll('*')].flatMap((element) => {
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) return passwordsIn(inner);
      return element.type === 'password' && element.value ? [String(element.value)] : [];
    });
  const [before, passwords] = [passwordsIn(document), []];
  const note = () => passwords.push(...passwordsIn(document).filter((it) => !before.includes(it)));
  // A page may empty its form as soon as that is sent.
  window.addEventListener('submit', note, true);
  const answer = (result) => {
    note();
    // As lines, since some pages redefine how a list becomes JSON.
    return JSON.stringify({ ...result, passwords: passwords.join('\n') }, plain);
  };
  try {
    const value = await script();
    return answer({ value: typeof value === 'function' ? await value() : value });
  } catch (error) {
    return answer({ thrown: String(error) });
  } finally {
    window.removeEventListener('submit', note, true);
  }
}
