// What a script sees, and its event loop, which the worker turns by calling `next`.
({ log, show, plain, withText, withDoubts, watch, save, restore }) => {
  const { parse, stringify } = JSON;
  const { now } = Date;
  const OUTSIDE = /\b(require|import|fetch|process|Deno|window|document|fs|XMLHttpRequest)\b/;
  let job, outcome, queued, running, timers, ending, barred, unwatched;
  let timerId = 0;
  // The tool whose first rows the script has gone through as if they were all.
  let cutShort;

  // As in `list.forEach(async …)`, whose failures would otherwise pass for success.
  const unhandled = new Map();
  Object.defineProperty(globalThis, '$rejected', {
    value: (promise, reason, handled) =>
      handled ? unhandled.delete(promise) : unhandled.set(promise, reason),
  });

  // A result that has this key ends the script, whether or not it catches errors.
  Object.defineProperty(globalThis, '$endAt', {
    value: (key, advice) => void (ending = { key, advice }),
  });

  // So does a call whose input passes this test, before it is made.
  Object.defineProperty(globalThis, '$endBefore', {
    value: (test, why) => void (barred = { test, why }),
  });

  // The results of a routine's earlier steps, under their names.
  Object.defineProperty(globalThis, '$given', {
    value: (values) =>
      Object.entries(values).forEach(([name, value]) => (globalThis[name] = withDoubts(value))),
  });

  // Nobody reads what a routine's script logs. So it gets whole tables, by these `limits` of each
  // tool, and it ends at a result that is only a part and at a figure that is no number.
  Object.defineProperty(globalThis, '$unwatched', { value: (limits) => void (unwatched = limits) });

  function checked(value) {
    const refuse = (_, part) => {
      if (typeof part === 'string' && /\bundefined\b/.test(part))
        throw new Error(
          `A text came out with “undefined” in it. A column may have another name now.`,
        );
      if (typeof part !== 'number' || Number.isFinite(part)) return part;
      throw new Error(`A figure came out as ${part}. A cell may hold words, or nothing.`);
    };
    if (unwatched) stringify(value, refuse);
    return value;
  }

  const write = (...values) => log(values.map((value) => show(value)).join(' '));

  const caller =
    (tool) =>
    (input = {}) =>
      new Promise((resolve, reject) => {
        if (barred?.test(input ?? {})) return fail(new Error(barred.why));
        if (cutShort !== tool || !input?.offset) refuseCutShort();
        cutShort = undefined;
        const whole = unwatched?.[tool] ? { ...unwatched[tool], ...input } : input;
        const isAskedFor = (input?.limit ?? input?.offset ?? input?.max_results ?? null) !== null;
        queued.push({ tool, input: checked(plain(whole)), isAskedFor, resolve, reject });
      });

  function watchEnd(data, { tool, isAskedFor }) {
    const hasMore = data?.has_more === true || (data?.next_offset ?? null) !== null;
    if (isAskedFor || !(hasMore || (unwatched && data?.complete === false))) return data;
    let isAware = false;
    if (unwatched) cutShort = tool;
    else if (!Array.isArray(data.rows)) return data;
    else watch(data.rows, data.rows.length - 1, () => (cutShort = isAware ? cutShort : tool));
    for (const key of ['has_more', 'next_offset', 'total_rows', 'complete'])
      if (key in data) watch(data, key, () => ([isAware, cutShort] = [true, undefined]));
    return data;
  }

  function refuseCutShort() {
    const advice = 'Give it a `limit` that covers them all, or sum them up with sql.';
    if (cutShort) fail(new Error(`${cutShort} gave only the first rows. ${advice}`));
  }

  function begin(json) {
    [job, outcome, queued, running, timers] = [parse(json), undefined, [], [], new Map()];
    unhandled.clear();
    ending = barred = unwatched = cutShort = undefined;
    try {
      const lost = job.variables ? restore(job.variables) : [];
      if (lost.length) log(`[These variables could not be kept: ${lost.join(', ')}.]`);
    } catch {
      log('[The variables of earlier scripts could not be read.]');
    }
    const listed = Object.fromEntries(job.tools.map((tool) => [tool, caller(tool)]));
    // Any name may be called: a tool can be new, and the registry explains one that is not there.
    const get = (_, name) =>
      typeof name === 'string' && name !== 'then' ? caller(name) : undefined;
    Object.assign(globalThis, job.globals, {
      tools: new Proxy(listed, { get }),
      console: { log: write, info: write, warn: write, error: write, debug: write, table: write },
      setTimeout(action, ms, ...rest) {
        timers.set(++timerId, { at: now() + (Number(ms) || 0), run: () => action(...rest) });
        return timerId;
      },
      clearTimeout: (id) => void timers.delete(id),
    });
  }

  function fail(error) {
    outcome ??= { failed: true, error };
  }

  function follow(promise) {
    const end = (value) => {
      refuseCutShort();
      outcome ??= { value };
    };
    promise.then(({ value }) => value).then(end, fail);
  }

  function settle(json) {
    parse(json).forEach(({ ok, text, data }, index) => {
      const { tool, resolve, reject } = running[index];
      if (ending && data?.[ending.key])
        return fail(new Error(`${data[ending.key]} ${ending.advice}`));
      if (ok) return resolve(watchEnd(withText(withDoubts(data), text), running[index]));
      const kind = data?.error ?? 'failed';
      reject(Object.assign(new Error(`${tool}: ${text}`), { name: 'ToolError', kind, text, data }));
    });
  }

  function described(error) {
    const line = /script:(\d+)/.exec(error?.stack)?.[1];
    const reaching = error instanceof ReferenceError && OUTSIDE.test(error.message);
    const advice = reaching ? '. A script reaches nothing but `tools`.' : '';
    return `${show(error)}${line ? ` (line ${line})` : ''}${advice}`;
  }

  function result({ value, failed, error }) {
    if (failed) return { error: described(error) };
    if (value === undefined) return {};
    if (unwatched) checked(plain(value));
    const inexact = Number.isInteger(value) && !Number.isSafeInteger(value);
    const shown = show(value) + (inexact ? ' [Rounded. BigInt, as in 2n ** 80n, is exact.]' : '');
    try {
      return { shown, value: plain(value) };
    } catch {
      return { shown };
    }
  }

  function report() {
    // With no memory left to make an error, the engine throws null.
    const { failed, error } = outcome;
    if (failed && (error === null || /out of memory|string too long/.test(error?.message)))
      return 'out_of_memory';
    let done;
    try {
      done = result(outcome);
    } catch (unreadable) {
      done = { error: described(unreadable) };
    }
    return { done: { ...done, variables: job.keep_bytes ? save(job.keep_bytes) : undefined } };
  }

  function turn() {
    if (queued.length && !outcome?.failed) {
      running = queued.splice(0);
      return { calls: running.map(({ tool, input }) => [tool, input]) };
    }
    if (timers.size && !outcome?.failed) {
      const [id, { at, run }] = [...timers].reduce((a, b) => (b[1].at < a[1].at ? b : a));
      if (at > now()) return { sleep: Math.min(at - now(), 1000) };
      timers.delete(id);
      Promise.resolve().then(run).catch(fail);
      return { sleep: 0 };
    }
    if (unhandled.size && !outcome?.failed)
      outcome = { failed: true, error: [...unhandled.values()][0] };
    fail(new Error('The script waits for a promise that nothing will settle.'));
    return report();
  }

  return { begin, follow, fail, settle, next: () => stringify(turn()) };
};
