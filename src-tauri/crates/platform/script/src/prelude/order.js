// Cells are text here, where "900" would come after "1000", and "9:05" after "10:15".
(host) => {
  const { sort, toSorted } = Array.prototype;
  const { localeCompare } = String.prototype;
  const { toString } = Function.prototype;
  const LOOKS_RANKED = /^(?:.{0,20}\d.{0,43}|[A-Z]\p{Ll}{2,9})$/u;
  const ISO_WITHOUT_OFFSET = /^\d{4}-\d\d[^+Z]{0,3}[^+\-Z]*$/;

  const looksRanked = (value) => typeof value === 'string' && LOOKS_RANKED.test(value);

  /** Undefined where the alphabet's order holds. */
  function byMeaning(a, b) {
    if (a === b || !looksRanked(a) || !looksRanked(b)) return;
    if (ISO_WITHOUT_OFFSET.test(a) && ISO_WITHOUT_OFFSET.test(b)) return;
    return host.order(a, b) ?? undefined;
  }

  const define = (object, name, value) =>
    Object.defineProperty(object, name, { value, writable: true, configurable: true });

  const isNumber = (value) => typeof value === 'number';

  /** What stands in for `left`, so that the language's own comparison with `right` comes out true to its meaning. */
  function standIn(left, right) {
    // Beside a number, the language reads "900" by itself, but takes "$900" for NaN.
    const text = isNumber(left) ? right : left;
    if ((isNumber(left) || isNumber(right)) && !(looksRanked(text) && isNaN(text))) return left;
    if (isNumber(right))
      return [-Infinity, right, Infinity][byMeaning(left, `${right}`) + 1] ?? left;
    return ['', right, `${right}~`][byMeaning(`${left}`, right) + 1] ?? left;
  }

  // The worker writes `$left(a) < $right(b)`. The left one becomes a value once both are known.
  let right;
  define(globalThis, '$right', (value) => (right = value));
  define(globalThis, '$left', (value) =>
    isNumber(value) || looksRanked(value) ? { valueOf: () => standIn(value, right) } : value,
  );

  // A function may be sent elsewhere as text, such as to a page.
  define(Function.prototype, 'toString', function () {
    return toString.call(this).replace(/ \$(?:left|right)(?=\()/g, '');
  });

  function usualOrder(a, b) {
    const [one, other] = [`${a}`, `${b}`];
    return byMeaning(one, other) ?? (one < other ? -1 : Number(one > other));
  }

  for (const own of [sort, toSorted])
    define(Array.prototype, own.name, function (compare) {
      const hasOrder = (item) => isNumber(item) || looksRanked(item);
      const isRanked = compare === undefined && Array.prototype.some.call(this, hasOrder);
      return own.call(this, isRanked ? usualOrder : compare);
    });

  define(String.prototype, 'localeCompare', function (other, ...rest) {
    return byMeaning(`${this}`, other) ?? localeCompare.call(this, other, ...rest);
  });

  return { ...host, sourceOf: (code) => toString.call(code) };
};
