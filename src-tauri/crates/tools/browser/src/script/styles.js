// What the page's style sheets can do to the outline without any change to the markup.

const sheetSelectors = new WeakMap();
const ADDS_WORDS = /(attr|var)\(|^".*[\p{L}\p{N}\p{Sc}*%+−–.,()✓✔✗✘☐☑☒-].*"/u;
/** These reach further than an action's neighbourhood. */
const REACHES_FAR = /:has\(|:target|:(checked|focus|hover|(in)?valid|open).*~/;
const HIDING = ['display', 'visibility', 'height', 'max-height', 'content', 'text-decoration-line'];

/** The selectors that add words, and those that show or hide what is far from the cause. */
function selectorsOf(sheet) {
  if (sheetSelectors.has(sheet)) return sheetSelectors.get(sheet);
  const found = { decorating: [], switching: [], isForeign: false };
  const scan = (rules) => {
    for (const rule of rules) {
      const { selectorText: selector, style } = rule;
      if (!selector) {
        if (rule.cssRules ?? rule.styleSheet) scan(rule.cssRules ?? rule.styleSheet.cssRules);
        continue;
      }
      const whole = () => selector.replace(/::(before|after)/g, '');
      if (selector.includes('::') && ADDS_WORDS.test(style.content)) found.decorating.push(whole());
      if (REACHES_FAR.test(selector) && HIDING.some((name) => style.getPropertyValue(name)))
        found.switching.push(whole());
    }
  };
  try {
    scan(sheet.cssRules);
  } catch {
    // A sheet from another site cannot be read.
    found.isForeign = true;
  }
  sheetSelectors.set(sheet, found);
  return found;
}

const switched = new Map();

function noteRestyled(sheets) {
  for (const selector of new Set(sheets.flatMap(({ switching }) => switching))) {
    const [before, now] = [switched.get(selector) ?? new Set(), new Set(selectIfValid(selector))];
    for (const element of before) if (!now.has(element)) changed.add(element);
    for (const element of now) if (!before.has(element)) changed.add(element);
    switched.set(selector, now);
  }
}
