// Any value as text for the model, and as JSON for a tool.
(host) => {
  // Deeper JSON could not be read back.
  const DEPTH = 64;
  const { stringify } = JSON;

  /** Like JSON, but for every value. */
  function show(value, within = []) {
    if (typeof value === 'string') return within.length ? stringify(value) : value.toWellFormed();
    if (typeof value === 'function') return `[function ${value.name}]`;
    if (value === null || typeof value !== 'object') return String(value);
    if (value instanceof Error || value instanceof RegExp) return String(value).toWellFormed();
    if (value instanceof Promise) return '[a promise: use await]';
    if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
    if (within.includes(value)) return '[circular]';
    if (within.length > DEPTH) return `[nested deeper than ${DEPTH}]`;
    const inner = (item) => show(item, [...within, value]);
    if (Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value))
      return `[${Array.from(value, inner).join(', ')}]`;
    const pairs = value instanceof Map ? [...value] : Object.entries(value);
    return `{${pairs.map(([key, item]) => `${inner(key)}: ${inner(item)}`).join(', ')}}`;
  }

  function plain(value, depth = 0) {
    if (typeof value === 'string') return value.toWellFormed();
    if (typeof value === 'bigint')
      return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (value === null || typeof value !== 'object') return value;
    if (depth > DEPTH)
      throw new TypeError(`The value is circular, or nested deeper than the limit of ${DEPTH}.`);
    if (typeof value.toJSON === 'function') return value.toJSON();
    const inner = (item) => plain(item, depth + 1);
    if (Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value))
      return Array.from(value, inner);
    const pairs = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(
      pairs.map(([key, item]) => [String(key).toWellFormed(), inner(item)]),
    );
  }

  /** A result's data, with its text attached so that logging it does not say everything twice. */
  function withText(data, text) {
    if (data === null) return { text };
    if (typeof data !== 'object') return { value: data, text };
    return 'text' in data ? data : Object.defineProperty(data, 'text', { value: text });
  }

  // While a value is only shown or handed on, the cells in doubt may be read.
  let isListing = false;
  const listing = (give) => (value) => {
    isListing = true;
    try {
      return give(value);
    } finally {
      isListing = false;
    }
  };

  /** Calls `read` before a property is used, until it is assigned. */
  function watch(object, key, read) {
    const own = Object.getOwnPropertyDescriptor(object, key);
    const earlier = own?.get ?? (() => own?.value);
    const get = () => {
      if (!isListing) read();
      return earlier();
    };
    const set = (value) => Object.defineProperty(object, key, { value, writable: true });
    Object.defineProperty(object, key, { get, set, configurable: true });
  }

  /** A table whose cells throw if they are in doubt, so that nothing is computed from them. */
  function withDoubts(data) {
    if (!Array.isArray(data?.doubts) || !Array.isArray(data.rows_as_written)) return data;
    for (const { columns, by, message } of data.doubts) {
      const refuse = () => {
        throw new Error(`${message} \`rows_as_written\` has the cells as text.`);
      };
      // A script that looks at the column of units can tell the amounts apart.
      const units = new Set();
      let isAware = false;
      data.rows.forEach((row, number) => {
        const unit = data.rows_as_written[number]?.[by];
        const mix = () => isAware || units.add(unit).size < 2 || refuse();
        for (const at of columns) watch(row, at, (by ?? null) === null ? refuse : mix);
        if ((by ?? null) !== null) watch(row, by, () => (isAware = true));
      });
    }
    return data;
  }

  return { ...host, show: listing(show), plain: listing(plain), withText, withDoubts, watch };
};
