// Watching an action: that the press lands on its target, and when the page has finished reacting.

/** How long the page's timers and animations may keep a result waiting. Requests get `patience`. */
const ANIMATION_MS = 1000;
const COSMETIC =
  /color|shadow|background|outline|border|fill|stroke|filter|offset|easing|composite/i;
const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

let watched = null;

/** It moves, shows or hides something, and does not only recolour it. */
function isTelling({ effect }) {
  const properties = effect?.getKeyframes().flatMap(Object.keys) ?? [];
  return (
    Boolean(effect?.target) &&
    !effect.pseudoElement &&
    properties.some((name) => !COSMETIC.test(name))
  );
}

// The page can change between the last check and the press. Such a press is swallowed whole.
function onPress(event) {
  if (!watched?.target || !event.isTrusted || performance.now() > watched.until) return;
  const { type, clientX: x, clientY: y } = event;
  // What the event went to, not what is there now: a page can flicker under the pointer.
  const [receiver] = event.composedPath();
  const isOnTarget = () => reaches(watched.target, x, y, elementAt(x, y, receiver));
  if (type === 'pointerdown' && watched.landed === undefined) {
    Object.assign(watched, { landed: isOnTarget(), down: { x, y, mutations } });
  } else if (type === 'pointerup' && watched.down) {
    // It went from under a pointer that stood still, and the page has not reacted to the press.
    const { down } = watched;
    const isIdle = down.x === x && down.y === y && down.mutations === mutations;
    const slipped = isIdle && !receiver.hasPointerCapture?.(event.pointerId) && !isOnTarget();
    Object.assign(watched, { slipped, down: null });
  } else if (type === 'click' && watched.slipped) {
    watched.landed = false;
  }
  if (event.type === 'click' || event.type === 'auxclick') {
    const link = event.composedPath().find((node) => node.localName === 'a' && node.href);
    if (link && (link.target === '_blank' || event.button === 1 || event.ctrlKey || event.metaKey))
      watched.opening = event;
  }
  if (watched.landed === false) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function onNavigate(event) {
  if (watched && !event.destination.sameDocument) watched.navigation = event;
}

function onInvalid({ target }) {
  watched?.complaints.push(`${labelOf(target)} [e${refOf(target)}]: ${target.validationMessage}`);
}

function onSubmit() {
  if (watched) watched.wasSent = true;
}

/** Enter that ends a tag must not also send the form, which the browser does at this event. */
function onKeyPress(event) {
  if (watched?.keepsForm && event.key === 'Enter') event.preventDefault();
}

function watchAction({ ref, press, select, caret, keepsForm, patience }) {
  const target = ref ? elementOf(ref) : null;
  for (const type of PRESS_EVENTS) window.addEventListener(type, onPress, true);
  window.addEventListener('invalid', onInvalid, true);
  window.addEventListener('submit', onSubmit, true);
  window.addEventListener('keypress', onKeyPress, true);
  window.navigation?.addEventListener('navigate', onNavigate);
  ask('watch');
  noteTarget(target);
  watched = {
    choosers,
    keepsForm,
    target: press ? target : null,
    field: select || caret ? target : null,
    invalid: press && roleOf(target) === 'button' ? knownObjections(target) : null,
    until: performance.now() + patience,
    animations: new Set(runningAnimations()),
    complaints: [],
  };
}

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

async function settle({ patience }) {
  const action = watched ?? { animations: new Set(runningAnimations()), complaints: [] };
  action.target = null;
  const typed = action.field?.isConnected ? readField({ ref: refOf(action.field) }).value : null;
  const started = performance.now();
  let busyAt = started;
  let busy;
  if (watched && (ask('hearsFrames').length || document.querySelector('[onscroll]'))) {
    await nextFrame();
    // Intersection observers are told in a task after it.
    await nextTask();
  }
  for (;;) {
    const seen = mutations;
    await nextTask();
    const [pending] = ask('pending');
    const animating = runningAnimations().filter(
      (animation) =>
        !action.animations.has(animation) &&
        isTelling(animation) &&
        animation.effect.getComputedTiming().endTime < Infinity,
    );
    for (const { effect } of animating) changed.add(effect.target);
    const now = performance.now();
    if (pending === 'requests') busyAt = now;
    busy = pending || (animating.length ? 'animations' : mutations > seen ? 'changes' : null);
    if (!busy || now - started > patience || now - busyAt > ANIMATION_MS) break;
    if (busy !== 'changes') await new Promise((resolve) => setTimeout(resolve, 4));
  }
  if (action.landed === false) stirredAt = performance.now();
  else if (!busy) stirredAt = -Infinity;
  const [slowest] = ask('slowest');
  const failures = ask('rest');
  watched = null;
  const { navigation, opening } = action;
  const navigates = navigation && !navigation.defaultPrevented && !navigation.signal.aborted;
  const focus = focused();
  if (!navigates && !action.complaints.length && (action.wasSent || action.invalid))
    action.complaints = objections(action.wasSent ? [] : action.invalid);
  return {
    typed,
    missed: action.landed === false,
    lingers: Number(slowest) || 0,
    waiting: busy === 'requests',
    leaving: Boolean(navigates || (opening && !opening.defaultPrevented)),
    chooser: choosers > action.choosers ? refOf(chooser) : null,
    complaints: [...new Set(action.complaints)],
    failures: failures.map((failure) => JSON.parse(failure)),
    focus: focus && focus !== document.body ? `${labelOf(focus)} [e${refOf(focus)}]` : null,
  };
}
