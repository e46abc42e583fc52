// The ways on from a table's last row: "load more", "Next" and numbered pages.

const NEXT =
  /^(go to )?(the )?(next|older|weiter|nächste|suivante?|siguiente|successiv[ao]|volgende|próxim[ao])( \p{L}+)?$|^page suivante$/iu;
const PREVIOUS =
  /^(go to )?(the )?(prev(ious)?|newer|zurück|vorherige|précédente?|anterior|precedente|vorige)( \p{L}+)?$|^page précédente$/iu;
const FIRST = /^(go to )?(the )?(first|erste|première|primer[ao]|eerste)( \p{L}+)?$/iu;
const MORE =
  /^(load|show|view|see) (\d+ )?more\b|^more( results)?$|^(mehr|weitere) .*(laden|anzeigen)|^(voir|afficher|charger) plus|^(ver|cargar|mostrar) más/iu;
const RANGE =
  /(\d[\d,.]*)\s*(?:-|–|to|bis|à)\s*(\d[\d,.]*)\s+(?:of|von|sur|de)\s+(\d+(?:[,.]\d{3})*)\b/;

/** How many boxes up from `from` the first is that holds `other` too. */
function stepsTo(from, other) {
  let steps = 0;
  for (let around = from; around && !holds(around, other); around = parentOf(around)) steps++;
  return steps;
}

/** A pager belongs to the nearest table, and of two as near to the one before it. */
function isFor(holder, control, others) {
  const precedes = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
  const own = stepsTo(control, holder);
  return others.every((other) => {
    const steps = stepsTo(control, other);
    if (steps !== own) return steps > own;
    return precedes(holder, control)
      ? !(precedes(holder, other) && precedes(other, control))
      : precedes(holder, other) && precedes(control, holder);
  });
}

/** A wizard's "Next" places the order. Only what is plainly about pages may be pressed. */
function isAboutPages(control) {
  if (
    /[?&/]p(age|g)?[=/-]\d|[?&](start|offset|skip|cursor|after|before)=|Page\$/i.test(
      control.getAttribute('href'),
    )
  )
    return true;
  for (
    let step = 0, at = control;
    at && at !== document.body && step < 5;
    step++, at = parentOf(at)
  ) {
    const clues = ['class', 'id', 'aria-label', 'title', 'rel']
      .map((it) => at.getAttribute(it))
      .join(' ');
    if (/pagin|pager|paging|page-?(link|item|numbers|nav)/i.test(clues)) return true;
    const text = at.textContent.length < 200 ? at.textContent : '';
    if (
      step === 0
        ? /\bpage\b/i.test(`${givenName(at)} ${at.title} ${text}`)
        : RANGE.test(text) || /\bpage \d/i.test(text)
    )
      return true;
    const numbers =
      step > 0 && step < 3
        ? descendants(at).filter((it) => /^\s*\d+\s*$/.test(it.textContent))
        : [];
    if (text && numbers.some((it) => it.matches('a, button')) && numbers.length > 1) return true;
  }
  return false;
}

function pagerOf(holder) {
  const items = itemsOf(holder);
  const rows = new Set(items);
  const isInRow = (part) => {
    while (part && !rows.has(part)) part = parentOf(part);
    return Boolean(part);
  };
  const others = tablesIn(document.documentElement).filter(
    (table) => table !== holder && !holds(holder, table) && itemsOf(table).length > 1,
  );
  const isOff = (control) =>
    isDisabled(control) ||
    /disabled/i.test(`${control.className} ${control.parentElement?.className}`);
  const controls = matchesOf(
    'a, button, [role=button], [role=link], [onclick], li[tabindex], input[type=submit]',
  )
    .filter(
      (it) => it.textContent.length < 80 && !isInRow(it) && isShown(it) && !it.closest('thead'),
    )
    .map((element) => {
      const names = [tidy(textOf(element)), givenName(element), element.title];
      const bare = names.map((name) => name.replace(/[‹›«»<>←→❮❯…]/g, '').trim());
      return {
        element,
        names,
        bare,
        kind: `${element.className} ${element.parentElement?.className} ${element.rel}`,
      };
    });
  const posts = (element) => sendsForm(element) && element.form?.method === 'post';
  const leaves = ({ element }) =>
    posts(element) ||
    (element.localName === 'a' && /^http/.test(element.href) && element.origin !== location.origin);
  const pick = (fits) => controls.filter((it) => fits(it) && isFor(holder, it.element, others));
  const called = (name, signs, kind) =>
    pick(
      ({ names, bare, kind: own }) =>
        bare.some((it) => name.test(it)) ||
        (!bare.some(Boolean) && (signs.test(names[0]) || kind.test(own))) ||
        (kind.test(own) && !/\d/.test(names[0]) && /pag/i.test(own)),
    );
  const usable = (found) =>
    found.find((it) => !isOff(it.element) && !leaves(it) && isAboutPages(it.element));

  const numbers = pick(({ element, names }) => /^\d+$/.test(names[0]) && isAboutPages(element));
  const isCurrent = ({ element, kind }) =>
    element.matches('[aria-current]:not([aria-current=false])') ||
    element.parentElement.matches('[aria-current]:not([aria-current=false])') ||
    /\b(active|current|this-page|selected)\b/i.test(kind) ||
    (element.localName === 'a' &&
      !element.hasAttribute('href') &&
      numbers.some((it) => it.element.href));
  const pages = numbers.filter((it) => !isCurrent(it) && !isOff(it.element) && !leaves(it));
  let nexts = called(NEXT, /^[›>→❯]$/, /\bnext\b|-next|next-/i);
  // Beside "›", this sign means the last page.
  if (!nexts.length && !numbers.length) nexts = called(NEXT, /^»$/, /$^/);
  const next = usable(nexts);
  // "See more offers" leads to another page's table.
  const goesElsewhere = (link) =>
    /^http/.test(link.href ?? '') && link.pathname !== location.pathname && !isAboutPages(link);
  const more = pick(
    ({ element, bare }) =>
      bare.some((it) => MORE.test(it)) &&
      !isOff(element) &&
      !goesElsewhere(element) &&
      !element.closest('nav, aside, header'),
  );
  const back =
    usable(called(FIRST, /$^/, /\bfirst\b/i)) ??
    pages.find(({ names }) => names[0] === '1') ??
    usable(called(PREVIOUS, /^[‹<←❮]$/, /\bprev(ious)?\b|-prev|prev-/i));
  const unclear =
    (!next &&
      nexts.find(
        (it) => !isOff(it.element) && (posts(it.element) || !it.element.closest('nav, header')),
      )) ||
    [...more, ...numbers].find((it) => posts(it.element));

  const texts = document.createTreeWalker(holder.getRootNode(), NodeFilter.SHOW_ELEMENT, (it) =>
    rows.has(it) || !/\d/.test(it.textContent)
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_ACCEPT,
  );
  let range = null;
  for (let part; !range && (part = texts.nextNode());) {
    if (
      part.textContent.length < 300 &&
      !holds(part, holder) &&
      isShown(part) &&
      RANGE.test(tidy(textOf(part))) &&
      isFor(holder, part, others)
    )
      range = RANGE.exec(tidy(textOf(part)))
        .slice(1)
        .map((it) => Number(it.replace(/\D/g, '')));
  }
  const refFor = (control) => (control ? refOf(control.element) : null);
  return {
    more: refFor(more.find((it) => !leaves(it))),
    next: refFor(next),
    // On some pagers, the page before the first is the last.
    back:
      range?.[0] <= 1 || numbers.some((it) => it.names[0] === '1' && isCurrent(it))
        ? null
        : refFor(back),
    pages: Object.fromEntries(pages.map((it) => [it.names[0], refFor(it)])),
    unclear: unclear ? `${labelOf(unclear.element)} [e${refFor(unclear)}]` : null,
    total: range && range[0] <= range[1] && range[1] <= range[2] ? range[2] : null,
  };
}
