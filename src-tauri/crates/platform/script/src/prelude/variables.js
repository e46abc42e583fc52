// A script's variables as JSON, so that they outlast this process.
(host) => {
  const { parse, stringify } = JSON;
  const evaluate = eval;
  const notVariables = new Set(['tools', 'console', 'setTimeout', 'clearTimeout']);
  for (const name of Object.keys(globalThis)) notVariables.add(name);

  /** Every object becomes `[kind, …]`. Throws for what cannot be brought back, or is too large. */
  function pack(value, room) {
    room.left -= typeof value === 'string' ? value.length + 3 : 8;
    if (room.left < 0) throw new RangeError();
    const inner = (item) => pack(item, room);
    if (value === undefined) return ['undefined'];
    if (typeof value === 'bigint') return ['bigint', inner(String(value))];
    if (typeof value === 'number' && !Number.isFinite(value)) return ['number', String(value)];
    if (typeof value === 'function') return ['code', inner(host.sourceOf(value))];
    if (value instanceof RegExp) return ['code', inner(`${value}`)];
    if (value === null || typeof value !== 'object') return value;
    if (value instanceof Date) return ['date', inner(value.getTime())];
    if (value instanceof Set) return ['set', inner([...value])];
    if (value instanceof Map) return ['map', inner([...value])];
    const text = Object.getOwnPropertyDescriptor(value, 'text');
    const attached = text && !text.enumerable ? [inner(text.value)] : [];
    if (Array.isArray(value)) return ['array', value.map(inner), ...attached];
    if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) throw new TypeError();
    const pairs = Object.entries(value).map(([key, item]) => [inner(key), inner(item)]);
    return ['object', pairs, ...attached];
  }

  const makers = {
    undefined: () => undefined,
    bigint: BigInt,
    number: Number,
    code: (source) => evaluate(`(${source})`),
    date: (time) => new Date(unpack(time)),
    set: (items) => new Set(unpack(items)),
    map: (pairs) => new Map(unpack(pairs)),
    array: (items) => items.map(unpack),
    object: (pairs) => Object.fromEntries(pairs.map(([key, item]) => [key, unpack(item)])),
  };

  function unpack(packed) {
    if (!Array.isArray(packed)) return packed;
    const [kind, content, text] = packed;
    const value = makers[kind](content);
    return text === undefined ? value : host.withText(value, text);
  }

  function save(bytes) {
    const [kept, lost] = [[], []];
    for (const name of Object.keys(globalThis).filter((name) => !notVariables.has(name))) {
      const room = { left: bytes };
      try {
        kept.push([name, pack(globalThis[name], room)]);
        bytes = room.left;
      } catch {
        lost.push(name);
      }
    }
    return stringify({ version: 1, kept, lost });
  }

  /** Gives the names of those that are gone. */
  function restore(json) {
    const { kept, lost } = parse(json);
    for (const [name, packed] of kept) {
      try {
        globalThis[name] = unpack(packed);
      } catch {
        lost.push(name);
      }
    }
    return lost;
  }

  return { ...host, save, restore };
};
