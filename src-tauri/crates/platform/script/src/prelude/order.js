// Times and dates are text here, where "9:05" would come after "10:15".
(host) => {
  const { sort, toSorted } = Array.prototype;
  const { localeCompare } = String.prototype;
  const { toString } = Function.prototype;
  const LOOKS_TIMED = /^(?:.{0,20}\d.{0,43}|[A-Z]\p{Ll}{2,9})$/u;
  const ISO_WITHOUT_OFFSET = /^\d{4}-\d\d[^+Z]{0,3}[^+\-Z]*$/;

  const looksTimed = (value) => typeof value === 'string' && LOOKS_TIMED.test(value);

  /** Undefined where the alphabet's order holds. */
  function byTime(a, b) {
    if (a === b || !looksTimed(a) || !looksTimed(b)) return;
    if (ISO_WITHOUT_OFFSET.test(a) && ISO_WITHOUT_OFFSET.test(b)) return;
    return host.order(a, b) ?? undefined;
  }

  const define = (object, name, value) =>
    Object.defineProperty(object, name, { value, writable: true, configurable: true });

  // The worker writes `$left(a) < $right(b)`. The left one becomes text once both are known.
  let right;
  define(globalThis, '$right', (value) => (right = value));
  define(globalThis, '$left', (value) => {
    if (!looksTimed(value)) return value;
    return { valueOf: () => ['', right, `${right}~`][byTime(value, right) + 1] ?? value };
  });

  // A function may be sent elsewhere as text, such as to a page.
  define(Function.prototype, 'toString', function () {
    return toString.call(this).replace(/ \$(?:left|right)(?=\()/g, '');
  });

  function usualOrder(a, b) {
    const [one, other] = [`${a}`, `${b}`];
    return byTime(one, other) ?? (one < other ? -1 : Number(one > other));
  }

  for (const own of [sort, toSorted])
    define(Array.prototype, own.name, function (compare) {
      const isTimed = compare === undefined && Array.prototype.some.call(this, looksTimed);
      return own.call(this, isTimed ? usualOrder : compare);
    });

  define(String.prototype, 'localeCompare', function (other, ...rest) {
    return byTime(`${this}`, other) ?? localeCompare.call(this, other, ...rest);
  });

  return { ...host, sourceOf: (code) => toString.call(code) };
};
