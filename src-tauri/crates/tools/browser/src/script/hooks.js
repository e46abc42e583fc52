// Runs in the page's own world before its scripts, to see what the DOM does not tell: closed shadow
// roots, listeners, file choosers, and the timers and requests that an action sets off. It only
// answers the reader (bridge.js), through events named after KEY.

const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent, FocusEvent, Element, URL, WeakRef } = window;
const { apply } = Reflect;
const { stringify } = JSON;

const isInstalled = !dispatch.call(window, new CustomEvent(KEY, { cancelable: true }));
if (isInstalled) return;

function wrap(owner, name, around) {
  if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: around });
}

const POINTER_EVENTS = new Set(
  (
    'click dblclick auxclick contextmenu mousedown mouseup pointerdown pointerup mouseenter ' +
    'mouseover pointerenter dragstart drop'
  ).split(' '),
);
const known = new WeakSet();
let listening = [];
let closedRoots = [];
const delegates = new Set();

function noteListener(target) {
  if (!(target instanceof Element) || known.has(target)) return;
  known.add(target);
  listening.push(new WeakRef(target));
}

// The browser tells of these only when it next draws the page.
const FRAME_EVENTS = /^(scroll|scrollend|(animation|transition)(run|start))$/;
let hearsFrames = false;

function noteFrameListener(native, self, args) {
  hearsFrames = true;
  return apply(native, self, args);
}
for (const { prototype } of [ResizeObserver, IntersectionObserver])
  wrap(prototype, 'observe', noteFrameListener);

function wrapSetter(owner, name, around) {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  wrap(property, 'set', around);
  if (property) Object.defineProperty(owner, name, property);
}
wrapSetter(HTMLElement.prototype, 'onscroll', noteFrameListener);

wrap(EventTarget.prototype, 'addEventListener', (native, self, args) => {
  if (POINTER_EVENTS.has(args[0])) noteListener(self);
  else if (typeof args[0] === 'string') hearsFrames ||= FRAME_EVENTS.test(args[0]);
  return apply(native, self, args);
});
for (const { prototype } of [HTMLElement, SVGElement]) {
  for (const type of POINTER_EVENTS) {
    wrapSetter(prototype, `on${type}`, (native, self, args) => {
      if (args[0]) noteListener(self);
      return apply(native, self, args);
    });
  }
}
wrap(Element.prototype, 'attachShadow', (native, self, args) => {
  const root = apply(native, self, args);
  if (root.mode === 'closed') closedRoots.push(new WeakRef(root));
  return root;
});

// The number of the action that is being watched, or 0. Work inherits it from what started it, so
// that a page's own clocks and polls are not waited for.
// Loading the page is the first.
const LOADING = 1;
let action = LOADING;
let actions = LOADING;
let inherited = null;
const timers = new Set();
const requests = new Set();
/** The longest delay among the action's timers that are too slow to be waited for as a rule. */
let slowest = 0;
const cause = () => (inherited === null || inherited === action ? action : 0);

function trackTimers(start, stop, longestDelay, repeats) {
  const kind = start === 'requestAnimationFrame' ? 'frame' : 'timer';
  wrap(window, start, (native, self, args) => {
    const work = args[0];
    if (typeof work !== 'function') return apply(native, self, args);
    const owner = args[1] > longestDelay ? 0 : cause();
    if (!owner && !repeats && cause() && args[1] <= 5000) slowest = Math.max(slowest, args[1]);
    args[0] = function (...given) {
      if (!repeats) timers.delete(kind + id);
      inherited = owner;
      try {
        return apply(work, this, given);
      } finally {
        inherited = null;
      }
    };
    const id = apply(native, self, args);
    if (owner) timers.add(kind + id);
    return id;
  });
  wrap(window, stop, (native, self, args) => {
    timers.delete(kind + args[0]);
    return apply(native, self, args);
  });
}
trackTimers('setTimeout', 'clearTimeout', 600, false);
trackTimers('setInterval', 'clearInterval', 50, true);
trackTimers('requestAnimationFrame', 'cancelAnimationFrame', Infinity, false);

function trackPromise(native, self, args) {
  const promise = apply(native, self, args);
  if (!cause()) return promise;
  requests.add(promise);
  return promise.finally(() => requests.delete(promise));
}
for (const read of ['json', 'text', 'blob', 'arrayBuffer'])
  wrap(Response.prototype, read, trackPromise);

// Requests to other sites, and counting ones, fail all the time without harm.
const COUNTING = /analytics|beacon|collect|metrics|telemetry|track(ing)?\b|\/(logs?|events?|rum)$/i;
let failures = [];

/** Returns what notes the request's status, which is 0 if it got no answer. */
function noteRequest(method, address) {
  const [url, owner] = [URL.parse(address, document.baseURI), cause()];
  const site = (host) => host.split('.').slice(-2).join('.');
  return (status) => {
    const isOwn = url && site(url.hostname) === site(location.hostname);
    if ((status > 0 && status < 400) || !isOwn || owner !== action || COUNTING.test(url.pathname))
      return;
    const sends = owner > LOADING && !/^(get|head|options)$/i.test(method);
    failures.push(stringify({ request: `${method.toUpperCase()} ${url.pathname}`, status, sends }));
  };
}

wrap(window, 'fetch', (native, self, args) => {
  const promise = trackPromise(native, self, args);
  const [what, how] = args;
  if (!cause() || how?.keepalive) return promise;
  const ended = noteRequest(String(how?.method ?? what?.method ?? 'GET'), what?.url ?? what);
  return promise.then(
    (response) => {
      if (!response.type.startsWith('opaque')) ended(response.status);
      return response;
    },
    (error) => {
      if (error instanceof TypeError) ended(0);
      throw error;
    },
  );
});
const opened = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
  opened.set(self, [String(args[0]), args[1]]);
  return apply(native, self, args);
});
wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
  if (cause() && opened.has(self)) {
    const ended = noteRequest(...opened.get(self));
    requests.add(self);
    for (const type of ['load', 'error', 'timeout'])
      listen.call(self, type, () => ended(self.status), { once: true });
    listen.call(self, 'loadend', () => requests.delete(self), { once: true });
  }
  return apply(native, self, args);
});

const say = (detail) => dispatch.call(window, new CustomEvent(`${KEY}:say`, { detail }));
const handOver = (kind, relatedTarget) =>
  dispatch.call(window, new FocusEvent(`${KEY}:${kind}`, { relatedTarget }));
const point = (element, detail) =>
  dispatch.call(element, new CustomEvent(`${KEY}:point`, { detail, composed: true }));

// The system's file chooser would block the browser, so during an action the reader gets the input.
function catchChooser(input) {
  if (action <= LOADING || input?.localName !== 'input' || input.type !== 'file') return false;
  if (input.isConnected) point(input, 'chooser');
  else handOver('chooser', input);
  return true;
}
const opensChooser = (native, self, args) =>
  catchChooser(self) ? undefined : apply(native, self, args);
wrap(HTMLElement.prototype, 'click', opensChooser);
wrap(HTMLInputElement.prototype, 'showPicker', opensChooser);

// No event may name a node inside a closed root to the outside, so a marker carries the reader in.
function revealRoot(root) {
  const marker = document.createComment('');
  handOver('marker', marker);
  root.appendChild(marker);
  dispatch.call(marker, new CustomEvent(KEY));
  marker.remove();
}

// jQuery listens once, high up, on behalf of a selector.
function revealDelegates(target) {
  const events = window.jQuery?._data?.(target, 'events');
  for (const type in events ?? {}) {
    if (type !== 'click' && type !== 'dblclick') continue;
    for (const { selector } of events[type]) {
      if (!selector || delegates.has(selector)) continue;
      delegates.add(selector);
      say(selector);
    }
  }
}

// Detached nodes wait for their turn.
function drain(list, reveal) {
  return list.filter((weak) => {
    const node = weak.deref();
    if (node?.isConnected) reveal(node);
    return node && !node.isConnected;
  });
}

const answers = {
  reveal() {
    closedRoots = drain(closedRoots, revealRoot);
    listening = drain(listening, (element) => {
      point(element, 'listens');
      revealDelegates(element);
    });
    revealDelegates(document);
  },
  watch() {
    action = ++actions;
    timers.clear();
    requests.clear();
    failures = [];
    slowest = 0;
  },
  hearsFrames() {
    if (hearsFrames || window.onscroll || document.onscroll) say('yes');
  },
  slowest: () => say(String(slowest)),
  pending: () => say(requests.size ? 'requests' : timers.size ? 'timers' : ''),
  rest() {
    action = 0;
    failures.splice(0).forEach(say);
  },
};

function onQuestion(event) {
  event.preventDefault();
  answers[event.detail]?.();
}
function onClick(event) {
  if (catchChooser(event.composedPath()[0])) event.preventDefault();
}
function attach() {
  listen.call(window, KEY, onQuestion);
  listen.call(window, 'click', onClick, true);
}
attach();
// These wipe the window's listeners.
for (const name of ['open', 'write', 'writeln']) {
  wrap(Document.prototype, name, (native, self, args) => {
    const result = apply(native, self, args);
    attach();
    return result;
  });
}
