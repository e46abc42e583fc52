/* global document, fetch, location */
// Each page keeps its state in a file of its own name.

const address = location.pathname.replace('/pages/', '/state/').replace('.html', '.json');

export const state = await (await fetch(address)).json();

export async function save(changes) {
  const body = JSON.stringify(Object.assign(state, changes));
  const { ok } = await fetch(address, { method: 'PUT', body });
  document.querySelector('[role=status]').textContent = ok ? 'Changes saved.' : 'Saving failed.';
}
