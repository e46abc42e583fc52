// The reader's files share one scope, in a world that the page's scripts cannot reach.
// This one keeps track of the document: its roots, its listeners and its changes.

const roots = new Set();
const closedRootOf = new WeakMap();
const listened = new WeakSet();
const delegateSelectors = [];
const pointedAt = new Map();
/** The file input that last wanted a file chooser, and how many have. */
let chooser = null;
let choosers = 0;
let said = [];

/** Elements whose outline must be read again, with all that they hold. */
const changed = new Set();
let mutations = 0;
let stirredAt = performance.now();

const shadowOf = (element) => element.shadowRoot ?? closedRootOf.get(element);
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

/** Pages often set an attribute to what it is, which must not have them read all over again. */
const isEffective = ({ type, target, attributeNamespace, attributeName, oldValue }) =>
  type !== 'attributes' || target.getAttributeNS(attributeNamespace, attributeName) !== oldValue;

function noteMutations(records) {
  const effective = records.filter(isEffective);
  for (const { type, target, addedNodes } of effective) {
    const element = target.nodeType === 1 ? target : (parentOf(target) ?? target.host);
    const restyles = [element, ...addedNodes].some((node) =>
      /^(style|link)$/.test(node?.localName),
    );
    if (restyles || !element) changed.add(document.documentElement);
    // An attribute can restyle an element's siblings too.
    else changed.add((type === 'attributes' && parentOf(element)) || element);
  }
  if (effective.length) stirredAt = performance.now();
  mutations += effective.length;
}
const observer = new MutationObserver(noteMutations);

// Listeners hear an event from the outside in, so the last one has seen furthest.
const onPoint = (event) => pointedAt.set(event, event.composedPath()[0]);
const onScroll = () => (stirredAt = performance.now());

function watchRoot(root) {
  root.addEventListener(`${KEY}:point`, onPoint, true);
  root.addEventListener('scroll', onScroll, { capture: true, passive: true });
  if (roots.has(root)) return;
  roots.add(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterData: true,
  });
}

function adoptRoot(root) {
  closedRootOf.set(root.host, root);
  changed.add(root.host);
  watchRoot(root);
}

const HOSTS =
  /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const MOST_HOSTS = 2000;
const triedHosts = new WeakSet();

/** Only the browser can tell which of these has a closed root that was written in the HTML. */
function possibleHosts() {
  catchUp();
  // A set's loop also visits what is added meanwhile.
  for (const root of roots) {
    for (const { shadowRoot } of root.querySelectorAll('*')) if (shadowRoot) watchRoot(shadowRoot);
  }
  const untried = (element) =>
    HOSTS.test(element.localName) && !shadowOf(element) && !triedHosts.has(element);
  let hosts = selectAll('*').filter(untried);
  for (const host of hosts) triedHosts.add(host);
  if (hosts.length > MOST_HOSTS)
    hosts = hosts.filter(
      (host) =>
        host.localName.includes('-') || (!host.firstElementChild && !host.textContent.trim()),
    );
  return hosts.slice(0, MOST_HOSTS);
}

function noteChooser(input) {
  chooser = input;
  choosers++;
}

const fromHooks = Object.entries({
  say: (event) => said.push(event.detail),
  chooser: (event) => noteChooser(event.relatedTarget),
  marker: ({ relatedTarget: marker }) =>
    marker.addEventListener(KEY, () => adoptRoot(marker.getRootNode())),
});

/** Asks hooks.js, and returns what it said. */
function ask(question) {
  // Listening again costs nothing, and `document.open` wipes listeners.
  for (const [kind, listener] of fromHooks) window.addEventListener(`${KEY}:${kind}`, listener);
  watchRoot(document);
  said = [];
  window.dispatchEvent(new CustomEvent(KEY, { detail: question }));
  for (const [event, element] of pointedAt) {
    if (event.detail === 'chooser') noteChooser(element);
    else for (const set of [listened, changed]) set.add(element);
  }
  pointedAt.clear();
  return said;
}

function selectAll(selector) {
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** For selectors that came from the page, which may be in a dialect of its own. */
function selectIfValid(selector) {
  try {
    return selectAll(selector);
  } catch {
    return [];
  }
}

/** An error for the model. `kind` is one of the tool errors' kinds. */
class Refusal {
  constructor(kind, message) {
    Object.assign(this, { kind, message });
  }
}

// Refs are numbered across all frames and pages, so an old one never means something new.
const refs = new WeakMap();
const elements = new Map();
let nextRef = 1;

function refOf(element) {
  if (!refs.has(element)) {
    refs.set(element, nextRef);
    elements.set(nextRef++, new WeakRef(element));
  }
  return refs.get(element);
}

function elementOf(ref) {
  const element = elements.get(ref)?.deref();
  if (element && (element.isConnected || element === chooser)) return element;
  throw new Refusal(
    'not_found',
    `The ref e${ref} is stale: its element is no longer on the page. Call browser_snapshot for new refs.`,
  );
}
