// Finding a target, and waiting until a person could act on it.

/** After this long without a change, nothing is taken to be on the move. */
const CALM_MS = 50;
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.1],
  [0.95, 0.9],
];

/** Frames stop in a hidden tab, so a timer stands by. */
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });

function labelOf(element) {
  const line = shown.nodes.find((node) => node.element === element && node.actionable);
  const role = line?.role ?? roleOf(element);
  const byContent = !FIELD_ROLES.has(role) && !LEAVES.has(element.localName);
  const name =
    givenName(element) ||
    (byContent && tidy(textOf(element))) ||
    line?.name ||
    (element === document.body && window.frameElement?.title) ||
    '';
  const noun = role && role !== 'generic' ? role : name ? 'element' : element.localName;
  if (name) return `${noun} "${clip(name, 80)}"`.toWellFormed();
  const hint = hintOf(element);
  return (hint ? `${noun} (${hint})` : noun).toWellFormed();
}

function deepest(start, step) {
  let element = start;
  for (
    let inner;
    element && (inner = shadowOf(element) && step(shadowOf(element))) && inner !== element;
  ) {
    element = inner;
  }
  return element;
}
const elementAt = (x, y, outermost = document.elementFromPoint(x, y)) =>
  deepest(outermost, (root) => root.elementFromPoint(x, y));
const focused = () => deepest(document.activeElement, (root) => root.activeElement);

/** The outermost thing in the way that is not also around the target. */
function coverOf(hit, target) {
  let cover = hit;
  while (parentOf(cover) && !holds(parentOf(cover), target)) cover = parentOf(cover);
  return `${labelOf(cover)} [e${refOf(cover)}]`;
}

function reaches(target, x, y, hit = elementAt(x, y)) {
  if (!hit || holds(target, hit) || hit.closest('label')?.control === target) return Boolean(hit);
  // Some lists keep their field for the keyboard, and take the press around it.
  const ignoresPointer =
    target.localName === 'input' && getComputedStyle(target).pointerEvents === 'none';
  if (ignoresPointer && holds(target.parentElement?.closest('[role=combobox]'), hit)) return true;
  // Firefox does not look into an image map.
  if (hit === imageOf(target)) return true;
  // What is slotted into a closed root does not say where it is drawn.
  const slotted = [...target.querySelectorAll('slot')].flatMap((slot) =>
    slot.assignedNodes({ flatten: true }),
  );
  return slotted.some(
    (node) => holds(node, hit) || (node.nodeType === 3 && node.parentNode === hit),
  );
}

/** A point where a click lands on `target`, and if possible on no other control inside it. */
function findPoint(target, offset) {
  if (offset) {
    const { left, top } = target.getBoundingClientRect();
    const [x, y] = [left + offset.x, top + offset.y];
    return reaches(target, x, y) ? { x, y } : null;
  }
  if (target.localName === 'area') return findAreaPoint(target);
  let fallback = null;
  for (const drawn of [target, ...(target.labels ?? [])]) {
    const boxes = drawn.getClientRects().length ? drawn.getClientRects() : contentBoxes(drawn);
    for (const box of boxes) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [
        Math.min(box.right, innerWidth) - left,
        Math.min(box.bottom, innerHeight) - top,
      ];
      if (width < 1 || height < 1) continue;
      for (const [across, down] of SPOTS) {
        const point = { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
        if (!reaches(target, point.x, point.y)) continue;
        let hit = elementAt(point.x, point.y);
        while (hit && hit !== drawn && !refs.has(hit)) hit = parentOf(hit);
        if (!hit || hit === drawn || hit === target) return point;
        fallback ??= point;
      }
    }
  }
  // An inline wrapper around floats or positioned boxes has no area of its own.
  for (const child of fallback || target.offsetHeight * target.offsetWidth ? [] : target.children) {
    fallback ??= findPoint(child);
  }
  return fallback;
}

const imageOf = (area) =>
  (area.localName === 'area' ? selectAll('img[usemap]') : []).find((image) =>
    areasOf(image).includes(area),
  );

/** An area of an image map has no box, only coordinates. */
function findAreaPoint(area) {
  const { left = 0, top = 0 } = imageOf(area)?.getBoundingClientRect() ?? {};
  const numbers = area.coords
    .split(/[\s,]+/)
    .map(Number)
    .slice(0, /^circ/i.test(area.shape) ? 2 : undefined);
  const middle = (axis) =>
    numbers.reduce((sum, number, at) => sum + (at % 2 === axis ? number : 0), 0) /
    (numbers.length / 2);
  const point = { x: left + (middle(0) || 1), y: top + (middle(1) || 1) };
  return reaches(area, point.x, point.y) ? point : null;
}

function contentBoxes(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getClientRects();
}

function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

const runningAnimations = () =>
  document.getAnimations().filter(({ playState }) => playState === 'running');

async function isMoving(element) {
  noteMutations(observer.takeRecords());
  const animated = runningAnimations().some(
    (animation) => isTelling(animation) && holds(animation.effect.target, element),
  );
  if (!animated && performance.now() - stirredAt > CALM_MS) return false;
  const before = centreOf(element);
  await nextFrame();
  await nextFrame();
  const after = centreOf(element);
  return Math.hypot(after.x - before.x, after.y - before.y) > 0.5;
}

function obstacle(element, offset) {
  if (!isShown(element)) return 'is not visible. Open what holds it, or call browser_snapshot';
  const { left, top } = element.getBoundingClientRect();
  const { x, y } = offset ? { x: left + offset.x, y: top + offset.y } : centreOf(element);
  const hit = elementAt(x, y);
  if (hit && !holds(hit, element))
    return `is covered by ${coverOf(hit, element)}. Close or finish that first`;
  if (offset) return `does not reach to ${offset.x}, ${offset.y}. Give a point inside it`;
  return 'cannot be reached by the pointer: it is off the page, has no size or ignores clicks';
}

/** Scrolls to the target and waits until it is enabled, still and uncovered. Returns where to press. */
async function reach({ ref, offset, enabled, patience }) {
  const deadline = performance.now() + patience;
  const alignments = ['center', 'end', 'start'];
  let scrolled = false;
  for (let attempt = 0; ;) {
    const element = elementOf(ref);
    const late = performance.now() > deadline && attempt >= alignments.length;
    const refuse = (why) =>
      new Refusal('failed', `Nothing was done: ${labelOf(element)} [e${ref}] ${why}.`);
    if (enabled && isDisabled(element.control ?? element)) {
      if (late) throw refuse('is disabled. The page may want something else filled in first');
    } else {
      // What never stops is pressed on the move: the check at the press still holds.
      if ((await isMoving(element)) && performance.now() < deadline) continue;
      const point = findPoint(element, offset);
      if (point) return { ...point, scrolled };
      const drawn =
        imageOf(element) ?? (isShown(element) ? element : (element.labels?.[0] ?? element));
      const block = alignments[late ? 0 : attempt % alignments.length];
      drawn.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
      scrolled = true;
      const after = findPoint(element, offset);
      if (after) return { ...after, scrolled };
      if (late) throw refuse(obstacle(element, offset));
    }
    attempt++;
    await nextFrame();
  }
}

/** Where a frame's own coordinates start, and how they are scaled. */
function frameBox(frame) {
  const { left, top, width } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = width / (frame.offsetWidth || 1);
  const [x, y] = [
    frame.clientLeft + parseFloat(paddingLeft),
    frame.clientTop + parseFloat(paddingTop),
  ];
  return { x: x * scale, y: y * scale, left, top, scale };
}

/** Turns a point inside a frame into one of this document, with the same checks. */
function reachThrough({ ref, x, y, patience }) {
  const box = frameBox(elementOf(ref));
  return reach({ ref, offset: { x: box.x + x * box.scale, y: box.y + y * box.scale }, patience });
}

function pick(selector) {
  const all = matchesOf(selector);
  const visible = all.filter(isShown);
  const found = visible.length ? visible : all;
  if (found.length < 2) return found[0];
  const some = found.slice(0, 8).map((element) => `${labelOf(element)} [e${refOf(element)}]`);
  throw new Refusal(
    'invalid_input',
    `\`${selector}\` matches ${found.length} elements. Use a ref: ${some.join(', ')}.`,
  );
}

/** A line of the outline that has no ref, or a cell of it. Text may be only a part of its block. */
function atLine(line, cell) {
  const whole = shown.nodes[line];
  const { element, role, name } =
    (cell === null ? whole : (whole?.kids.length ? whole.kids : whole?.cells)?.[cell]) ?? {};
  if (!element?.isConnected) return {};
  const [words] = role === '' && cell === null ? rangesOf(name, element) : [];
  const [own, outer] = [words?.getClientRects()[0], element.getBoundingClientRect()];
  const offset = own && {
    x: own.left + own.width / 2 - outer.left,
    y: own.top + own.height / 2 - outer.top,
  };
  return { element, offset };
}

/** Says what a ref, a line, a selector, a point or (with none of them) the focus stands for. */
function locate({ ref, line, cell, column, selector, point }) {
  let element, offset;
  if (ref) element = elementOf(ref);
  else if (Number.isInteger(column)) element = cellAt(shown.nodes[line].element, column);
  else if (line !== undefined) ({ element, offset } = atLine(line, cell));
  else if (selector) element = pick(selector);
  else element = point ? elementAt(point.x, point.y) : (focused() ?? document.documentElement);
  if (!element) return null;
  const isPage =
    (element === document.body && !element.isContentEditable) ||
    element === document.documentElement;
  const isFrame = roleOf(element) === 'iframe';
  const box = isFrame && point && frameBox(element);
  return {
    ref: refOf(element),
    label: isPage ? 'the page' : labelOf(element),
    page: isPage,
    password: isPassword(fieldOf(element)),
    link: element.closest('a[href]')?.href?.toString() ?? null,
    site: self.origin === 'null' ? location.href : self.origin,
    frame: isFrame,
    offset,
    editor: Boolean(element.isContentEditable),
    posts:
      element.closest('button, input, select')?.form?.getAttribute('method')?.toLowerCase() ===
      'post',
    sends: sendsForm(element),
    field: textFieldAt(element),
    inner: box
      ? { x: (point.x - box.left - box.x) / box.scale, y: (point.y - box.top - box.y) / box.scale }
      : null,
  };
}

function measure({ ref }) {
  const view = { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const page = { x: 0, y: 0, width: scrollWidth, height: Math.max(scrollHeight, innerHeight) };
  const { x, y, width, height } = ref ? elementOf(ref).getBoundingClientRect() : view;
  return { view, page, element: { x, y, width, height } };
}

function scrollerFor(start, across) {
  const [size, room, overflow] = across
    ? ['scrollWidth', 'clientWidth', 'overflowX']
    : ['scrollHeight', 'clientHeight', 'overflowY'];
  const overflows = (element) => element[size] > element[room] + 1;
  const page = document.scrollingElement;
  if (!start && page && overflows(page)) return page;
  for (
    let element = start ?? elementAt(innerWidth / 2, innerHeight / 2);
    element;
    element = parentOf(element)
  ) {
    if (
      overflows(element) &&
      (element === page || /auto|scroll/.test(getComputedStyle(element)[overflow]))
    )
      return element;
  }
  return null;
}

/** Returns where it now stands, or null if nothing there scrolls. */
async function scrollAlong({ ref, direction, amount }) {
  const element = ref ? elementOf(ref) : null;
  const across = direction === 'left' || direction === 'right';
  const scroller = direction && scrollerFor(element, across);
  if (direction && !scroller) return null;
  noteTarget(element ?? scroller);
  let text = 'Scrolled it into view';
  if (scroller) {
    const [side, room, size] = across
      ? ['scrollLeft', 'clientWidth', 'scrollWidth']
      : ['scrollTop', 'clientHeight', 'scrollHeight'];
    const step = amount ?? scroller[room] * 0.85;
    const by =
      { up: -step, left: -step, top: -scroller[size], bottom: scroller[size] }[direction] ?? step;
    const before = scroller[side];
    scroller.scrollBy({ [across ? 'left' : 'top']: by, behavior: 'instant' });
    const moved = scroller[side] === before ? 'Scrolled no further, at' : 'Scrolled to';
    text = `${moved} ${Math.round(scroller[side])} of ${scroller[size] - scroller[room]} px`;
  } else {
    element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  }
  await afterScrolling();
  return text;
}

/** Scroll listeners run in the next frame, and intersection observers after it. */
const afterScrolling = () => nextFrame().then(nextFrame);

function scrollBox(scroller, place) {
  scroller.scrollTo({ ...place, behavior: 'instant' });
  return afterScrolling();
}

/** Scrolls through it from its start, `stride()` at a time, until `look()` gives something. */
async function sweep(scroller, side, look, stride) {
  const [at, room] = side === 'top' ? ['scrollTop', 'clientHeight'] : ['scrollLeft', 'clientWidth'];
  for (let place = 0; ; place += Math.max(scroller[room] * 0.9, stride?.() ?? 1)) {
    await scrollBox(scroller, { [side]: place });
    const found = look();
    // It stops short at its end.
    if (found || scroller[at] < place - 1) return found;
  }
}

/** On a page without a doctype, `:hover` alone matches only links. */
const HOVERED = ':hover:nth-child(n)';
const isHovered = (element) => element.matches(HOVERED) || element.querySelector(HOVERED) !== null;

/** For a browser whose driver starts no drag and drop. Says whether `ref` is dragged in that way. */
function dropByScript({ ref, to, from, end }) {
  const source = elementOf(ref).closest('[draggable=true]');
  if (!source) return false;
  const dataTransfer = new DataTransfer();
  const fire = (element, type, { x, y }) =>
    element.dispatchEvent(
      new DragEvent(type, {
        bubbles: true,
        cancelable: true,
        composed: true,
        clientX: x,
        clientY: y,
        dataTransfer,
      }),
    );
  if (!fire(source, 'dragstart', from)) return false;
  const under = elementAt(end.x, end.y);
  const place = holds(elementOf(to), under) ? under : elementOf(to);
  fire(place, 'dragenter', end);
  const accepts = !fire(place, 'dragover', end);
  fire(place, accepts ? 'drop' : 'dragleave', end);
  fire(source, 'dragend', end);
  return true;
}
